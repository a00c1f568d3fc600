/* features/assist/diagnosis.h: a model's short diagnosis of a finished run. Any thread. */
#pragma once
#include "features/assist/llm.h"

/* result is a run's, a suite's or a sweep's JSON. Returns printable text, which the caller frees.
 */
char *wt_diagnosis_ask(const WtLlm *llm, const cJSON *result, GError **error);
