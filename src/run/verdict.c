/* The last checks of a run, and what its result says about the verdict. */
#include "base/interrupt.h"
#include "run/internal.h"

void wt_run_check_overflow(WtRun *run)
{
    if (run->state > WT_RUN_STOPPED)
        return;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) overflow =
        wt_frame_call(wt_run_get_page(run)->main, "inpage/name.js inpage/overflow.js",
                      "findOverflow", &deadline, NULL, NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(overflow, "handle");
    if (cJSON_IsObject(overflow))
        wt_json_set(run->result, "{overflow:%j}", overflow);
}

void wt_run_report_overflow(WtRun *run)
{
    const cJSON *overflow = wt_json_get(run->result, "overflow");
    if (overflow)
        wt_finding_follow(
            wt_run_report(
                run, WT_KIND_OVERFLOW,
                "overflow: the page is %d px wide in a %d px viewport; %s (%d px) sticks out of %s",
                wt_json_int(overflow, "pageWidth"), wt_json_int(overflow, "viewportWidth"),
                wt_json_text(overflow, "element"), wt_json_int(overflow, "width"),
                wt_json_text(overflow, "parent")),
            overflow);
}

static void add_trigger(cJSON *result, int count, const char *what)
{
    g_autofree char *trigger = g_strdup_printf("%d %s", count, what);
    if (count)
        wt_json_push(wt_json_get(result, "verdictTriggers"), "%s", trigger);
}

static void list_triggers(const WtDraft *draft)
{
    cJSON *result = wt_draft_get_json(draft);
    static const WtKind order[] = {
        WT_KIND_PAGE_ERRORS,      WT_KIND_CONSOLE_ERRORS, WT_KIND_HTTP_4XX,
        WT_KIND_HTTP_5XX,         WT_KIND_DOCUMENT_4XX,   WT_KIND_BUILD_ERRORS,
        WT_KIND_PENDING_REQUESTS, WT_KIND_ERROR_BODIES,   WT_KIND_FAILED_REQUESTS,
        WT_KIND_OVERFLOW,         WT_KIND_UNRUN_CHANGES,  WT_KIND_STALE_CODE,
        WT_KIND_WRONG_PAGE,       WT_KIND_MISSING_CODE,   WT_KIND_CAUGHT_ERRORS,
        WT_KIND_LATE_ERRORS,      WT_KIND_LOOPS,          WT_KIND_LOST_WRITES,
        WT_KIND_BROKEN_DOWNLOADS, WT_KIND_BLANK_PAGE,     WT_KIND_LEAKED_VALUES,
        WT_KIND_SERVER_ERRORS,    WT_KIND_LOGGED_ERRORS,
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(order) == WT_KIND_COUNT);
    add_trigger(result, wt_json_int(result, "failedSteps"), "step(s) failed");
    add_trigger(result, wt_draft_count_problems(draft, wt_cause_get_kind(WT_CAUSE_UNREACHABLE)),
                "unreachable page(s)");
    for (int i = 0; i < WT_KIND_COUNT; i++)
        add_trigger(result, wt_draft_count_problems(draft, wt_kinds[order[i]].name),
                    wt_kinds[order[i]].trigger);
    add_trigger(result, wt_draft_count_problems(draft, wt_cause_get_kind(WT_CAUSE_EXPECTATION)),
                "expectation(s) failed");
    int problems = 0;
    WT_EACH(const WtFinding, finding, wt_draft_get_findings(draft))
        problems += finding->level == WT_PROBLEM && finding->count;
    if (!wt_json_first(wt_json_get(result, "verdictTriggers")))
        add_trigger(result, problems, "other problem(s)");
}

static void share_among_steps(const cJSON *result, const char *log, const char *key)
{
    g_autoptr(GPtrArray) slices = g_ptr_array_new();
    WT_JSON_EACH(step, wt_json_get(result, "steps"))
        g_ptr_array_add(slices, wt_json_ensure_array(step, key));
    WT_JSON_EACH(entry, wt_json_get(result, log)) {
        int number = wt_json_int(entry, "step");
        if (number > 0 && (guint)number <= slices->len)
            wt_json_push(slices->pdata[number - 1], "%j", entry);
    }
}

/* The variables at a throw go under its problem. */
static void add_variables(const cJSON *thrown, const GPtrArray *findings)
{
    g_autoptr(GString) line = g_string_new(NULL);
    WT_JSON_EACH(scope, wt_json_get(thrown, "scopes"))
        WT_JSON_EACH(variable, wt_json_get(scope, "vars"))
            g_string_append_printf(line, "%s%s=%s",
                                   line->len ? ", " : "variables: ", variable->string,
                                   variable->valuestring);
    /* The debugger and the console name the same error by the same text, which is the page's. */
    WT_EACH(WtFinding, finding, findings)
        if (line->len && g_str_equal(finding->message, wt_json_text(thrown, "reason")))
            g_ptr_array_add(finding->details, g_strdup(line->str));
}

void wt_run_judge(WtRun *run)
{
    cJSON *result = run->result;
    g_autoptr(GError) loss = NULL;
    WtBrowser *browser = wt_context_get_browser(run->context);
    if (wt_browser_is_lost(browser) && !wt_run_has_problem(run, WT_CAUSE_TOOL) &&
        !wt_browser_explain_loss(browser, &loss))
        wt_run_fail(run, WT_CAUSE_TOOL, "%s", loss->message);
    /* A run that skipped steps must never pass. */
    if (run->state != WT_RUN_GOING && !wt_draft_has_problem(run->draft) && !wt_interrupted())
        wt_run_fail(run, WT_CAUSE_SETUP, "the flow was stopped before its end");
    WT_EACH(WtFinding, finding, run->findings_waived ? wt_draft_get_findings(run->draft) : NULL)
        finding->count = 0;
    wt_draft_order_findings(run->draft);
    WT_JSON_EACH(thrown, wt_json_get(result, "deepErrors"))
        add_variables(thrown, wt_draft_get_findings(run->draft));
    share_among_steps(result, "console.entries", "console");
    share_among_steps(result, "network.entries", "network");
    share_among_steps(result, "pageErrors", "pageErrors");
    list_triggers(run->draft);
    wt_draft_judge(run->draft);
}
