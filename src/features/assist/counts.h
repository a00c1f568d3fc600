/* features/assist/counts.h: elements whose words hold a count, such as "Cart 2". It changes between
 * two actions and between two runs, and the element stays the same. */
#pragma once
#include "features/assist/view.h"

/* Gives item, one of view's, a selector that holds for any count, if it has one in its name and is
 * still the only match without it. A number that the goal names is no count. */
void wt_counts_loosen(WtRun *run, const WtView *view, cJSON *item, const char *goal,
                      const WtDeadline *deadline);

/* Whether item, from an earlier view, is still what its selector finds. */
bool wt_counts_is_still_there(WtRun *run, const cJSON *item, const WtView *now,
                              const WtDeadline *deadline);
