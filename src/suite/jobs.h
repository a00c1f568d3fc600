/* suite/jobs.h: the one runner of many jobs, side by side. suite/suite.h deals out the shards. */
#pragma once
#include "base/error.h"
#include "base/options.h"

#define WT_CONCURRENCY_LIMIT 32

/* All zeros is one job at a time, each tried once. */
typedef struct {
    int concurrency;
    int retries;    /* further attempts at a job that did not pass */
    bool fail_fast; /* begin no job after one has failed for good */
} WtJobLimits;

typedef enum {
    WT_JOB_PASSED,
    WT_JOB_FAILED,
    WT_JOB_EXCUSED, /* failed and worth a retry, but no reason to stop the others */
    WT_JOB_BROKEN,  /* gave no result, and has set the error */
} WtJobStatus;

typedef struct {
    int count;
    WtJobLimits limits;
    /* One attempt at the job of that index. Several run at once. */
    WtJobStatus (*attempt)(int index, void *data, GError **error);
    void *data;
    /* Once any attempt has given a result, this many in a row may break and only count as failed.
     * That lets a long sweep outlive a browser that dies as a page starts. */
    int breaks_forgiven;
} WtJobs;

/* --retries and --fail-fast, with the given concurrency. */
WtJobLimits wt_job_limits_from_args(const WtArgs *args, int concurrency);

/* Begins the jobs in order, and waits for them. None is begun after Ctrl-C, which is no error, or
 * after a broken attempt, whose error is returned. */
bool wt_jobs_run(const WtJobs *jobs, GError **error);
