#include "base/process.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

/* Nothing signals that a process group has emptied, so the timed waits look this often. */
#define LOOK_EVERY_US 5000

struct WtProcess {
    GSubprocess *child;
    pid_t group; /* 0 if it is in ours */
};

/* GSubprocess forgets the id of a child as soon as it ends, while its group may live on. So the
 * child writes the id here, in memory that it shares with us until it runs the program. */
typedef struct {
    WtProcessGroup kind;
    pid_t id;
} NewGroup;

static void lead_group(void *data)
{
    NewGroup *group = data;
    if (group->kind == WT_GROUP_SESSION)
        setsid();
    else
        setpgid(0, 0);
    group->id = getpid();
    /* A library of ours may ignore this signal, and the program would inherit that. */
    signal(SIGPIPE, SIG_DFL);
}

static GSubprocessLauncher *new_launcher(const int *fds, int fd_count)
{
    GSubprocessFlags flags = G_SUBPROCESS_FLAGS_NONE;
    if (fd_count <= STDOUT_FILENO || fds[STDOUT_FILENO] < 0)
        flags |= G_SUBPROCESS_FLAGS_STDOUT_SILENCE;
    if (fd_count <= STDERR_FILENO || fds[STDERR_FILENO] < 0)
        flags |= G_SUBPROCESS_FLAGS_STDERR_SILENCE;
    GSubprocessLauncher *launcher = g_subprocess_launcher_new(flags);
    for (int target = 0; target < fd_count; target++) {
        /* The copy lies above every target, so that placing one cannot overwrite another. */
        int copy = fcntl(fds[target], F_DUPFD_CLOEXEC, MAX(fd_count, STDERR_FILENO + 1));
        if (copy < 0)
            continue;
        if (target == STDIN_FILENO)
            g_subprocess_launcher_take_stdin_fd(launcher, copy);
        else if (target == STDOUT_FILENO)
            g_subprocess_launcher_take_stdout_fd(launcher, copy);
        else if (target == STDERR_FILENO)
            g_subprocess_launcher_take_stderr_fd(launcher, copy);
        else
            g_subprocess_launcher_take_fd(launcher, copy, target);
    }
    return launcher;
}

WtProcess *wt_process_start(const WtProgram *program, const int *fds, int fd_count, GError **error)
{
    NewGroup *group =
        mmap(NULL, sizeof *group, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (group == MAP_FAILED) {
        wt_fail(error, WT_ERROR_TOOL, "cannot start %s: %s", program->words[0], g_strerror(errno));
        return NULL;
    }
    group->kind = program->group;
    g_autoptr(GSubprocessLauncher) launcher = new_launcher(fds, fd_count);
    if (program->group != WT_GROUP_OURS)
        g_subprocess_launcher_set_child_setup(launcher, lead_group, group, NULL);
    if (program->folder)
        g_subprocess_launcher_set_cwd(launcher, program->folder);
    if (program->environment)
        g_subprocess_launcher_set_environ(launcher, program->environment);
    WtProcess process = { .child = g_subprocess_launcher_spawnv(launcher, program->words, error) };
    process.group = group->id;
    munmap(group, sizeof *group);
    return process.child ? g_memdup2(&process, sizeof process) : NULL;
}

void wt_process_free(WtProcess *process)
{
    g_object_unref(process->child);
    g_free(process);
}

static void send_signal(const WtProcess *process, int number)
{
    if (process->group)
        kill(-process->group, number);
    else
        g_subprocess_send_signal(process->child, number);
}

void wt_process_kill(WtProcess *process)
{
    send_signal(process, SIGKILL);
    g_subprocess_wait(process->child, NULL, NULL);
}

bool wt_process_run_attached(const WtProgram *program, GError **error)
{
    const int fds[] = { STDIN_FILENO, STDERR_FILENO, STDERR_FILENO };
    g_autoptr(WtProcess) process = wt_process_start(program, fds, G_N_ELEMENTS(fds), error);
    return process && g_subprocess_wait_check(process->child, NULL, error);
}

bool wt_process_replace(const char *const *words, GError **error)
{
    execv(words[0], (char *const *)words);
    return wt_fail(error, WT_ERROR_TOOL, "cannot run %s: %s", words[0], g_strerror(errno));
}

char *wt_process_find_self(void)
{
#ifdef __APPLE__
    char path[PATH_MAX] = "";
    _NSGetExecutablePath(path, &(uint32_t){ sizeof path });
    return g_canonicalize_filename(path, NULL);
#else
    /* The real path names the process better, but an upgrade may have replaced that file. */
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
    return g_strdup(path && g_file_test(path, G_FILE_TEST_EXISTS) ? path : "/proc/self/exe");
#endif
}

void wt_process_wait(WtProcess *process)
{
    g_subprocess_wait(process->child, NULL, NULL);
}

int wt_process_get_group(const WtProcess *process)
{
    return process->group;
}

bool wt_process_has_ended(WtProcess *process, int *wait_status)
{
    /* GLib collects the child on a thread of its own, which may lag. The kernel knows at once. */
    siginfo_t ended = { 0 };
    if (g_subprocess_get_identifier(process->child) &&
        waitid(P_PID, process->group, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid)
        return false;
    g_subprocess_wait(process->child, NULL, NULL);
    *wait_status = g_subprocess_get_status(process->child);
    return true;
}

bool wt_process_await_end(WtProcess *process, int limit_ms, int *wait_status)
{
    WtDeadline deadline = wt_deadline_in(limit_ms);
    while (!wt_process_has_ended(process, wait_status)) {
        if (wt_deadline_passed(&deadline))
            return false;
        g_usleep(LOOK_EVERY_US);
    }
    return true;
}

bool wt_process_group_lives(WtProcess *process)
{
    int status;
    if (!wt_process_has_ended(process, &status))
        return true;
    /* Orphans that we adopted count as members until we collect them. */
    while (waitpid(-process->group, NULL, WNOHANG) > 0)
        continue;
    return kill(-process->group, 0) == 0;
}

/* In a container, nobody else may ever collect the orphans, and the group would never empty. */
static void adopt_orphans(bool on G_GNUC_UNUSED)
{
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)on);
#endif
}

