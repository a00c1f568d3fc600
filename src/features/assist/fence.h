/* features/assist/fence.h: keeps the steps that a model chose on the app's own origins. */
#pragma once
#include "run/run.h"

/* The current page's, and those that the run trusts. The caller frees. */
cJSON *wt_fence_list_origins(WtRun *run);

bool wt_fence_check_url(const cJSON *origins, const char *url, GError **error);

/* Refuses an element in a frame of another origin. */
bool wt_fence_check_element(WtRun *run, const cJSON *origins, const char *selector,
                            const WtDeadline *deadline, GError **error);

/* As wt_run_perform, but a link, form or script that would take the page elsewhere is stopped, and
 * fails the step. A server's redirect is not: check the URL afterwards. */
bool wt_fence_perform(WtRun *run, const cJSON *origins, const WtStep *step, GError **error);
