#include "cmd/outcome.h"

#include "features/sweep/sweep.h"

/* Before a sitemap or a crawl starts the browser. */
static bool check_call(WtEngine *engine, GError **error)
{
    g_autoptr(WtPageList) empty = wt_page_list_new(engine, error);
    return empty && wt_sweep_check(empty, error);
}

static void describe_call(WtEngine *engine, WtDraft *draft)
{
    wt_json_set(wt_draft_get_json(draft), "{baseUrl:%s}", wt_engine_get_base_url(engine));
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(engine, NULL, NULL);
    if (devices && devices->len > 1)
        wt_draft_add(draft, WT_WARNING, "device", "a sweep uses one device, so only %s was checked",
                     ((WtDevice *)devices->pdata[0])->name);
}

static bool run_sweep(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    if (!wt_suite_check_args(args, error))
        return false;
    g_autoptr(WtEngine) engine = wt_engine_new(args, error);
    if (!engine || !check_call(engine, error))
        return false;
    g_autoptr(WtPageList) list = wt_page_list_choose(engine, NULL, error);
    if (!list || !wt_sweep_check(list, error))
        return false;
    g_autoptr(WtSuite) suite = wt_suite_new(wt_engine_get_project(engine), "sweep", args, error);
    if (!suite)
        return false;
    bool ran = wt_sweep_run(list, suite, error);
    describe_call(engine, wt_suite_get_draft(suite));
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_call(args);
    return wt_outcome_take_suite(outcome, engine, suite, rerun, ran ? error : NULL) && ran;
}

const WtCommand wt_command_sweep = {
    .name = "sweep",
    .summary = "Check many URLs in parallel",
    .details = "Each page starts with no cookie or storage but the saved login's, and is judged as "
               "inspect judges it. Failures are grouped by cause.\n\n"
               "The built-in packs are homepage, static, category, has-main and has-h1. Add your "
               "own in .web-tester/packs.json.",
    .example = "sweep --preset smoke --pack has-h1",
    .operands = "[URL...]",
    .operand_name = "urls",
    .max_operands = -1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { wt_page_options, wt_sweep_options, wt_suite_report_options,
                 wt_suite_shard_options },
    .run = run_sweep,
};
