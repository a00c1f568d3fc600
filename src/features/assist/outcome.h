/* features/assist/outcome.h: what in a flow would notice that a step went wrong. No I/O. */
#pragma once
#include "flow/flow.h"

/* The place in flow->steps of a step of its result, or -1. */
int wt_flow_find_entry(const WtFlow *flow, const cJSON *entry);

/* Whether an expectation, or a check that may not fail, comes after the step at that place. */
bool wt_flow_checks_after(const WtFlow *flow, int place);
