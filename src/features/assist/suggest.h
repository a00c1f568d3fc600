/* features/assist/suggest.h: what to do about a journey's step whose selector matched nothing. */
#pragma once
#include "run/run.h"

/* Looks at the page for the step at that place in run's flow, whose entry has failed. original is
 * the flow that last passed. The caller frees the result, which is one of:
 *   {step, field, why, by}   a step that may replace it, by "memory" or by "model"
 *   {why, remembered}        why there is none */
cJSON *wt_suggest_step(WtRun *run, const WtFlow *original, int place, cJSON *entry,
                       bool may_ask_model);
