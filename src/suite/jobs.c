#include "suite/jobs.h"

#include "base/interrupt.h"

typedef struct {
    const WtJobs *jobs;
    GMutex lock; /* guards the rest */
    int next;
    bool stopped;
    bool any_result;
    int breaks_in_a_row;
    GError *error;
} Runner;

WtJobLimits wt_job_limits_from_args(const WtArgs *args, int concurrency)
{
    return (WtJobLimits){ concurrency, wt_args_int(args, "retries", 0),
                          wt_args_has(args, "fail-fast") };
}

/* The index of the job to begin, or -1. */
static int take_next(Runner *runner)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    bool over = runner->stopped || wt_interrupted() || runner->next == runner->jobs->count;
    return over ? -1 : runner->next++;
}

/* Notes how an attempt ended, and returns whether its job may be tried again. */
static bool note_attempt(Runner *runner, WtJobStatus status, const GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    bool broken = status == WT_JOB_BROKEN && !wt_error_is(error, WT_ERROR_INTERRUPTED);
    runner->any_result |= status != WT_JOB_BROKEN;
    runner->breaks_in_a_row = broken ? runner->breaks_in_a_row + 1 : 0;
    bool forgiven = runner->any_result && runner->breaks_in_a_row <= runner->jobs->breaks_forgiven;
    if (broken && !forgiven && !runner->error) {
        runner->error = g_error_copy(error);
        runner->stopped = true;
    }
    return status != WT_JOB_PASSED && !runner->error && !wt_interrupted();
}

static void run_job(Runner *runner, int index)
{
    const WtJobs *jobs = runner->jobs;
    WtJobStatus status = WT_JOB_PASSED;
    bool again = true;
    for (int tries = 0; again && tries <= jobs->limits.retries; tries++) {
        g_autoptr(GError) error = NULL;
        status = jobs->attempt(index, jobs->data, &error);
        again = note_attempt(runner, status, error);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    if (jobs->limits.fail_fast && (status == WT_JOB_FAILED || status == WT_JOB_BROKEN))
        runner->stopped = true;
}

static void *work(void *runner)
{
    for (int index; (index = take_next(runner)) >= 0;)
        run_job(runner, index);
    return NULL;
}

bool wt_jobs_run(const WtJobs *jobs, GError **error)
{
    Runner runner = { .jobs = jobs };
    g_mutex_init(&runner.lock);
    int threads = MIN(MIN(jobs->count, jobs->limits.concurrency), WT_CONCURRENCY_LIMIT);
    GThread *others[WT_CONCURRENCY_LIMIT];
    int started = 0;
    while (started + 1 < threads)
        others[started++] = g_thread_new("worker", work, &runner);
    work(&runner);
    while (started > 0)
        g_thread_join(others[--started]);
    g_mutex_clear(&runner.lock);
    return !runner.error || wt_fail_with(error, &runner.error);
}