static bool end_group(WtProcess *process, int signal_number, int wait_ms)
{
    send_signal(process, signal_number);
    WtDeadline deadline = wt_deadline_in(wait_ms);
    while (wt_process_group_lives(process)) {
        if (wt_deadline_passed(&deadline))
            return false;
        g_usleep(LOOK_EVERY_US);
    }
    return true;
}

void wt_process_stop_group(WtProcess *process, int grace_ms)
{
    adopt_orphans(true);
    if (!end_group(process, SIGTERM, grace_ms))
        end_group(process, SIGKILL, grace_ms / 10);
    adopt_orphans(false);
}

/* Capturing runs a main context of its own, which wakes for each pipe, the exit, the deadline and
 * Ctrl-C. */

typedef struct {
    int fd;           /* our end; -1 once it is closed */
    GString *text;    /* what is left to write, or what was read */
    GError **failure; /* where a failed write is reported */
} Pipe;

typedef struct {
    const WtCaptureOptions *options;
    WtCapture *capture;
    WtProcess *process;
    GMainContext *context;
    Pipe pipes[3]; /* by the child's descriptor */
    bool exited;
} Exchange;

static gboolean close_pipe(Pipe *pipe)
{
    if (pipe->fd >= 0)
        close(pipe->fd);
    pipe->fd = -1;
    return G_SOURCE_REMOVE;
}

static gboolean on_readable(int fd, GIOCondition condition G_GNUC_UNUSED, void *data)
{
    Pipe *pipe = data;
    char bytes[65536];
    ssize_t size = read(fd, bytes, sizeof bytes);
    if (size <= 0)
        return close_pipe(pipe);
    g_string_append_len(pipe->text, bytes, size);
    return G_SOURCE_CONTINUE;
}

static gboolean on_writable(int fd, GIOCondition condition G_GNUC_UNUSED, void *data)
{
    Pipe *pipe = data;
    ssize_t size = write(fd, pipe->text->str, pipe->text->len);
    if (size < 0 && errno != EAGAIN) {
        wt_fail(pipe->failure, WT_ERROR_TOOL, "Error writing to file descriptor: %s",
                g_strerror(errno));
        return close_pipe(pipe);
    }
    g_string_erase(pipe->text, 0, MAX(size, 0));
    return pipe->text->len ? G_SOURCE_CONTINUE : close_pipe(pipe);
}

static void on_exited(GObject *child G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED, void *data)
{
    ((Exchange *)data)->exited = true;
}

static gboolean on_deadline(void *unused G_GNUC_UNUSED)
{
    return G_SOURCE_REMOVE;
}

/* This runs on another thread. */
static void on_interrupt(void *data)
{
    const Exchange *exchange = data;
    if (exchange->options->on_interrupt == WT_ON_INTERRUPT_TERMINATE)
        send_signal(exchange->process, SIGTERM);
    g_main_context_wakeup(exchange->context);
}

static void attach(GMainContext *context, GSource *source, GSourceFunc callback, void *data)
{
    g_source_set_callback(source, callback, data, NULL);
    g_source_attach(source, context);
    g_source_unref(source);
}

