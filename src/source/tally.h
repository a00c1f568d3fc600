/* source/tally.h: which changed lines ran. docs/changes.md describes the JSON. */
#pragma once
#include "base/json.h"
#include "source/coverage.h"

/* Says whether a changed file that was never loaded is known to be the browser's. */
typedef bool (*WtIsClient)(const WtChange *change, void *data);

/* The `changes` of a result, for coverage's changes, of which base is the name. The caller frees.
 */
cJSON *wt_tally(WtCoverage *coverage, const char *base, WtIsClient is_client, void *data);

/* [{message, source?{file,line}}] for each range that did not run and each stale file of
 * that JSON. The caller frees. */
cJSON *wt_tally_list_findings(const cJSON *tally);

/* Whether any line of that file may be shown, since the browser got all of its source. Other files
 * can hold a server's keys. */
bool wt_tally_may_show(const WtCoverage *coverage, const char *path);

/* Whether a module has code that frameworks cut out of what the browser runs. */
bool wt_lines_have_server_code(const WtLines *lines);
