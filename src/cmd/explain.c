#include "base/interrupt.h"
#include "cmd/command.h"
#include "features/assist/diagnosis.h"
#include "project/history.h"

static bool run_explain(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *name = wt_args_operands(args)[0];
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    g_autoptr(WtPastRun) run =
        project ? wt_history_find(project, name ? name : "last", error) : NULL;
    g_autoptr(cJSON) result = run ? wt_past_run_read(run, error) : NULL;
    g_autoptr(WtLlm) llm = result ? wt_llm_open(project, "runs explain", error) : NULL;
    if (!llm)
        return false;
    /* A model's command is in a process group of its own, which Ctrl-C would miss. */
    wt_interrupt_install();
    g_autofree char *summary = wt_diagnosis_ask(llm, result, error);
    if (!summary)
        return false;
    const cJSON *ok = wt_json_get(result, "ok");
    g_string_append_printf(outcome->text, "%s%s\nmodel's diagnosis: %s\n",
                           !ok                ? ""
                           : cJSON_IsTrue(ok) ? "PASS "
                                              : "FAIL ",
                           run->id, summary);
    outcome->json = wt_json_new("{schemaVersion:%d,runId:%s,ok?:%j,model:%s,summary:%s}", 1,
                                run->id, ok, llm->name, summary);
    return true;
}

const WtCommand wt_command_runs_explain = {
    .name = "runs explain",
    .summary = "Have a model diagnose a past run",
    .details =
        "RUN is named as for runs show. The model gets the run's masked problems, steps, errors "
        "and failed requests. The run's files and its verdict stay as they are.",
    .example = "runs explain last",
    .operands = "[RUN]",
    .operand_name = "run",
    .max_operands = 1,
    .flags = WT_CMD_JSON,
    .run = run_explain,
};
