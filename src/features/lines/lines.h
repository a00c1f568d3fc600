/* features/lines/lines.h: the feature that ties a run to the project's source: the lines behind
 * errors, build errors, and which changed lines ran. It needs no call. */
#pragma once
#include "run/engine.h"
#include "source/coverage.h"

/* Before any run: judges these changes, of which base is the name, unless a flag has chosen. They
 * must outlive the engine. */
void wt_changed_lines_use(WtEngine *engine, WtChanges *changes, const char *base);

/* What a run has covered, from its verdict until its next part is judged; and what all the runs of
 * a suite have. Either may be NULL. */
const WtCoverage *wt_changed_lines_get_coverage(WtRun *run);
const WtCoverage *wt_changed_lines_get_suite_coverage(const WtEngine *engine);
