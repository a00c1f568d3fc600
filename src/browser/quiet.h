/* browser/quiet.h: waiting for a page to finish what it has begun. */
#pragma once
#include "browser/network.h"

typedef struct {
    int horizon_ms;     /* longer timers do not count */
    WtAwait requests;   /* those that do */
    bool thorough;      /* DOM changes and animations count too, and so do the other tabs */
    int patience_ms;    /* how long timers and changes alone may keep it waiting */
    int answer_ms;      /* if not 0, how long the page may take to answer a look */
    bool *gave_up;      /* if not NULL, set where timers and changes outlasted the wait */
    bool ignores_tints; /* a colour that is still fading is no reason to wait */
    /* If not NULL, called once, when only a timer or an animation is left to wait for. */
    void (*on_lull)(void *data);
    void *data;
} WtQuiet;

/* Fails with WT_ERROR_TIMEOUT while a navigation or a request is open at the deadline, or if the
 * page does not answer. */
bool wt_page_await_quiet(WtPage *page, const WtQuiet *quiet, const WtDeadline *deadline,
                         GError **error);

/* Returns at the page's next change, or after a short while. */
bool wt_page_await_change(WtPage *page, const WtDeadline *deadline, GError **error);

/* Whether no tab has changed for calm_ms, and nothing is known that could change one before the
 * deadline. */
bool wt_context_is_dormant(WtContext *context, int calm_ms, const WtDeadline *deadline);

/* Grows with each request, navigation, file chooser and new tab. */
guint wt_context_get_activity(const WtContext *context);

/* After input, so that the next wait does not rely on what the last one saw. */
void wt_page_disturb(WtPage *page);
