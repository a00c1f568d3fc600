#include "result/verdict.h"

#include "base/interrupt.h"

/* An outcome that this version does not know counts against the suite. */
static bool is_acceptable(const cJSON *entry)
{
    static const char *const outcomes[] = { "passed", "flaky", "quarantined", NULL };
    return g_strv_contains(outcomes, wt_json_text(entry, "outcome"));
}

bool wt_draft_judge(WtDraft *draft)
{
    cJSON *json = wt_draft_get_json(draft);
    if (wt_interrupted())
        wt_json_set(json, "{interrupted:true}");
    bool ok = !wt_draft_has_problem(draft) && !wt_json_true(json, "interrupted") &&
              !wt_json_first(wt_json_get(json, "unproven"));
    WT_JSON_EACH(entry, wt_json_get(json, "entries"))
        ok = ok && is_acceptable(entry);
    wt_json_set(json, "{ok:%b}", ok);
    return ok;
}

static bool has_problem_from(const cJSON *judged, WtCause cause)
{
    WT_JSON_EACH(problem, wt_json_findings(judged, WT_PROBLEM))
        if (wt_json_finding_cause(problem) == cause)
            return true;
    return false;
}

/* One entry that the app failed is enough to blame the app. Without one, the suite ends as its
 * broken entries did: nothing is known against the app if only a dying browser failed them. */
static WtExit judge_entries(const cJSON *entries)
{
    WtExit worst = WT_EXIT_FAIL;
    WT_JSON_EACH(entry, entries) {
        if (!wt_json_is(entry, "outcome", "failed"))
            continue;
        WtExit status = wt_verdict_exit_status(entry);
        if (status == WT_EXIT_FAIL)
            return WT_EXIT_FAIL;
        worst = wt_exit_status_join(worst, status);
    }
    return worst;
}

/* Whether all that stands against a result is code that was not seen to run. */
static bool only_lacks_proof(const cJSON *judged)
{
    WT_JSON_EACH(entry, wt_json_get(judged, "entries"))
        if (!is_acceptable(entry))
            return false;
    return wt_json_first(wt_json_get(judged, "unproven")) &&
           !wt_json_first(wt_json_findings(judged, WT_PROBLEM));
}

WtExit wt_verdict_exit_status(const cJSON *judged)
{
    if (wt_json_true(judged, "interrupted"))
        return WT_EXIT_INTERRUPTED;
    if (has_problem_from(judged, WT_CAUSE_TOOL))
        return WT_EXIT_TOOL;
    if (has_problem_from(judged, WT_CAUSE_USAGE))
        return WT_EXIT_USAGE;
    if (only_lacks_proof(judged))
        return WT_EXIT_UNPROVEN;
    return wt_json_true(judged, "ok") ? WT_EXIT_PASS
                                      : judge_entries(wt_json_get(judged, "entries"));
}

const char *wt_verdict_name(const cJSON *judged)
{
    return wt_json_true(judged, "ok")                           ? "PASS"
           : wt_verdict_exit_status(judged) == WT_EXIT_UNPROVEN ? "UNPROVEN"
                                                                : "FAIL";
}

WtExit wt_exit_status_join(WtExit left, WtExit right)
{
    /* Any failure says more than a lack of proof does. */
    if (MAX(left, right) == WT_EXIT_UNPROVEN && MIN(left, right) != WT_EXIT_PASS)
        return MIN(left, right);
    /* The other numbers rise with how little is known of the app. */
    return MAX(left, right);
}

bool wt_quarantine_excuses(WtExit status)
{
    return status == WT_EXIT_FAIL || status == WT_EXIT_USAGE;
}

const char *wt_verdict_entry_outcome(const cJSON *entry, WtExit status)
{
    if (status == WT_EXIT_INTERRUPTED)
        return "skipped";
    if (status == WT_EXIT_PASS)
        return wt_json_get(entry, "failedAttempts") ? "flaky" : "passed";
    bool excused = wt_json_true(entry, "quarantined") && wt_quarantine_excuses(status);
    return excused ? "quarantined" : "failed";
}
