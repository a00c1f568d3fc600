/* Decides whether expectations hold. A look that comes too early can be wrong either way, so they
 * count only on a quiet page: see run/settle.h for how long each kind of look waits. */
#include "run/expect.h"

#include "base/interrupt.h"
#include "run/internal.h"
#include "run/settle.h"

/* A look gets at least this long, however little of the expectation's own limit is left. */
#define LOOK_MS 2000

/* One expectation while it is being judged. */
typedef struct {
    const WtExpectationKind *kind;
    cJSON *fields;   /* with their placeholders filled */
    GError *failure; /* what the latest look found instead; NULL if it held */
    bool has_held;   /* at any look */
} Check;

static Check *check_new(const WtExpectationKind *kind, const cJSON *fields)
{
    return g_memdup2(&(Check){ kind, .fields = cJSON_Duplicate(fields, true) }, sizeof(Check));
}

static void check_free(Check *check)
{
    cJSON_Delete(check->fields);
    g_clear_error(&check->failure);
    g_free(check);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Check, check_free)

static bool all_hold(const GPtrArray *checks)
{
    WT_EACH(const Check, check, checks)
        if (check->failure)
            return false;
    return true;
}

/* Those that hold so far, and with only_absences say that something is not there. The caller
 * frees the array, which only borrows them. */
static GPtrArray *select_holding(const GPtrArray *checks, bool only_absences)
{
    GPtrArray *chosen = g_ptr_array_new();
    WT_EACH(Check, check, checks)
        if (!check->failure && (!only_absences || check->kind->timing == WT_WHEN_ABSENT))
            g_ptr_array_add(chosen, check);
    return chosen;
}

/* In all that follows, false means that the page could not be looked at, as after a crash. An
 * expectation that does not hold is no error: its check has a `failure`. */

static bool look(WtRun *run, const GPtrArray *checks, GError **error)
{
    WtDeadline deadline = wt_deadline_in(MAX(LOOK_MS, run->engine->timeouts.step_ms));
    WT_EACH(Check, check, checks) {
        g_clear_error(&check->failure);
        if (check->kind->check(run, check->fields, &deadline, &check->failure)) {
            check->has_held = true;
            continue;
        }
        bool not_yet = wt_error_is(check->failure, WT_ERROR_FAILED) ||
                       wt_error_is(check->failure, WT_ERROR_STALE);
        if (!not_yet)
            return wt_fail_with(error, &check->failure);
    }
    return true;
}

static bool await_quiet(WtRun *run, int horizon_ms, GError **error)
{
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.settle_ms);
    return wt_run_await_quiet(run, horizon_ms, &deadline, error);
}

/* Whether the failed checks can come to hold only through a change in the page. */
static bool depend_on_page(const GPtrArray *checks)
{
    WT_EACH(const Check, check, checks)
        if (check->failure && !check->kind->by_page)
            return false;
    return true;
}

/* After a first look: looks again at each change, until all hold or the time is up. Where only the
 * page could help, the time is up as soon as the page is idle. */
static bool look_until_all_hold(WtRun *run, const GPtrArray *checks, const WtDeadline *deadline,
                                GError **error)
{
    WtIdleWatch idle = { 0 };
    while (!all_hold(checks)) {
        g_autoptr(GError) cause = NULL;
        bool changed = depend_on_page(checks)
                           ? wt_run_await_change_or_idle(run, &idle, deadline, &cause)
                           : wt_run_await_change(run, deadline, &cause);
        if (!changed)
            return wt_error_is(cause, WT_ERROR_TIMEOUT) || wt_fail_with(error, &cause);
        if (!look(run, checks, error))
            return false;
    }
    return true;
}

/* Ends when all hold on a quiet page, or when they have not come to hold within limit_ms. */
static bool look_on_quiet_page(WtRun *run, const GPtrArray *checks, int horizon_ms, int limit_ms,
                               GError **error)
{
    if (!await_quiet(run, horizon_ms, error))
        return false;
    WtDeadline deadline = wt_deadline_in(limit_ms);
    while (look(run, checks, error)) {
        if (all_hold(checks))
            return true;
        if (!look_until_all_hold(run, checks, &deadline, error))
            return false;
        if (!all_hold(checks))
            return true;
        /* They came to hold while the page was changing, so they must hold once it is done, too. */
        if (!await_quiet(run, horizon_ms, error))
            return false;
    }
    return false;
}

/* For --persist: each check fails at the first look at which it no longer holds. */
static bool keep_looking(WtRun *run, const GPtrArray *checks, GError **error)
{
    WtDeadline end = wt_deadline_in(run->flow->persist_ms);
    for (bool is_last = false; !is_last;) {
        g_autoptr(GError) cause = NULL;
        is_last = !wt_run_await_change(run, &end, &cause);
        if (is_last && !wt_error_is(cause, WT_ERROR_TIMEOUT))
            return wt_fail_with(error, &cause);
        g_autoptr(GPtrArray) holding = select_holding(checks, false);
        if (!look(run, holding, error))
            return false;
        WT_EACH(Check, check, holding) {
            /* A look between two documents proves nothing, if another look is to come. */
            if (wt_error_is(check->failure, WT_ERROR_STALE) && !is_last)
                g_clear_error(&check->failure);
            g_prefix_error(&check->failure, "held at first, but %d ms later ",
                           end.limit_ms - wt_deadline_left_ms(&end));
        }
    }
    return true;
}

/* While one check was awaited in vain, a message that another had seen may have timed out. */
static void excuse_those_that_held(const GPtrArray *checks)
{
    bool one_never_held = false;
    WT_EACH(const Check, check, checks)
        one_never_held = one_never_held || !check->has_held;
    WT_EACH(Check, check, checks)
        if (one_never_held && check->has_held)
            g_clear_error(&check->failure);
}

