#include "project/job.h"

#include "base/deadline.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define GRACE_MS 3000
/* Nothing signals that a process group has emptied. */
#define LOOK_EVERY_US 5000

/* Its stdin ends when this process does, however that happens. */
#define GUARD "read -r _; kill -s TERM -- -$0 && sleep 3 && kill -s KILL -- -$0"

typedef struct {
    GPid pid; /* also its group's id */
    int input;
} Child;

struct WtJob {
    Child command, guard;
    char *ending;
    bool failed;
};

/* Away from the terminal, Ctrl-C does not reach the app before a journey's `after` steps ran. */
static void detach(void *unused G_GNUC_UNUSED)
{
    setsid();
    signal(SIGPIPE, SIG_DFL);
}

static bool spawn(Child *child, const char *const *words, const char *folder, GStrv environment,
                  int output_fd, GError **error)
{
    GSpawnFlags silent = G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return g_spawn_async_with_pipes_and_fds(folder, words, (const char *const *)environment,
                                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                                                (output_fd < 0 ? silent : 0),
                                            detach, NULL, -1, output_fd, output_fd, NULL, NULL, 0,
                                            &child->pid, &child->input, NULL, NULL, error);
}

WtJob *wt_job_start(const char *command, const char *folder, GStrv environment, int output_fd,
                    GError **error)
{
    g_autofree WtJob *job = g_new0(WtJob, 1);
    if (!spawn(&job->command, (const char *[]){ "/bin/sh", "-c", command, NULL }, folder,
               environment, output_fd, error))
        return NULL;
    g_autofree char *group = g_strdup_printf("%d", job->command.pid);
    if (spawn(&job->guard, (const char *[]){ "/bin/sh", "-c", GUARD, group, NULL }, "/", NULL, -1,
              error))
        return g_steal_pointer(&job);
    wt_job_stop(g_steal_pointer(&job));
    return NULL;
}

static bool group_lives(WtJob *job)
{
    int status;
    for (GPid pid; (pid = waitpid(-job->command.pid, &status, WNOHANG)) > 0;) {
        if (pid != job->command.pid)
            continue;
        job->failed = status != 0;
        job->ending = WIFEXITED(status)
                          ? g_strdup_printf("exited with status %d", WEXITSTATUS(status))
                          : g_strdup_printf("was ended by signal %d", WTERMSIG(status));
    }
    return kill(-job->command.pid, 0) == 0;
}

const char *wt_job_get_ending(WtJob *job)
{
    return !group_lives(job) || job->failed ? job->ending : NULL;
}

/* In a container, nobody else may ever collect the orphans, and the group would never empty. */
static void adopt_orphans(bool on G_GNUC_UNUSED)
{
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)on);
#endif
}

static bool end_group(WtJob *job, int signal_number, int wait_ms)
{
    kill(-job->command.pid, signal_number);
    WtDeadline deadline = wt_deadline_in(wait_ms);
    while (group_lives(job)) {
        if (wt_deadline_passed(&deadline))
            return false;
        g_usleep(LOOK_EVERY_US);
    }
    return true;
}

void wt_job_stop(WtJob *job)
{
    adopt_orphans(true);
    if (!end_group(job, SIGTERM, GRACE_MS))
        end_group(job, SIGKILL, GRACE_MS / 10);
    adopt_orphans(false);
    close(job->command.input);
    if (job->guard.pid) {
        kill(job->guard.pid, SIGKILL);
        waitpid(job->guard.pid, NULL, 0);
        close(job->guard.input);
    }
    g_free(job->ending);
    g_free(job);
}
