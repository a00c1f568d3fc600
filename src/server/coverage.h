/* server/coverage.h: which lines the server's processes ran since a run began. One thread at a
 * time.
 *
 * Taking and reporting can be repeated in mid-run. A take costs one round trip to each process, and
 * brings only what is new. */
#pragma once
#include "base/deadline.h"
#include "server/scripts.h"

typedef struct WtServerCoverage WtServerCoverage;

typedef struct {
    const char *folder; /* the server's private folder; see server/probe.h */
    WtTree *tree;
    WtScriptCache *cache;
    WtChanges *changes; /* may be NULL */
    bool every;         /* it follows all of the app's files, and not only the changed ones */
} WtServerCoverageOptions;

/* Marks the run's beginning. NULL if the server has no probes, or there is nothing to follow. What
 * options point to must outlive it. */
WtServerCoverage *wt_server_coverage_begin(const WtServerCoverageOptions *options,
                                           const WtDeadline *deadline);
void wt_server_coverage_free(WtServerCoverage *server);

/* False once any process has failed to answer in time, so that some counts are missing. */
bool wt_server_coverage_take(WtServerCoverage *server, const WtDeadline *deadline);

/* Adds all that has been taken to coverage, which has the browser's side already. */
void wt_server_coverage_report(const WtServerCoverage *server, WtCoverage *coverage);

/* Whether another run has used the server meanwhile, so that its lines count here too. */
bool wt_server_coverage_is_shared(const WtServerCoverage *server);
