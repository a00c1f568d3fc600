/* features/health/verdict.h: what the findings of a health.json come to. */
#pragma once
#include "result/result.h"

/* From `findings`, `pages`, `viewports`, `failOn` and `newOnly`, sets `grades`, `totals` and
 * `headline`, and adds the problems and warnings. */
void wt_health_judge(WtDraft *draft);

/* A pull-request summary of a health check. The caller frees. */
char *wt_health_markdown(const WtResult *result);
