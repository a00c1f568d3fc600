#include "base/list.h"
#include "base/url.h"
#include "cmd/impact_checks.h"
#include "cmd/outcome.h"
#include "features/lines/lines.h"
#include "features/verify/account.h"
#include "report/verification.h"
#include "suite/crawl.h"

#define BUDGET_SECONDS 30

static const char details[] =
    "Takes the uncommitted changes, and runs the journeys and pages that impact picks for them. It "
    "then looks for the pages and controls that make the rest of the changed code run, in the "
    "browser and in a server that web-tester started. URLs keep the search to those pages and "
    "the ones below them. No write that its own input sets off leaves the browser, "
    "but a saved journey runs as it was written, writes and all.\n\n"
    "PASS (exit 0): nothing failed, and every change that can be observed was reached. FAIL (1): "
    "each problem comes with the command that shows it. UNPROVEN (4): some change was never "
    "reached. It checks for crashes and not for intent, so read the text that it quotes.";

static const WtOption options[] = {
    { .name = "writes",
      .common = true,
      .help = "Let forms and buttons change the app's data; only on loopback" },
    { .name = "budget",
      .type = WT_OPT_INT,
      .metavar = "SECONDS",
      .min = 1,
      .max = 3600,
      .common = true,
      .help = "Search for at most this long (default 30)" },
    { .name = "changes",
      .type = WT_OPT_STRING,
      .metavar = "REF",
      .common = true,
      .help = "Verify the changes since REF (default: uncommitted ones)" },
    { "save-journey", WT_OPT_STRING, "NAME",
      .help = "Keep a flow that it found for `journey NAME`" },
    { .name = "force", .help = "Let --save-journey replace a journey for another URL" },
    { 0 },
};

/* What one call works with. It owns all but args. */
typedef struct {
    const WtArgs *args;
    WtPlaceInRepository place;
    const char *base;
    WtChanges *changes;
    GPtrArray *sources; /* of WtSourceFile */
    WtGoals *goals;
    WtEngine *engine;
    GPtrArray *named;
    bool writes;
} Call;

static void clear_call(Call *call)
{
    g_clear_pointer(&call->engine, wt_engine_free);
    g_clear_pointer(&call->goals, wt_goals_free);
    g_clear_pointer(&call->sources, g_ptr_array_unref);
    g_clear_pointer(&call->changes, wt_changes_free);
    g_clear_pointer(&call->named, g_ptr_array_unref);
    wt_place_in_repository_clear(&call->place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, clear_call)

static bool read_changes(Call *call, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(call->args, error);
    const char *base = wt_args_string(call->args, "changes");
    call->base = base ? base : "HEAD";
    return project && wt_place_in_repository_find(project, &call->place, error) &&
           (call->changes = wt_changes_new(call->place.git, call->base, error));
}

/* Says so, if there is nothing to verify. */
static bool is_idle(const Call *call, WtOutcome *outcome)
{
    bool has_changed = false;
    WT_EACH(const WtChange, change, call->changes->files) {
        if (wt_change_needs_proof(call->changes, change))
            return false;
        has_changed = has_changed || !wt_change_is_own(change);
    }
    g_autofree char *note =
        has_changed ? g_strdup_printf("nothing to verify: only docs, tests or comments changed "
                                      "since %s",
                                      call->base)
                    : g_strdup_printf("nothing to verify: no changes since %s; --changes REF "
                                      "takes commits too",
                                      call->base);
    g_string_append_printf(outcome->text, "%s\n", note);
    outcome->json = wt_json_new("{schemaVersion:1,kind:'verify',ok:true,notes:[%s]}", note);
    return true;
}

static bool choose_pages(Call *call, GError **error)
{
    call->named = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *target = wt_args_operands(call->args); *target; target++) {
        g_autofree char *full = wt_engine_resolve(call->engine, *target, error);
        char *url = full ? wt_crawl_check_start(full, error) : NULL;
        if (!url)
            return false;
        g_ptr_array_add(call->named, url);
        if (!wt_url_same_origin(url, call->named->pdata[0]))
            return wt_fail(error, WT_ERROR_USAGE, "verify searches one site, and %s is on another",
                           *target);
    }
    const char *first =
        call->named->len ? call->named->pdata[0] : wt_engine_get_base_url(call->engine);
    g_autofree char *site = wt_crawl_check_start(first, error);
    if (!site)
        return false;
    const WtProject *project = wt_engine_get_project(call->engine);
    bool is_asked = wt_args_has(call->args, "writes");
    call->writes = wt_url_is_loopback(site) &&
                   (is_asked || wt_json_true(wt_project_get_config(project), "app.disposable"));
    return call->writes || !is_asked ||
           wt_fail(error, WT_ERROR_USAGE, "--writes is only for an app on this machine, and not %s",
                   site);
}

/* A run in the cloud tests what is deployed, and not these changes. */
static void drop_remote_checks(const WtImpact *plan)
{
    cJSON *checks = wt_json_get(plan->json, "checks");
    for (int i = cJSON_GetArraySize(checks); i-- > 0;)
        if (wt_json_is(cJSON_GetArrayItem(checks, i), "kind", "remote"))
            cJSON_DeleteItemFromArray(checks, i);
}

