/* project/uses.h: the step `use:`, which puts another journey's steps in its place. */
#pragma once
#include "project/journey.h"

/* Adds, behind each `use:` of flow that is not yet expanded, that journey's `before` steps, a
 * load of its URL, its steps and its expectations. Its `after` steps go to the end of the flow.
 *
 * files is an array of WtJsonFile, or NULL. A journey whose file is there is not read again, and
 * every other is added. A cycle, an unknown journey and a value that nothing uses are
 * WT_ERROR_USAGE. */
bool wt_uses_expand(WtFlow *flow, GPtrArray *files, GError **error);

/* The item of journey's file for its own step at that place in its flow, and the list that holds
 * it. */
const cJSON *wt_journey_find_step(const WtJourney *journey, int place, const char **section,
                                  int *index);
