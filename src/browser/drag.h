/* browser/drag.h: drags, whether the page uses native dragging, mouse events or touch events.
 * Attempts and `at` are as in browser/pointer.h. */
#pragma once
#include "browser/pointer.h"

typedef struct {
    const cJSON *at, *to_at;
    const WtElement *to; /* the destination, if it is there before the drag begins; else NULL */
} WtDragPlan;

/* Presses, holds still for a moment and starts to move. A drop or a cancel must follow. */
bool wt_element_grab(const WtElement *element, const WtDragPlan *plan, WtNeeds needs,
                     WtPoint *point, WtObstacle **obstacle, const WtDeadline *deadline,
                     GError **error);
bool wt_element_drop_on(const WtElement *element, const cJSON *at, WtObstacle **obstacle,
                        const WtDeadline *deadline, GError **error);

/* Lets go of whatever is held. */
void wt_page_cancel_drag(WtPage *page, const WtDeadline *deadline);

/* Drags files from the disk onto the element, and drops them if the page accepts them. The browser
 * itself reads paths, an array of strings. */
bool wt_element_drop_files(const WtElement *element, const cJSON *paths, bool *accepted,
                           WtObstacle **obstacle, const WtDeadline *deadline, GError **error);
