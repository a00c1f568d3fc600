#include "features/app/job.h"

#include "base/process.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 3000

/* Its stdin ends when this process does, however that happens. */
#define GUARD "read -r _; kill -s TERM -- -$0 && sleep 3 && kill -s KILL -- -$0"

typedef struct {
    WtProcess *process;
    int input; /* our end of its stdin */
} Child;

struct WtJob {
    Child command, guard;
    char *ending;
};

static bool start(Child *child, WtProgram program, int output_fd, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    /* Ctrl-C must not reach the app before a journey's `after` steps have run. */
    program.group = WT_GROUP_SESSION;
    child->process = wt_process_start(&program, (int[]){ ends[0], output_fd, output_fd }, 3, error);
    child->input = ends[1];
    close(ends[0]);
    if (!child->process)
        close(ends[1]);
    return child->process != NULL;
}

static void release(Child *child)
{
    close(child->input);
    wt_process_free(child->process);
}

WtJob *wt_job_start(const char *command, const char *folder, GStrv environment, int output_fd,
                    GError **error)
{
    g_autofree WtJob *job = g_new0(WtJob, 1);
    WtProgram shell = { .words = (const char *[]){ "/bin/sh", "-c", command, NULL },
                        .folder = folder,
                        .environment = environment };
    if (!start(&job->command, shell, output_fd, error))
        return NULL;
    g_autofree char *group = g_strdup_printf("%d", wt_process_get_group(job->command.process));
    WtProgram guard = { .words = (const char *[]){ "/bin/sh", "-c", GUARD, group, NULL },
                        .folder = "/" };
    if (start(&job->guard, guard, -1, error))
        return g_steal_pointer(&job);
    wt_job_stop(g_steal_pointer(&job));
    return NULL;
}

const char *wt_job_get_ending(WtJob *job)
{
    int status;
    if (!wt_process_has_ended(job->command.process, &status))
        return NULL;
    if (status == 0 && wt_process_group_lives(job->command.process))
        return NULL;
    if (!job->ending)
        job->ending = WIFEXITED(status)
                          ? g_strdup_printf("exited with status %d", WEXITSTATUS(status))
                          : g_strdup_printf("was ended by signal %d", WTERMSIG(status));
    return job->ending;
}

void wt_job_stop(WtJob *job)
{
    wt_process_stop_group(job->command.process, GRACE_MS);
    release(&job->command);
    if (job->guard.process) {
        wt_process_kill(job->guard.process);
        release(&job->guard);
    }
    g_free(job->ending);
    g_free(job);
}
