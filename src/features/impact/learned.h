/* features/impact/learned.h: the journeys and pages that ran the changed code when they last ran.
 */
#pragma once
#include "features/impact/plan.h"

/* Picks every such journey, and up to page_limit pages. Returns how many flows it knows of. */
int wt_learned_apply(WtImpact *plan, int page_limit);
