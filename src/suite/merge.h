/* suite/merge.h: the shards of a suite or sweep as one. */
#pragma once
#include "suite/suite.h"

/* Each of paths, which ends with NULL, is a suite's folder, or a folder with shards somewhere below
 * it. Returns a suite, ready to finish, that holds a copy of their files. It has a problem for each
 * shard that is missing. */
WtSuite *wt_merge_suites(const WtProject *project, const char *const *paths, const WtArgs *args,
                         GError **error);
