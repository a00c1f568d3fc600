#include "cmd/single.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "report/html.h"
#include "report/terminal.h"

bool wt_single_report(cJSON *result, WtOutcome *outcome, GError **error)
{
    const char *folder = wt_json_text(result, "runDir");
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    bool written = wt_html_write_report(result, folder, error);
    wt_terminal_print_run(outcome->text, result, written ? report : NULL);
    outcome->status = MAX(outcome->status, (int)wt_result_exit_status(result));
    if (!outcome->image)
        outcome->image = wt_result_failure_picture(result);
    cJSON *runs = wt_json_get(outcome->json, "runs");
    if (runs)
        cJSON_AddItemToArray(runs, result);
    else
        outcome->json = result;
    return written;
}

bool wt_single_run(WtEngine *engine, const WtFlow *flow, WtEvidence evidence, WtOutcome *outcome,
                   GError **error)
{
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(engine, flow, error);
    if (!devices)
        return false;
    if (devices->len > 1)
        outcome->json = wt_json_new("{schemaVersion:1,ok:false,runs:[]}");
    WT_EACH(const WtDevice, device, devices) {
        WtRunOptions options = { evidence, .device = device };
        cJSON *result =
            wt_interrupt_check(error) ? wt_engine_run(engine, flow, &options, error) : NULL;
        if (!result || !wt_single_report(result, outcome, error))
            return false;
    }
    wt_json_set(outcome->json, "{ok:%b}", outcome->status == WT_EXIT_PASS);
    return true;
}
