/* run/run.h: a run in progress, as steps and features see it. Its own thread only. Getters lend. */
#pragma once
#include "browser/element.h"
#include "flow/placeholder.h"
#include "flow/policy.h"
#include "run/engine.h"

typedef struct {
    int goto_ms, step_ms, settle_ms, expect_ms;
} WtTimeouts;

/* The project's settings, or the defaults. */
bool wt_timeouts_read(const WtProject *project, WtTimeouts *limits, GError **error);

WtEngine *wt_run_get_engine(const WtRun *run);
const WtFlow *wt_run_get_flow(const WtRun *run);
const WtRunOptions *wt_run_get_options(const WtRun *run);
const WtDevice *wt_run_get_device(const WtRun *run);
const cJSON *wt_run_get_surroundings(const WtRun *run); /* see flow/surroundings.h */
const WtTimeouts *wt_run_get_timeouts(const WtRun *run);
const char *wt_run_get_folder(const WtRun *run); /* NULL if it keeps nothing */
const char *wt_run_get_url(const WtRun *run);    /* the flow's, in full */
WtContext *wt_run_get_context(const WtRun *run);

/* The tab that steps act on; NULL until it is open, and if the browser never came up. */
WtPage *wt_run_get_page(WtRun *run);

/* A login, a probe, a crawl's page or a fetch, which the user did not ask to have judged. The
 * call's --fail-on and --keep-going do not apply, and nothing is compared, learned or saved. */
bool wt_run_is_errand(const WtRun *run);

/* What holds only for a whole suite, such as a changed line that no run reached, is then left to
 * wt_engine_finish_suite. */
bool wt_run_is_in_suite(const WtRun *run);

/* Whether it does what the user wrote, and so was meant to reach their changes. */
bool wt_run_is_users_flow(const WtRun *run);

/* It is judged as a user's flow is, but the tool chose its steps. Nothing of it is saved, and no
 * file is edited between its parts. */
bool wt_run_is_trial(const WtRun *run);

/* Whether the page stopped answering, so that a script had to be ended. */
bool wt_run_is_frozen(const WtRun *run);

/* Many short runs share tabs, each wiped of all state for the next. */
bool wt_run_shares_tab(const WtRun *run);
bool wt_run_loads_page(const WtRun *run);

/* The result so far, and its JSON, to which a feature adds its own members. */
WtDraft *wt_run_get_draft(const WtRun *run);
cJSON *wt_run_get_result(const WtRun *run);

/* The current step's object in the result, or NULL between steps. */
cJSON *wt_run_get_entry(const WtRun *run);

/* For work after the steps: short once the page has proved frozen. */
WtDeadline wt_run_get_wrap_up_deadline(const WtRun *run);

/* Whether it has a problem so far, or has been cut short. */
bool wt_run_has_failed(const WtRun *run);

/* These add a finding to the current step, or count an equal one again, and lend it. */

/* A problem or a warning, as --fail-on says; NULL if --allow excuses it. */
WtFinding *wt_run_report(WtRun *run, WtKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same, where --allow may match `about` too, such as a full URL or a stack. */
WtFinding *wt_run_report_about(WtRun *run, WtKind kind, const char *message, const char *about);

WtFinding *wt_run_fail(WtRun *run, WtCause cause, const char *format, ...) G_GNUC_PRINTF(3, 4);
WtFinding *wt_run_warn(WtRun *run, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Makes error a problem, unless its cause is one already (NULL then). Its first line follows
 * subject, which may be NULL, and the others are details. The tool's own errors keep their cause.
 */
WtFinding *wt_run_fail_with(WtRun *run, WtCause cause, const char *subject, const GError *error);

/* Whether a report of that kind and text would fail the run. */
bool wt_run_would_fail(const WtRun *run, WtKind kind, const char *text);

/* Text that the user asked to see: the current step's `output`, else one of result.notes[]. */
void wt_run_note(WtRun *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends the current step at once and skips the rest, for a cause that has been reported as a problem
 * or will be in run_finish. An event handler may call it. */
void wt_run_abort(WtRun *run, const char *why);

/* Takes back all that is found until the verdict, for a run that a replay will judge. */
void wt_run_waive_findings(WtRun *run);

/* Cookies and storage for the first tab (see browser/storage.h), copied. In run_start only. */
void wt_run_set_storage(WtRun *run, const cJSON *state);

/* The private folder of the server that the run uses, for server/probe.h; NULL if that has no
 * probes. The first feature sets it in run_start, and it outlasts the run. */
void wt_run_set_probe_folder(WtRun *run, const char *folder);
const char *wt_run_get_probe_folder(const WtRun *run);

/* Makes the tab of that identity the current one, as it was left; "" is the one that the run began
 * with. A new identity gets a blank tab with cookies of its own, from state if that is not NULL. */
bool wt_run_switch_identity(WtRun *run, const char *name, const cJSON *state,
                            const WtDeadline *deadline, GError **error);
bool wt_run_has_identity(const WtRun *run, const char *name);

/* Sets {{name}}. With NULL, using it is an error. */
void wt_run_capture(WtRun *run, const char *name, const char *value);
bool wt_run_has_capture(const WtRun *run, const char *name);

/* text with its placeholders filled. The caller frees. */
char *wt_run_expand(WtRun *run, const char *text, WtPlace place, GError **error);

/* The same for {{env.…}} and {{secret.…}} alone, which need no run. */
char *wt_variables_expand_settings(const WtProject *project, const char *text, GError **error);

/* What this run typed into password fields: [{step, value}], where step counts from 1 in the
 * flow's steps, and value is as the step has it, unmasked and with its placeholders unfilled. */
const cJSON *wt_run_get_passwords(const WtRun *run);

/* Adds one that a person typed, with step 0, and masks it. */
void wt_run_add_password(WtRun *run, const char *value);

/* The origins that may be given a secret: the base URL's and the config's allowedOrigins, and with
 * no base URL set the flow's own. The caller frees the array of strings. */
cJSON *wt_run_list_trusted_origins(const WtRun *run);
bool wt_origins_include(const cJSON *origins, const char *url);
bool wt_run_trusts(const WtRun *run, const char *url);

/* Whether a secret or a password has been typed. */
bool wt_run_typed_secret(const WtRun *run);

/* Carries out a step as part of the current one, with its own time limit, and waits for its effect.
 * fields have their placeholders filled here. The step is not otherwise recorded. */
bool wt_run_perform_step(WtRun *run, const WtStep *step, GError **error);

/* Polls an expectation until it holds, as the step `expect:` does. */
bool wt_run_expect(WtRun *run, const WtExpectation *expectation, const WtDeadline *deadline,
                   GError **error);

/* Waits for the first visible match; the error explains a miss, and is then WT_ERROR_NO_MATCH. */
bool wt_run_find(WtRun *run, const char *selector, WtElement *element, const WtDeadline *deadline,
                 GError **error);

/* Waits for a quiet page, as the step `settle` does. */
bool wt_run_settle(WtRun *run, const WtDeadline *deadline, GError **error);

/* Waits until the page shows what it is going to, for a step that reads it. */
bool wt_run_await_present(WtRun *run, GError **error);

/* For a loop that looks at the page: returns when it may have changed, or after a short while.
 * WT_ERROR_TIMEOUT at the deadline. */
bool wt_run_await_change(WtRun *run, const WtDeadline *deadline, GError **error);

/* Writes a file into the run's folder, making its folders. Does nothing if there is no folder. */
bool wt_run_save(WtRun *run, const char *name, GBytes *bytes, GError **error);
