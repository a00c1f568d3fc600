/* browser/pointer.h: aiming at an element, and real mouse and touch events.
 *
 * Each call is one attempt. Where the element is not ready, or the input missed it and was kept
 * from the page, it succeeds with *obstacle set, which the caller frees. `at` is {x, y} from the
 * element's top left corner, or NULL for any point of it. */
#pragma once
#include "browser/element.h"

typedef enum {
    WT_NEEDS_ENABLED = 1 << 0,
    WT_NEEDS_CLEAR = 1 << 1, /* still, in view and not covered */
    WT_NEEDS_HYDRATED = 1 << 2,
    WT_NEEDS_TYPING = 1 << 3,   /* with _CLEAR: only what would stop a typist counts as a cover */
    WT_NEEDS_DROPPING = 1 << 4, /* with _CLEAR: what is being dragged is no cover */
} WtNeeds;

/* Why an element is not ready yet. */
typedef struct {
    char *text;     /* reads on from "found its element": "disabled" */
    char *cover;    /* a selector for what lies over it, or NULL */
    bool hydrating; /* a framework has yet to take it over, which ends by itself */
} WtObstacle;

WtObstacle *wt_obstacle_new(const char *text);

/* From a page script's {obstacle, cover?, hydrating?}; NULL if it names none. */
WtObstacle *wt_obstacle_read(const cJSON *answer);
void wt_obstacle_free(WtObstacle *obstacle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtObstacle, wt_obstacle_free)

typedef struct {
    double x, y;  /* CSS pixels of the tab's visual viewport */
    double scale; /* of that viewport */
} WtPoint;

typedef enum {
    WT_CLICK,
    WT_DOUBLE_CLICK,
    WT_RIGHT_CLICK,
    WT_HOVER
} WtGesture;

/* Hears that an element is ready, just before any input goes to it. point is NULL where no pointer
 * is to come. It may wait. NULL stops the calls. */
typedef void (*WtOnAim)(const WtElement *element, const WtPoint *point, const WtDeadline *deadline,
                        void *data);
void wt_page_observe_aims(WtPage *page, WtOnAim on_aim, void *data);

/* Only scrolls and checks, in the element's own document. */
bool wt_element_ready(const WtElement *element, WtNeeds needs, WtObstacle **obstacle,
                      const WtDeadline *deadline, GError **error);

/* Brings it into view, through any frames around it too. */
bool wt_element_reveal(const WtElement *element, WtObstacle **obstacle, const WtDeadline *deadline,
                       GError **error);

/* On a touch device, a click is a tap. */
bool wt_element_point(const WtElement *element, const cJSON *at, WtGesture gesture, WtNeeds needs,
                      WtPoint *point, WtObstacle **obstacle, const WtDeadline *deadline,
                      GError **error);

/* Turns the wheel as a page script asked: by {dx, dy}, at {x, y} of that frame. */
bool wt_frame_turn_wheel(WtFrame *frame, const cJSON *wheel, const WtDeadline *deadline,
                         GError **error);

/* Forgets any earlier file chooser; then, waits for the next one, and returns the id of its
 * input's RemoteObject, which the caller frees. That input need not be in the document. A picker
 * that has no input, such as showOpenFilePicker's, is WT_ERROR_NO_MATCH. */
void wt_page_expect_chooser(WtPage *page);
char *wt_page_await_chooser(WtPage *page, WtFrame **frame, const WtDeadline *deadline,
                            GError **error);
