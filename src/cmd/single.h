/* cmd/single.h: one flow as a command's whole outcome, as inspect and journey run it. */
#pragma once
#include "cmd/command.h"
#include "run/engine.h"

/* Runs flow on each of the call's devices. With several, the JSON is {ok, runs[]}. */
bool wt_single_run(WtEngine *engine, const WtFlow *flow, WtEvidence evidence, WtOutcome *outcome,
                   GError **error);

/* Takes over result: writes its report.html, and adds its verdict to outcome. */
bool wt_single_report(cJSON *result, WtOutcome *outcome, GError **error);