static bool write_result(const WtSuite *suite, WtResult *result, WtOutcome *outcome, GError **error)
{
    const cJSON *json = wt_result_get_json(result);
    const char *folder = wt_suite_get_folder(suite);
    g_autofree char *data = g_build_filename(folder, "verify.json", NULL);
    g_autofree char *page = g_build_filename(folder, "verify.html", NULL);
    bool written =
        wt_json_write(data, json, error) && wt_verification_write_page(result, page, error);
    wt_verification_print(outcome->text, result, written ? page : NULL);
    WT_JSON_EACH(fault, wt_result_get_cause(result) ? wt_json_get(json, "faults") : NULL)
        if (!outcome->image && wt_json_string(fault, "screenshot"))
            outcome->image = g_build_filename(folder, wt_json_text(fault, "screenshot"), NULL);
    wt_outcome_take(outcome, result);
    return written;
}

static bool run_checks(const Call *call, const WtImpact *plan, const WtJsonFile *rules,
                       WtOutcome *outcome, GError **error)
{
    g_autoptr(WtSuite) suite = wt_suite_new(plan->project, "verify", NULL, error);
    if (!suite)
        return false;
    WtDraft *draft = wt_suite_get_draft(suite);
    g_autofree char *commit = wt_git_resolve(call->place.git, "HEAD");
    g_autofree char *branch = wt_git_branch(call->place.git);
    wt_json_set(wt_suite_get_json(suite), "{baseUrl:%s,git:{commit:%s,branch:%s},plan:%j}",
                wt_engine_get_base_url(call->engine), commit, branch, plan->json);

    g_autoptr(GError) cause = NULL;
    bool known_pass = wt_impact_run_checks(call->engine, plan, rules, suite, &cause) &&
                      !wt_suite_count(suite, "failed") && !wt_suite_count(suite, "skipped");
    WtGoals *goals = call->goals;
    /* What a quarantined journey ran may be the very code that made it fail. */
    if (!wt_suite_count(suite, "quarantined"))
        wt_goals_add(goals, wt_changed_lines_get_suite_coverage(call->engine), NULL);
    WtSearchOptions search = {
        .walker = { call->engine, call->writes, wt_changed_lines_get_coverage },
        .sources = call->sources,
        .named = call->named,
        .budget_ms = known_pass ? 1000 * wt_args_int(call->args, "budget", BUDGET_SECONDS) : 0,
        .folder = wt_suite_get_folder(suite),
        .saves_journey = wt_args_has(call->args, "save-journey"),
    };
    g_auto(WtSearchRecord) record = { 0 };
    wt_search(&search, goals, draft, &record, cause ? NULL : &cause);
    if (cause && !wt_error_is(cause, WT_ERROR_INTERRUPTED)) {
        WtExit status = wt_error_exit_status(cause);
        wt_draft_add(draft, WT_PROBLEM,
                     wt_cause_get_kind(status == WT_EXIT_TOOL    ? WT_CAUSE_TOOL
                                       : status == WT_EXIT_USAGE ? WT_CAUSE_USAGE
                                                                 : WT_CAUSE_SETUP),
                     "%s", cause->message);
    }
    wt_verify_give_account(draft, goals, &search, &record);
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_call(call->args);
    return write_result(suite, wt_suite_seal(suite, rerun), outcome, error);
}

static bool run(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_auto(Call) call = { .args = args };
    if (wt_args_has(args, "no-changes"))
        return wt_fail(error, WT_ERROR_USAGE, "verify is about the changes; drop --no-changes");
    if (!read_changes(&call, error))
        return false;
    if (is_idle(&call, outcome))
        return true;
    if (!(call.engine = wt_engine_new(args, error)) || !choose_pages(&call, error))
        return false;
    const WtProject *project = wt_engine_get_project(call.engine);
    call.sources = wt_sources_read(call.place.git, call.place.prefix);
    call.goals = wt_goals_new(call.changes, call.base);
    wt_goals_find_uses(call.goals, call.sources);
    wt_changed_lines_use(call.engine, call.changes, call.base);
    g_autoptr(WtJsonFile) rules = NULL;
    g_autoptr(WtImpact) plan = wt_impact_new(project, call.changes, call.base, call.place.prefix);
    if (!wt_impact_read_rules(project, NULL, &rules, error))
        return false;
    wt_impact_pick_checks(plan, rules, WT_IMPACT_PAGES);
    drop_remote_checks(plan);
    return wt_impact_run_checks(call.engine, plan, rules, NULL, error) &&
           run_checks(&call, plan, rules, outcome, error);
}

const WtCommand wt_command_verify = {
    .name = "verify",
    .summary = "Find the way to your changes, run them, and say whether they work",
    .details = details,
    .example = "verify --writes",
    .operands = "[URL...]",
    .operand_name = "urls",
    .max_operands = -1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { options },
    .run = run,
};
