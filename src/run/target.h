/* run/target.h: the one loop in which every step waits for its element. */
#pragma once
#include "browser/pointer.h"
#include "run/run.h"

typedef struct WtAttempt WtAttempt;

struct WtAttempt {
    WtRun *run;
    const WtStep *step;
    const WtDeadline *deadline;
    WtElement element;
    WtNeeds needs;        /* WT_NEEDS_HYDRATED, until that has been awaited for long enough */
    WtObstacle *obstacle; /* to set where the element is not ready, which means "try again" */
    const cJSON *at;      /* the point that the step names, or NULL */
    void *data;
};

typedef struct {
    /* An error ends the step, unless it is WT_ERROR_STALE. */
    bool (*attempt)(WtAttempt *attempt, GError **error);
    bool takes_hidden; /* where no match is visible */
    int nth;           /* from 1, among all matches; 0 for the first visible one */
    void *data;
    /* If not NULL, finds the element in place of a selector. A miss is WT_ERROR_NO_MATCH. */
    bool (*find)(WtAttempt *attempt, GError **error);
} WtAction;

/* step may be NULL, and so may selector for an action that finds its own element. A miss is
 * WT_ERROR_NO_MATCH, and names the closest elements. */
bool wt_run_act(WtRun *run, const WtStep *step, const char *selector, const WtAction *action,
                const WtDeadline *deadline, GError **error);

/* An attempt at a gesture, whose point goes into the step's entry. */
bool wt_attempt_point(WtAttempt *attempt, WtGesture gesture, GError **error);
void wt_attempt_mark(const WtAttempt *attempt, const WtPoint *point);

/* Calls a function of inpage/field.js, and takes the `obstacle` or `error` of its answer. Returns
 * the answer if it has neither; the caller frees. */
cJSON *wt_attempt_call(WtAttempt *attempt, const char *function, const char *value, GError **error);

/* What an attempt returns when it stops early: true for an obstacle. */
static inline bool wt_attempt_paused(const WtAttempt *attempt)
{
    return attempt->obstacle != NULL;
}
