/* features/health/baseline.h: the findings of the last passing run, for --new-only. Each
 * environment has its own, in .web-tester/cache/. */
#pragma once
#include "project/project.h"

/* Sets `new` on each finding of health.json: whether that run lacked it, or had it at a lower
 * severity. Sets `baseline` to that run's id, or to null if there is none. */
void wt_health_baseline_compare(const WtProject *project, cJSON *health);

/* Makes health.json that run. What is known of pages and sizes that it left out stays. */
bool wt_health_baseline_save(const WtProject *project, const cJSON *health, GError **error);
