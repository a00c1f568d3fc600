/* run/run.h: a run in progress, as steps and features see it. Its own thread only. Getters lend. */
#pragma once
#include "browser/element.h"
#include "flow/placeholder.h"
#include "flow/policy.h"
#include "run/engine.h"

typedef struct {
    int goto_ms, step_ms, settle_ms, expect_ms;
} WtTimeouts;

WtEngine *wt_run_get_engine(const WtRun *run);
const WtFlow *wt_run_get_flow(const WtRun *run);
const WtRunOptions *wt_run_get_options(const WtRun *run);
const WtDevice *wt_run_get_device(const WtRun *run);
const WtTimeouts *wt_run_get_timeouts(const WtRun *run);
const char *wt_run_get_folder(const WtRun *run); /* NULL if it keeps nothing */
WtContext *wt_run_get_context(const WtRun *run);

/* The tab that steps act on; NULL until it is open, and if the browser never came up. */
WtPage *wt_run_get_page(WtRun *run);

/* The result so far, to which a feature adds its own members. It is masked when the run ends. */
cJSON *wt_run_get_result(const WtRun *run);

/* The current step's object in the result, or NULL between steps. */
cJSON *wt_run_get_entry(const WtRun *run);

/* For work after the steps: short once the page has proved frozen. */
WtDeadline wt_run_get_wrap_up_deadline(const WtRun *run);

/* Whether a step, an expectation or a report has failed so far. Page errors and bad responses are
 * counted only by the verdict. */
bool wt_run_has_failed(const WtRun *run);

/* Findings are {kind, message, count, step?, details[], source?}, and equal messages are counted as
 * one. These lend the finding, for its details (lines that the terminal indents) and source. */

/* A problem or a warning, as --fail-on says; NULL if --allow excuses it. */
cJSON *wt_run_report(WtRun *run, WtKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
cJSON *wt_run_fail(WtRun *run, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
cJSON *wt_run_warn(WtRun *run, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether a report of that kind and text would fail the run. */
bool wt_run_would_fail(const WtRun *run, WtKind kind, const char *text);

/* Text that the user asked to see: the current step's `output`, else one of result.notes[]. */
void wt_run_note(WtRun *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends the current step at once and skips the rest, for a cause that has been reported as a problem
 * or will be in run_finish. An event handler may call it. */
void wt_run_abort(WtRun *run, const char *why);

/* Cookies and storage for the first tab (see browser/storage.h), copied. In run_start only. */
void wt_run_set_storage(WtRun *run, const cJSON *state);

/* Makes the tab of that identity the current one, as it was left; "" is the one that the run began
 * with. A new identity gets a blank tab with cookies of its own, from state if that is not NULL. */
bool wt_run_switch_identity(WtRun *run, const char *name, const cJSON *state,
                            const WtDeadline *deadline, GError **error);
bool wt_run_has_identity(const WtRun *run, const char *name);

/* Sets {{name}}. With NULL, using it is an error. */
void wt_run_capture(WtRun *run, const char *name, const char *value);

/* text with its placeholders filled. The caller frees. */
char *wt_run_expand(WtRun *run, const char *text, WtPlace place, GError **error);

/* What this run typed into password fields: [{step, value}], where step counts from 1 in the
 * flow's steps, and value is as the step has it, unmasked and with its placeholders unfilled. */
const cJSON *wt_run_get_passwords(const WtRun *run);

/* Whether a secret or a password has been typed. */
bool wt_run_typed_secret(const WtRun *run);

/* Carries out a step as part of the current one, with its own time limit, and waits for its effect.
 * fields have their placeholders filled here. The step is not otherwise recorded. */
bool wt_run_perform(WtRun *run, const WtStep *step, GError **error);

/* Polls an expectation until it holds, as the step `expect:` does. */
bool wt_run_expect(WtRun *run, const WtExpectation *expectation, const WtDeadline *deadline,
                   GError **error);

/* Waits for the first visible match; the error explains a miss, and is then WT_ERROR_NO_MATCH. */
bool wt_run_find(WtRun *run, const char *selector, WtElement *element, const WtDeadline *deadline,
                 GError **error);

/* Waits for a quiet page, as the step `settle` does. */
bool wt_run_settle(WtRun *run, const WtDeadline *deadline, GError **error);

/* For a loop that looks at the page: returns when it may have changed, or after a short while.
 * WT_ERROR_TIMEOUT at the deadline. */
bool wt_run_await_change(WtRun *run, const WtDeadline *deadline, GError **error);

/* Writes a file into the run's folder, making its folders. Does nothing if there is no folder. */
bool wt_run_save(WtRun *run, const char *name, GBytes *bytes, GError **error);