/* The end of a flow, in three stages. */
static bool judge_checks(WtRun *run, const GPtrArray *all, GError **error)
{
    int limit_ms = run->engine->timeouts.expect_ms;

    /* First, all must hold together, before a short-lived message has had time to go. A check
     * whose placeholders could not be filled has failed already. */
    g_autoptr(GPtrArray) checks = select_holding(all, false);
    if (all->len && !look_on_quiet_page(run, checks, WT_HORIZON_PRESENT_MS, limit_ms, error))
        return false;
    bool held = all_hold(checks);
    excuse_those_that_held(checks);

    /* Second, with --persist, they must go on holding. */
    if (held && run->flow->persist_ms && !keep_looking(run, checks, error))
        return false;

    /* Third, the page's later timers get their turn, which brings out late errors. What was absent
     * must then still be absent; a run that has failed does not wait for it to go again. */
    g_autoptr(GPtrArray) absences = select_holding(checks, true);
    if (!absences->len)
        return await_quiet(run, WT_HORIZON_SETTLED_MS, error);
    return look_on_quiet_page(run, absences, WT_HORIZON_ABSENT_MS, held ? limit_ms : 0, error);
}

/* Adds the costlier lines about a check that has failed for good. */
static void explain(WtRun *run, Check *check)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autofree char *more =
        check->kind->explain ? check->kind->explain(run, check->fields, &deadline) : NULL;
    g_autofree char *message =
        g_strjoin("\n", check->failure->message, more && *more ? more : NULL, NULL);
    g_clear_error(&check->failure);
    wt_fail(&check->failure, WT_ERROR_FAILED, "%s", message);
}

/* In the middle of a flow. Unlike the above, it is false too if the check does not hold. */
static bool await_check(WtRun *run, Check *check, WtTiming timing, const WtDeadline *deadline,
                        GError **error)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, check);
    int horizon_ms = timing == WT_WHEN_ABSENT ? WT_HORIZON_ABSENT_MS : WT_HORIZON_PRESENT_MS;
    bool looked =
        timing == WT_WHEN_SEEN
            ? look(run, one, error) && look_until_all_hold(run, one, deadline, error)
            : look_on_quiet_page(run, one, horizon_ms, wt_deadline_left_ms(deadline), error);
    if (!looked || !check->failure)
        return looked;
    explain(run, check);
    return wt_fail_with(error, &check->failure);
}

bool wt_run_await_sighting(WtRun *run, const WtExpectationKind *kind, const cJSON *fields,
                           const WtDeadline *deadline, GError **error)
{
    g_autoptr(Check) check = check_new(kind, fields);
    return await_check(run, check, WT_WHEN_SEEN, deadline, error);
}

bool wt_run_expect(WtRun *run, const WtExpectation *expectation, const WtDeadline *deadline,
                   GError **error)
{
    g_autoptr(Check) check = check_new(expectation->kind, expectation->fields);
    return wt_run_expand_fields(run, check->fields, error) &&
           await_check(run, check, check->kind->timing, deadline, error);
}

/* check is NULL for an expectation that was not judged. */
static void record(WtRun *run, const WtExpectation *expectation, Check *check)
{
    if (check && check->failure) {
        explain(run, check);
        wt_run_fail_with(run, WT_CAUSE_EXPECTATION, expectation->text, check->failure);
    }
    const char *failure = check && check->failure ? check->failure->message : NULL;
    cJSON *entry = wt_json_push(
        wt_json_get(run->result, "expectations"), "{text:%s,expectation:%j,ok:%b,detail?:%s}",
        expectation->text, expectation->fields, check && !failure, check ? failure : "not checked");
    if (!check)
        wt_json_set(entry, "{skipped:true}");
}

/* A Check for each of the flow's expectations, or NULL if they could not be judged. */
static GPtrArray *judge_flow(WtRun *run)
{
    g_autoptr(GPtrArray) checks = g_ptr_array_new_with_free_func((GDestroyNotify)check_free);
    WT_EACH(const WtExpectation, expectation, run->flow->expectations) {
        Check *check = check_new(expectation->kind, expectation->fields);
        wt_run_expand_fields(run, check->fields, &check->failure);
        g_ptr_array_add(checks, check);
    }
    g_autoptr(GError) error = NULL;
    if (judge_checks(run, checks, &error))
        return g_steal_pointer(&checks);
    wt_run_diagnose(run, &error);
    bool explained = run->state != WT_RUN_GOING && wt_run_has_failed(run);
    if (!explained)
        wt_run_fail_with(run, WT_CAUSE_CHECK, "the last look", error);
    return NULL;
}

/* After a failed step nothing is judged, but an error that is about to come may be its cause. */
static void await_late_errors(WtRun *run)
{
    g_autoptr(GError) error = NULL;
    if (!await_quiet(run, WT_HORIZON_PRESENT_MS, &error))
        wt_run_diagnose(run, &error);
}

void wt_run_judge_expectations(WtRun *run)
{
    bool may_look = wt_run_loads_page(run) && !wt_interrupted();
    g_autoptr(GPtrArray) checks = NULL;
    if (may_look && run->state == WT_RUN_GOING)
        checks = judge_flow(run);
    else if (may_look && run->state == WT_RUN_STOPPED)
        await_late_errors(run);

    const GPtrArray *expectations = run->flow->expectations;
    for (guint i = 0; i < expectations->len; i++)
        record(run, expectations->pdata[i], checks ? checks->pdata[i] : NULL);
}
