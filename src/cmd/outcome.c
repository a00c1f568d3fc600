#include "cmd/outcome.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "report/html.h"
#include "report/picture.h"
#include "report/terminal.h"

#define LINE_BYTES 300

void wt_outcome_take(WtOutcome *outcome, WtResult *result)
{
    outcome->status = wt_exit_status_join(outcome->status, wt_result_exit_status(result));
    if (!outcome->image)
        outcome->image = wt_picture_find_failure(result);
    cJSON *runs = wt_json_get(outcome->json, "runs");
    if (runs)
        cJSON_AddItemToArray(runs, wt_result_unwrap(result));
    else
        outcome->json = wt_result_unwrap(result);
}

bool wt_outcome_take_run(WtOutcome *outcome, WtResult *result, GError **error)
{
    const char *folder = wt_json_text(wt_result_get_json(result), "runDir");
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    bool written = wt_html_write_report(result, error);
    wt_terminal_print_run(outcome->text, result, written ? report : NULL);
    wt_outcome_take(outcome, result);
    return written;
}

bool wt_outcome_take_suite(WtOutcome *outcome, WtEngine *engine, WtSuite *suite,
                           const WtRerun *rerun, GError **error)
{
    if (engine)
        wt_engine_finish_suite(engine, wt_suite_get_draft(suite));
    WtResult *result = wt_suite_seal(suite, rerun);
    bool written = wt_suite_write(suite, result, outcome->text, error);
    wt_outcome_take(outcome, result);
    return written;
}

bool wt_outcome_run_flow(WtOutcome *outcome, WtEngine *engine, const WtFlow *flow,
                         WtEvidence evidence, GError **error)
{
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(engine, flow, error);
    if (!devices)
        return false;
    if (devices->len > 1)
        outcome->json = wt_json_new("{schemaVersion:1,ok:false,runs:[]}");
    WT_EACH(const WtDevice, device, devices) {
        WtRunOptions options = { .evidence = evidence, .device = device };
        WtResult *result =
            wt_interrupt_check(error) ? wt_engine_run(engine, flow, &options, error) : NULL;
        if (!result || !wt_outcome_take_run(outcome, result, error))
            return false;
    }
    if (devices->len > 1)
        wt_json_set(outcome->json, "{ok:%b}", outcome->status == WT_EXIT_PASS);
    return true;
}

void wt_outcome_print_line(GString *text, const char *label, const char *line)
{
    g_autofree char *masked = wt_mask_text(line);
    g_autofree char *clean = wt_text_line(masked, LINE_BYTES);
    g_string_append_printf(text, "%s%s\n", label, clean);
}

void wt_outcome_print_journey(GString *text, const cJSON *journey)
{
    WT_JSON_EACH(step, wt_json_get(journey, "steps"))
        wt_outcome_print_line(text, "  ", step->valuestring);
    WT_JSON_EACH(expectation, wt_json_get(journey, "expectations"))
        wt_outcome_print_line(text, "  expect ", expectation->valuestring);
}
