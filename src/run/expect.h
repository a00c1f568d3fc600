/* run/expect.h: judging expectations. run/run.h has what features use. */
#pragma once
#include "run/run.h"

/* Waits for a quiet page, and judges the flow's expectations on it. */
void wt_run_judge_expectations(WtRun *run);

/* Looks until it holds once, with no wait for a quiet page. fields are ready for the check. */
bool wt_run_await_sighting(WtRun *run, const WtExpectationKind *kind, const cJSON *fields,
                           const WtDeadline *deadline, GError **error);
