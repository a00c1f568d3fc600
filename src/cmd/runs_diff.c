#include "base/text.h"
#include "cmd/command.h"
#include "features/compare/comparison.h"
#include "report/html.h"

static bool run(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *const *names = wt_args_operands(args);
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    g_autoptr(cJSON) after =
        project ? wt_comparison_load(project, names[0] && names[1] ? names[1] : "last", error)
                : NULL;
    if (!after)
        return false;
    g_autoptr(cJSON) before = names[0] ? wt_comparison_load(project, names[0], error)
                                       : wt_comparison_find_previous(project, after);
    if (!before && !names[0])
        return wt_fail(error, WT_ERROR_USAGE,
                       "the last run is the first of its flow; name two runs to compare others");
    outcome->json = before ? wt_comparison_new(before, after, error) : NULL;
    if (!outcome->json)
        return false;
    g_autofree char *text = wt_comparison_print(outcome->json);
    g_string_append_printf(outcome->text, "%s\n", text);

    /* The later run's report again, with the comparison in it. */
    g_autofree char *slug = wt_text_slug(wt_json_text(before, "runId"), "", 60);
    g_autofree char *page = g_strdup_printf("%s/diff-%s.html", wt_json_text(after, "runDir"), slug);
    wt_json_set(after, "{comparison:%j}", outcome->json);
    g_autoptr(WtResult) result = wt_result_from_stored(g_steal_pointer(&after));
    if (!wt_html_write_diff(result, page, error))
        return false;
    wt_json_set(outcome->json, "{report:%s}", page);
    g_string_append_printf(outcome->text, "%s\n", page);
    return true;
}

const WtCommand wt_command_runs_diff = {
    .name = "runs diff",
    .summary = "Say what changed between two runs: errors, requests, text and picture",
    .details = "AFTER is `last` if left out, and BEFORE then the previous run of the same flow. "
               "A change is no failure: the exit status is 0.",
    .example = "runs diff last~1 last",
    .operands = "[BEFORE [AFTER]]",
    .operand_name = "run",
    .max_operands = 2,
    .flags = WT_CMD_JSON,
    .run = run,
};
