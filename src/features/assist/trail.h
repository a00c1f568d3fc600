/* features/assist/trail.h: the pages that a model has passed, so that a wrong turn which it took
 * back can be left out of its steps. A trail is a JSON array that starts empty. */
#pragma once
#include "features/assist/view.h"

/* Notes that the steps so far have led to view. */
void wt_trail_add(cJSON *trail, WtRun *run, const WtView *view, const cJSON *steps);

/* If the last page of the trail looks like an earlier one, and nothing was sent to the server in
 * between, drops the steps between the two. Returns how many. */
int wt_trail_cut_loop(cJSON *trail, cJSON *steps);
