/* features/assist/targets.h: what the steps of a journey acted on when it last passed. It is kept
 * in .web-tester/cache/targets/, for each journey and device. The caller frees each result. */
#pragma once
#include "run/run.h"

/* The item (browser/survey.h) of that field, "selector" or "to", of the step at that place in flow,
 * or NULL. flow is run's, or the one that it was healed from. */
cJSON *wt_targets_recall(WtRun *run, const WtFlow *flow, int place, const char *field);

/* Today's elements that could be target, in the same form, with selectors to use in a step. With
 * plain, those that are no controls. */
cJSON *wt_targets_list_candidates(WtRun *run, const cJSON *target, bool plain,
                                  const WtDeadline *deadline);

/* selector, with the placeholders of run's flow in place of their values. */
char *wt_targets_generalize(WtRun *run, const char *selector);

/* The journey that --save-journey makes of run, or NULL. */
char *wt_targets_name_new_journey(WtRun *run);
