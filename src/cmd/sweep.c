#include "cmd/command.h"

#include "base/mask.h"
#include "features/sweep/sweep.h"

/* Before a sitemap or a crawl starts the browser. */
static bool check_call(WtEngine *engine, GError **error)
{
    g_autoptr(WtPageList) empty = wt_page_list_new(engine, error);
    return empty && wt_sweep_check(empty, error);
}

static void describe_call(WtEngine *engine, cJSON *json)
{
    g_autofree char *base = wt_mask_text(wt_engine_get_base_url(engine));
    g_autofree char *rerun = wt_args_to_command(wt_engine_get_args(engine));
    wt_json_set(json, "{baseUrl:%s,rerun:%s}", base, rerun);
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(engine, NULL, NULL);
    if (!devices || devices->len < 2)
        return;
    g_autofree char *message = g_strdup_printf("a sweep uses one device, so only %s was checked",
                                               ((WtDevice *)devices->pdata[0])->name);
    wt_json_push(wt_json_get(json, "warnings"), "{kind:'device',message:%s,count:1,details:[]}",
                 message);
}

/* Where only a dying browser failed pages, nothing is known against the app. */
static WtExit exit_status(const cJSON *json)
{
    WtExit status = wt_json_true(json, "ok") ? WT_EXIT_PASS : WT_EXIT_FAIL;
    WT_JSON_EACH(entry, wt_json_get(json, "entries"))
        if (wt_json_is(entry, "outcome", "failed") &&
            (status = wt_result_exit_status(entry)) == WT_EXIT_FAIL)
            break;
    return status;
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
    wt_engine_finish_suite(engine, wt_suite_get_json(suite));
    describe_call(engine, wt_suite_get_json(suite));
    bool written = wt_suite_finish(suite, outcome->text, &outcome->json, ran ? error : NULL);
    outcome->status = exit_status(outcome->json);
    outcome->image = wt_suite_find_picture(outcome->json);
    return ran && written;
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