static bool open_pipe(Exchange *exchange, int stream, int *its_end, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    bool we_write = stream == STDIN_FILENO;
    Pipe *pipe = &exchange->pipes[stream];
    pipe->fd = ends[we_write];
    *its_end = ends[!we_write];
    attach(exchange->context, g_unix_fd_source_new(pipe->fd, we_write ? G_IO_OUT : G_IO_IN),
           G_SOURCE_FUNC(we_write ? on_writable : on_readable), pipe);
    return !we_write || g_unix_set_fd_nonblocking(pipe->fd, TRUE, error);
}

static bool start_with_pipes(Exchange *exchange, const WtProgram *program, GError **error)
{
    int fds[] = { -1, -1, -1 };
    bool opened = true;
    for (int stream = exchange->options->input ? 0 : 1; opened && stream < 3; stream++)
        opened = open_pipe(exchange, stream, &fds[stream], error);
    exchange->process = opened ? wt_process_start(program, fds, 3, error) : NULL;
    for (int stream = 0; stream < 3; stream++)
        if (fds[stream] >= 0)
            close(fds[stream]);
    return exchange->process != NULL;
}

static bool is_complete(const Exchange *exchange)
{
    if (!exchange->exited)
        return false;
    if (exchange->options->stop_at_exit)
        return !g_main_context_pending(exchange->context);
    return exchange->pipes[STDOUT_FILENO].fd < 0 && exchange->pipes[STDERR_FILENO].fd < 0;
}

/* False if the program has to be killed: with an error, or else for its output's size. */
static bool await_end(Exchange *exchange, GError **error)
{
    const WtCaptureOptions *options = exchange->options;
    WtCapture *capture = exchange->capture;
    while (!is_complete(exchange)) {
        if (options->deadline && wt_deadline_passed(options->deadline))
            return wt_fail(error, WT_ERROR_TIMEOUT, "no answer within %d ms",
                           options->deadline->limit_ms);
        if (options->on_interrupt == WT_ON_INTERRUPT_KILL && !wt_interrupt_check(error))
            return false;
        g_main_context_iteration(exchange->context, TRUE);
        capture->over_limit =
            options->output_limit && capture->out->len + capture->err->len > options->output_limit;
        if (capture->over_limit)
            return false;
    }
    return true;
}

static bool follow(Exchange *exchange, GError **error)
{
    const WtCaptureOptions *options = exchange->options;
    GSubprocess *child = exchange->process->child;
    g_main_context_push_thread_default(exchange->context);
    g_subprocess_wait_async(child, NULL, on_exited, exchange);
    g_main_context_pop_thread_default(exchange->context);
    /* The time left is rounded down, and the timer must not fire before the deadline. */
    if (options->deadline)
        attach(exchange->context, g_timeout_source_new(wt_deadline_left_ms(options->deadline) + 2),
               on_deadline, NULL);

    wt_interrupt_watch(on_interrupt, exchange);
    bool ended = await_end(exchange, error);
    wt_interrupt_unwatch(exchange);
    if (!ended)
        send_signal(exchange->process, SIGKILL);
    while (!exchange->exited)
        g_main_context_iteration(exchange->context, TRUE);

    exchange->capture->status = g_subprocess_get_if_exited(child)
                                    ? g_subprocess_get_exit_status(child)
                                    : 128 + g_subprocess_get_term_sig(child);
    if (!ended)
        return exchange->capture->over_limit;
    return options->on_interrupt == WT_ON_INTERRUPT_FINISH || wt_interrupt_check(error);
}

WtCapture *wt_process_capture(const WtProgram *program, const WtCaptureOptions *options,
                              GError **error)
{
    static const WtCaptureOptions defaults = { 0 };
    options = options ? options : &defaults;
    if (options->on_interrupt != WT_ON_INTERRUPT_FINISH && !wt_interrupt_check(error))
        return NULL;
    g_autoptr(WtCapture) capture = g_new0(WtCapture, 1);
    capture->out = g_string_new(NULL);
    capture->err = g_string_new(NULL);
    g_autoptr(GString) input = g_string_new(options->input);
    g_autoptr(GMainContext) context = g_main_context_new();
    Exchange exchange = {
        .options = options,
        .capture = capture,
        .context = context,
        .pipes = { { -1, input, &capture->input_error },
                   { -1, capture->out, NULL },
                   { -1, capture->err, NULL } },
    };
    bool captured = start_with_pipes(&exchange, program, error) && follow(&exchange, error);
    for (int stream = 0; stream < 3; stream++)
        close_pipe(&exchange.pipes[stream]);
    g_clear_pointer(&exchange.process, wt_process_free);
    return captured ? g_steal_pointer(&capture) : NULL;
}

void wt_capture_free(WtCapture *capture)
{
    g_string_free(capture->out, TRUE);
    g_string_free(capture->err, TRUE);
    g_clear_error(&capture->input_error);
    g_free(capture);
}
