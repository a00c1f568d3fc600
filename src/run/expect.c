#include "run/expect.h"

#include "base/interrupt.h"
#include "run/internal.h"
#include "run/settle.h"

/* The last look gets this long, however little of the limit is left. */
#define LOOK_MS 2000

typedef struct {
    const WtExpectationKind *kind;
    cJSON *fields;
    GError *failure; /* at the last look */
    bool decided;    /* and not looked at again */
} Claim;

typedef struct {
    WtRun *run;
    Claim *claims;
    guint count;
} Trial;

#define EACH_OPEN_CLAIM(claim, trial)                                                              \
    for (Claim *claim = (trial)->claims; claim < (trial)->claims + (trial)->count;                 \
         claim++)            /* NOLINT(*-parentheses) */                                           \
        if (!claim->decided) /* NOLINT(*-parentheses) */

/* Fails only where the page could not be looked at. */
static bool look(const Trial *trial, bool *all_hold, GError **error)
{
    WtDeadline deadline = wt_deadline_in(MAX(LOOK_MS, trial->run->engine->timeouts.step_ms));
    *all_hold = true;
    EACH_OPEN_CLAIM(claim, trial) {
        g_clear_error(&claim->failure);
        if (claim->kind->check(trial->run, claim->fields, &deadline, &claim->failure))
            continue;
        *all_hold = false;
        if (!wt_error_is(claim->failure, WT_ERROR_FAILED) &&
            !wt_error_is(claim->failure, WT_ERROR_STALE)) {
            g_propagate_error(error, g_error_copy(claim->failure));
            return false;
        }
    }
    return true;
}

static bool await_quiet(WtRun *run, int horizon_ms, GError **error)
{
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.settle_ms);
    return wt_run_await_quiet(run, horizon_ms, &deadline, error);
}

/* Looks until all hold, on a quiet page unless horizon_ms is 0, or until the time is up. */
static bool poll(const Trial *trial, int horizon_ms, int limit_ms, GError **error)
{
    WtRun *run = trial->run;
    if (horizon_ms && !await_quiet(run, horizon_ms, error))
        return false;
    WtDeadline deadline = wt_deadline_in(limit_ms);
    WtIdleWatch idle = { 0 };
    for (bool quiet = true, all_hold; look(trial, &all_hold, error);) {
        if (all_hold && (quiet || !horizon_ms))
            return true;
        quiet = all_hold;
        if (all_hold) {
            if (!await_quiet(run, horizon_ms, error))
                return false;
            continue;
        }
        bool by_page = true;
        EACH_OPEN_CLAIM(claim, trial)
            by_page &= !claim->failure || claim->kind->by_page;
        g_autoptr(GError) cause = NULL;
        if (!(by_page ? wt_run_await_change_or_idle(run, &idle, &deadline, &cause)
                      : wt_run_await_change(run, &deadline, &cause)))
            return wt_error_is(cause, WT_ERROR_TIMEOUT) || wt_fail_with(error, &cause);
    }
    return false;
}

static int horizon_of(const WtExpectationKind *kind)
{
    return kind->timing == WT_WHEN_ABSENT ? WT_HORIZON_ABSENT_MS : WT_HORIZON_PRESENT_MS;
}

static void explain(WtRun *run, Claim *claim)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autofree char *more =
        claim->kind->explain ? claim->kind->explain(run, claim->fields, &deadline) : NULL;
    g_autofree char *message =
        g_strjoin("\n", claim->failure->message, more && *more ? more : NULL, NULL);
    g_clear_error(&claim->failure);
    wt_fail(&claim->failure, WT_ERROR_FAILED, "%s", message);
}

static bool await_claim(WtRun *run, Claim *claim, int horizon_ms, const WtDeadline *deadline,
                        GError **error)
{
    bool looked = poll(&(Trial){ run, claim, 1 }, horizon_ms, wt_deadline_left_ms(deadline), error);
    if (looked && claim->failure) {
        explain(run, claim);
        return wt_fail_with(error, &claim->failure);
    }
    g_clear_error(&claim->failure);
    return looked;
}

bool wt_run_await_sighting(WtRun *run, const WtExpectationKind *kind, const cJSON *fields,
                           const WtDeadline *deadline, GError **error)
{
    return await_claim(run, &(Claim){ kind, .fields = (cJSON *)fields }, 0, deadline, error);
}

