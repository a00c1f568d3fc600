/* run/settle.h: how long a run waits for the page, and when it stops waiting. */
#pragma once
#include "run/run.h"

/* Timers up to this long are awaited before: a look for something that should be there; a settle
 * and the verdict; a look for something that should not be. A short-lived message outlasts the
 * first, and a late error comes within the others. */
#define WT_HORIZON_PRESENT_MS 500
#define WT_HORIZON_SETTLED_MS 1000
#define WT_HORIZON_ABSENT_MS 1500

/* A request that outlasts the step's limit is reported, and no longer awaited. */
bool wt_run_await_quiet(WtRun *run, int horizon_ms, const WtDeadline *deadline, GError **error);

/* After input: any navigation that it began, and its immediate effects. document is the main
 * frame's count before it. */
bool wt_run_await_effects(WtRun *run, int document, GError **error);

/* Before leaving a page, which would cancel what it is saving. */
bool wt_run_await_writes(WtRun *run, GError **error);

/* The same, after the short timers that could start such a write. */
bool wt_run_await_saves(WtRun *run, GError **error);

/* The state of one loop that waits for the page. Starts as zeros. */
typedef struct {
    gint64 calm_since;
    guint activity;
    bool dormant;
} WtIdleWatch;

/* As wt_run_await_change; but once nothing is left that could change the page, it sets `dormant`
 * and fails with WT_ERROR_TIMEOUT at once. */
bool wt_run_await_change_or_idle(WtRun *run, WtIdleWatch *idle, const WtDeadline *deadline,
                                 GError **error);
