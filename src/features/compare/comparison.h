/* features/compare/comparison.h: one run against an earlier one. Any thread. The caller frees each
 * result.
 */
#pragma once
#include "project/history.h"

/* The result of the newest earlier run with the same flow, site and screen, or NULL. A journey's
 * runs inside suites count too. result is masked. */
cJSON *wt_comparison_find_previous(const WtProject *project, const cJSON *result);

/* The result of a single run, by a name that wt_history_find takes. */
cJSON *wt_comparison_load(const WtProject *project, const char *name, GError **error);

/* What docs/comparing.md calls `comparison`, from two masked results and the files in their
 * folders. It copies the earlier picture into the later run's folder, for its report. */
cJSON *wt_comparison_new(const cJSON *before, const cJSON *after, GError **error);

/* A few short lines. */
char *wt_comparison_print(const cJSON *comparison);
