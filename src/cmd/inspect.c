#include "base/interrupt.h"
#include "base/list.h"
#include "cmd/command.h"
#include "report/html.h"
#include "report/terminal.h"
#include "run/engine.h"

static bool inspect_on(WtEngine *engine, const WtFlow *flow, const WtDevice *device,
                       WtOutcome *outcome, GError **error)
{
    WtRunOptions options = { wt_evidence_from_args(wt_engine_get_args(engine), false),
                             .device = device };
    g_autoptr(cJSON) result = wt_engine_run(engine, flow, &options, error);
    if (!result)
        return false;
    const char *folder = wt_json_text(result, "runDir");
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    bool written = wt_html_write_report(result, folder, error);
    wt_terminal_print_run(outcome->text, result, written ? report : NULL);
    outcome->status = MAX(outcome->status, (int)wt_result_exit_status(result));
    if (!outcome->image)
        outcome->image = wt_result_failure_picture(result);
    cJSON *runs = wt_json_get(outcome->json, "runs");
    if (runs)
        cJSON_AddItemToArray(runs, g_steal_pointer(&result));
    else
        outcome->json = g_steal_pointer(&result);
    return written;
}

static bool run_inspect(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtFlow) flow = wt_flow_new(wt_args_operands(args)[0]);
    g_autoptr(WtEngine) engine =
        wt_flow_apply_args(flow, args, error) ? wt_engine_new(args, error) : NULL;
    g_autoptr(GPtrArray) devices = engine ? wt_engine_list_devices(engine, flow, error) : NULL;
    if (!devices)
        return false;
    if (devices->len > 1)
        outcome->json = wt_json_new("{schemaVersion:1,ok:false,runs:[]}");
    WT_EACH(const WtDevice, device, devices)
        if (!wt_interrupt_check(error) || !inspect_on(engine, flow, device, outcome, error))
            return false;
    wt_json_set(outcome->json, "{ok:%b}", outcome->status == WT_EXIT_PASS);
    return true;
}

const WtCommand wt_command_inspect = {
    .name = "inspect",
    .summary = "Load a page, do steps, check it, and keep the evidence",
    .details = "URL is a path below the base URL, a full URL, or a local HTML file. The run fails "
               "on a failed step or "
               "expectation, an uncaught error, a 5xx response, a 4xx document, a build error or a "
               "request that never "
               "answers. web-tester help steps lists the steps and expectations.",
    .example = "inspect /cart --quick --step 'click:text=Checkout' --expect 'text=Payment'",
    .operands = "URL",
    .operand_name = "url",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { wt_flow_options },
    .run = run_inspect,
};
