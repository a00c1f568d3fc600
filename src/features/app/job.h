/* features/app/job.h: a shell command in a process group of its own, which does not outlive this
 * process, even if that is killed. One thread at a time. */
#pragma once
#include "base/error.h"

typedef struct WtJob WtJob;

/* Both of its output streams go to output_fd. Its stdin stays open and silent. */
WtJob *wt_job_start(const char *command, const char *folder, GStrv environment, int output_fd,
                    GError **error);

/* NULL while the command runs, or has left processes running in the background. Else how it ended,
 * such as "exited with status 1", which lasts as long as job. */
const char *wt_job_get_ending(WtJob *job);

/* Asks the whole group to end, and kills what is left after a few seconds. */
void wt_job_stop(WtJob *job);
