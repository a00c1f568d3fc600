/* features/beryl/pull.h: cloud tests into journeys. */
#pragma once
#include "features/beryl/link.h"

/* Appends {id, title, name?, outcome, reason?} to tests for each test of the groups, which end with
 * NULL; with none, for every test. After an error, tests still says what was done. An outcome is
 *   new, updated, unchanged
 *   kept       the journey has local edits
 *   conflict   so it has, and the cloud's plan changed too
 *   refused    the plan cannot run here, and was not saved */
bool wt_remote_pull(const WtCloud *cloud, const char *const *groups, bool force, cJSON *tests,
                    GError **error);
