/* run/closest.h: what a page has in place of what a selector names. The caller frees each result.
 */
#pragma once
#include "run/run.h"

#define WT_EXPLAIN_MS 4000

/* "matched nothing", or how many matched and why none counts. nth is from 1, or 0. */
char *wt_closest_describe_miss(WtRun *run, const char *selector, int nth,
                               const WtDeadline *deadline);

/* Lines such as "closest: click:#save", or "". usage, if not NULL, is the step or expectation in
 * which each selector takes the place of the one that missed. */
char *wt_closest_list(WtRun *run, const char *selector, const char *usage,
                      const WtDeadline *deadline);

/* How near a text comes to the one wanted, from 0 to 1. */
double wt_closest_score(const char *wanted, const char *text);
