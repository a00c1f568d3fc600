/* features/beryl/push.h: journeys into the cloud. The caller owns the result. */
#pragma once
#include "features/beryl/link.h"
#include "project/journey.h"

/* Returns {name, outcome, id?, job?, withheld?}. An outcome is
 *   verified     Beryl replayed the plan, and saved it
 *   unverified   it saved the plan with no replay that passed
 *   unchanged    there was nothing to send
 *   job          the journey has no id, so Beryl's agent was asked to write a test from it
 * A plan that Beryl rejects, or that changed in the cloud, is WT_ERROR_FAILED. */
cJSON *wt_remote_push(const WtCloud *cloud, const WtJourney *journey, bool force, GError **error);