bool wt_run_expect(WtRun *run, const WtExpectation *expectation, const WtDeadline *deadline,
                   GError **error)
{
    g_autoptr(cJSON) fields = cJSON_Duplicate(expectation->fields, true);
    const WtExpectationKind *kind = expectation->kind;
    return wt_run_expand_fields(run, fields, error) &&
           await_claim(run, &(Claim){ kind, .fields = fields },
                       kind->timing == WT_WHEN_SEEN ? 0 : horizon_of(kind), deadline, error);
}

static bool persist(const Trial *trial, GError **error)
{
    WtRun *run = trial->run;
    WtDeadline end = wt_deadline_in(run->flow->persist_ms);
    for (bool last = false, all_hold; !last;) {
        g_autoptr(GError) cause = NULL;
        last = !wt_run_await_change(run, &end, &cause);
        if (last && !wt_error_is(cause, WT_ERROR_TIMEOUT))
            return wt_fail_with(error, &cause);
        if (!look(trial, &all_hold, error))
            return false;
        EACH_OPEN_CLAIM(claim, trial) {
            claim->decided =
                claim->failure && (last || !wt_error_is(claim->failure, WT_ERROR_STALE));
            if (claim->decided)
                g_prefix_error(&claim->failure, "held at first, but %d ms later ",
                               end.limit_ms - wt_deadline_left_ms(&end));
        }
    }
    return true;
}

static bool hold_trial(const Trial *trial, GError **error)
{
    WtRun *run = trial->run;
    int limit = run->engine->timeouts.expect_ms;
    if (trial->count && !poll(trial, WT_HORIZON_PRESENT_MS, limit, error))
        return false;
    bool failed = false, absences = false;
    EACH_OPEN_CLAIM(claim, trial) {
        failed |= claim->failure != NULL;
        absences |= claim->kind->timing == WT_WHEN_ABSENT;
        claim->decided = claim->failure != NULL;
    }
    if (!failed && run->flow->persist_ms && !persist(trial, error))
        return false;
    /* An absence gets a second look, once the later timers have had their turn. */
    EACH_OPEN_CLAIM(claim, trial)
        claim->decided = claim->kind->timing != WT_WHEN_ABSENT;
    return absences ? poll(trial, WT_HORIZON_ABSENT_MS, failed ? 0 : limit, error)
                    : await_quiet(run, WT_HORIZON_SETTLED_MS, error);
}

void wt_run_judge_expectations(WtRun *run)
{
    const GPtrArray *expectations = run->flow->expectations;
    g_autofree Claim *claims = g_new0(Claim, expectations->len + 1);
    Trial trial = { run, claims, .count = 0 };
    bool can_look = !run->unreachable && !run->aborted && !run->frozen && !run->options->blank &&
                    !wt_interrupted();
    WT_EACH(const WtExpectation, expectation, can_look && !run->stopped ? expectations : NULL) {
        Claim *claim = &claims[trial.count++];
        *claim = (Claim){ expectation->kind, .fields = cJSON_Duplicate(expectation->fields, true) };
        claim->decided = !wt_run_expand_fields(run, claim->fields, &claim->failure);
    }
    g_autoptr(GError) error = NULL;
    if (can_look && !(run->stopped ? await_quiet(run, WT_HORIZON_PRESENT_MS, &error)
                                   : hold_trial(&trial, &error))) {
        wt_run_diagnose(run, &error);
        if (!run->stopped || !wt_run_has_failed(run))
            wt_run_fail_with(run, "check", "the last look", error);
    }

    for (guint i = 0; i < expectations->len; i++) {
        const WtExpectation *expectation = expectations->pdata[i];
        Claim *claim = &claims[i];
        bool judged = i < trial.count && !error;
        if (judged && claim->failure) {
            explain(run, claim);
            wt_run_fail_with(run, "expectation", expectation->text, claim->failure);
        }
        cJSON *entry = wt_json_push(
            wt_json_get(run->result, "expectations"), "{text:%s,expectation:%j,ok:%b,detail?:%s}",
            expectation->text, expectation->fields, judged && !claim->failure,
            judged ? (claim->failure ? claim->failure->message : NULL) : "not checked");
        if (!judged)
            wt_json_set(entry, "{skipped:true}");
        g_clear_error(&claim->failure);
        cJSON_Delete(claim->fields);
    }
}
