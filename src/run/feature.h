/* run/feature.h: how a feature adds steps to the engine, and watches its runs. */
#pragma once
#include "run/run.h"

/* Every member is optional. At each hook, features are called in the order of their list in
 * cmd/table.c. Hooks that take a run are called on that run's thread, several runs at once; all may
 * wait on the page, which may be frozen, crashed or closed. */
typedef struct WtFeature {
    const WtOption *options; /* for every command that runs flows */
    const WtStepKind *steps;
    const WtExpectationKind *expectations;

    /* Before any browser: checks flags, and may set a state. Keep it cheap. */
    bool (*engine_start)(WtEngine *engine, void **state, GError **error);
    void (*engine_free)(void *state); /* if there is a state; the browser has gone */

    /* Before any browser: refuses a flow that cannot run. */
    bool (*flow_check)(WtEngine *engine, const WtFlow *flow, GError **error);

    /* The run has its folder, its result and a context with no tab yet: listen here. It may run
     * other flows, such as a login. With WT_ERROR_FAILED the run fails; any other error ends it
     * with no result. */
    bool (*run_start)(WtRun *run, void **state, GError **error);

    /* For a run in parts (run/parts.h), before the steps of each part but the first. The run now
     * has that part's flow and result. An error fails the part, and its steps are skipped. */
    bool (*run_resume)(WtRun *run, GError **error);

    /* Now and then while the page waits for the next part: frees what was kept of documents that
     * have gone, since a page may reload itself for an hour. It must not wait. */
    void (*run_tidy)(WtRun *run);

    /* As WtLookup, for {{name}}. It comes after captures, and before {{unique}}. */
    bool (*lookup)(WtRun *run, const char *name, char **value, GError **error);

    /* A step has found its target, and is about to use it. */
    void (*element_found)(WtRun *run, const WtStep *step, const WtElement *element,
                          const WtDeadline *deadline);

    /* entry is the step's object in the result, and error is NULL if it passed. For the load of
     * the flow's URL, step and entry are NULL. */
    void (*step_done)(WtRun *run, const WtStep *step, cJSON *entry, const GError *error);

    /* The steps are over, and the run only waits for the page's last timers. Slow work that
     * run_finish needs can be begun here at no cost. */
    void (*last_lull)(WtRun *run);

    /* The expectations have been judged, or skipped; `after` steps come next. */
    void (*flow_done)(WtRun *run);

    /* All steps are over, and the result has its logs. The last chance to report, and to give
     * entries of pageErrors and console.entries a `source` and `details[]`, which their problems
     * and the steps' copies then get. */
    void (*run_finish)(WtRun *run);

    /* Timers that were run ahead of their time, after run_finish, have added to pageErrors. */
    void (*late_errors_found)(WtRun *run);

    /* The draft has `ok` and its problems in order, and is not yet sealed. The tabs are still
     * open. It may still warn and note. An error is that of wt_engine_run, after the result is
     * written. */
    bool (*run_judged)(WtRun *run, GError **error);

    /* No run is under way. It may add members, problems and warnings to the suite. */
    void (*suite_finish)(WtEngine *engine, WtDraft *suite);

    void (*run_free)(void *state); /* if there is a state */
} WtFeature;

void *wt_engine_get_state(const WtEngine *engine, const WtFeature *feature);
void *wt_run_get_state(const WtRun *run, const WtFeature *feature);
