/* features/health/verdict.h: what the findings of a health.json come to. */
#pragma once
#include "base/json.h"

/* From `findings`, `pages`, `viewports`, `failOn` and `newOnly`, sets `grades`, `totals`,
 * `headline` and `ok`, and adds to `problems` and `warnings`. */
void wt_health_judge(cJSON *health);

/* A pull-request summary of a judged health.json. The caller frees. */
char *wt_health_markdown(const cJSON *health);
