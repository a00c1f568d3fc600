#include "cmd/live.h"
#include "cmd/outcome.h"
#include "features/journey/save.h"

static bool run_inspect(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    if (wt_args_has(args, "keep") || wt_args_has(args, "page"))
        return wt_live_open(args, outcome, error);
    g_autoptr(WtFlow) flow = wt_flow_new(wt_args_operands(args)[0]);
    g_autoptr(WtEngine) engine =
        wt_flow_apply_args(flow, args, error) ? wt_engine_new(args, error) : NULL;
    return engine &&
           wt_outcome_run_flow(outcome, engine, flow, wt_evidence_from_args(args, false), error);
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
    .options = { wt_flow_options, wt_save_options, wt_keep_options },
    .run = run_inspect,
};
