/* browser/pointer_internal.h: what pointer.c shares with drag.c. */
#pragma once
#include "browser/pointer.h"

/* One more of WtNeeds: input that misses the element is kept from the page. */
#define WT_GUARDED (1 << 8)

/* Finds the point for input, or the obstacle. */
bool wt_pointer_aim(const WtElement *element, const cJSON *at, int needs, WtPoint *point,
                    WtObstacle **obstacle, const WtDeadline *deadline, GError **error);

/* Ends WT_GUARDED. Returns whether the element's own document took the input. */
bool wt_pointer_drop_guards(const WtElement *element, bool tapped, const WtDeadline *deadline);

/* These start a call, and return its number. point is NULL once the finger is lifted. */
int wt_pointer_send_mouse(WtPage *page, const char *type, const char *button, int count);
int wt_pointer_move_mouse(WtPage *page, double x, double y, const char *button);
int wt_pointer_send_touch(WtPage *page, const char *type, const WtPoint *point);
