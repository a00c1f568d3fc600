/* source/memory.h: which functions each journey and swept page ran, kept in
 * .web-tester/cache/impact/. Any thread, and several processes at once. */
#pragma once
#include "project/project.h"
#include "source/coverage.h"

/* Replaces what is known of flow, which is {journey, example?} or {url}. A run that failed
 * may have stopped early, and so replaces nothing. commit is NULL unless the work tree is just that
 * commit; other worktrees then learn from a pass too. */
bool wt_memory_write(const WtProject *project, const cJSON *flow, bool passed, const char *commit,
                     WtCoverage *coverage, GError **error);

/* Calls visit for each flow: that object with files{PATH:{version, server?, functions[[first, last,
 * ran, name]]}}, where outer functions come first. Unreadable entries are passed over. */
void wt_memory_each(const WtProject *project, void (*visit)(const cJSON *flow, void *data),
                    void *data);

/* The hunks from the text that such line numbers are for to now; NULL if that text is not kept. The
 * caller frees. */
GArray *wt_memory_diff(const WtProject *project, const char *version, const WtLines *now);

/* Whether a browser has ever been seen to load the file. */
bool wt_memory_knows(const WtProject *project, const char *path);

/* Removes the texts that are not in versions, a set, unless they were written just now. */
void wt_memory_prune(const WtProject *project, GHashTable *versions);
