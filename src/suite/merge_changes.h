/* suite/merge_changes.h: which changed lines ran in any of several suites. */
#pragma once
#include "result/draft.h"

/* Sets suite's `changes` from those of parts (an array of suites' JSON), and adds a finding for
 * what none of them ran. A shard leaves those findings to this. */
void wt_merge_changes(WtDraft *suite, const GPtrArray *parts);
