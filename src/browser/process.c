#include "browser/process.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define PROFILE_PREFIX "web-tester-profile-"
#define LOG_NAME "browser.log"
#define CRASH_MS 1000
#define ROOMY_SHM ((guint64)1 << 30)
/* The full browser makes a socket below its TMPDIR, and a socket's path is short. */
#define SHORT_PATH 58

struct WtBrowserProcess {
    WtProcess *child;
    char *program;
    char *profile;
    int profile_lock;
};

static const char *const switches[] = {
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-crash-reporter",
    "--disable-client-side-phishing-detection",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--metrics-recording-only",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    /* Cached code has no counters, so a script's third load would report no line as run. */
    "--v8-cache-options=none",
    /* Pages that run side by side must all behave as the one in front. */
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-back-forward-cache",
    "--disable-smooth-scrolling",
    /* Input would otherwise be dropped until a new document has painted. */
    "--allow-pre-commit-input",
    "--force-color-profile=srgb",
    /* The first makes a picture cheap and sure to be fresh; the second saves starting a process. */
    "--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2",
    /* With RasterInducingScroll, a picture can show a pane as it was before it scrolled. */
    ("--disable-features=PaintHolding,Translate,MediaRouter,DialMediaRouteProvider,"
     "OptimizationHints,HttpsUpgrades,AutofillServerCommunication,Prerender2,RenderDocument,"
     "RasterInducingScroll"),
    NULL,
};

static const char *const headless_switches[] = {
    "--headless",
    "--incognito", /* so that it writes next to nothing into the profile */
    "--hide-scrollbars",
    "--enable-unsafe-swiftshader",
    /* A headless browser reports no mouse, which turns off hover styles. */
    ("--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,"
     "availablePointerTypes=4"),
    NULL,
};

static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* A killed command leaves its profile. The pid covers the moment before a new one is locked, and
 * the lock covers an owner in another container. */
static void remove_stale_profiles(void)
{
    g_autoptr(GDir) folder = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        const char *owner = wt_text_after(name, PROFILE_PREFIX);
        if (!owner || kill((pid_t)strtol(owner, NULL, 10), 0) == 0)
            continue;
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
        int lock = lock_folder(path);
        struct stat status;
        if (lock >= 0 && fstat(lock, &status) == 0 && status.st_uid == geteuid())
            wt_file_remove_tree(path);
        if (lock >= 0)
            close(lock);
    }
}

static GStrv list_arguments(const WtBrowserProcess *process, const WtBrowserOptions *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *profile = g_strconcat("--user-data-dir=", process->profile, NULL);
    g_strv_builder_add_many(words, process->program, profile, NULL);
    g_strv_builder_addv(words, (const char **)switches);
    if (!options->headed)
        g_strv_builder_addv(words, (const char **)headless_switches);
    if (options->no_sandbox || geteuid() == 0)
        g_strv_builder_add(words, "--no-sandbox");
    /* A container's 64 MB would crash a tab. */
    struct statvfs shm;
    if (statvfs("/dev/shm", &shm) != 0 || (guint64)shm.f_bavail * shm.f_frsize < ROOMY_SHM)
        g_strv_builder_add(words, "--disable-dev-shm-usage");
    return g_strv_builder_end(words);
}

/* GLib's message ends with the system's own, in brackets. */
static bool fail_to_start(const WtBrowserProcess *process, const GError *cause, GError **error)
{
    const char *bracket = strrchr(cause->message, '(');
    const char *reason = bracket ? bracket + 1 : cause->message;
    return wt_fail(error, WT_ERROR_TOOL, "cannot start %s: %.*s", process->program,
                   (int)strcspn(reason, ")"), reason);
}

static bool start(WtBrowserProcess *process, const WtBrowserOptions *options, int its_input,
                  int its_output, GError **error)
{
    g_auto(GStrv) arguments = list_arguments(process, options);
    g_auto(GStrv) environment = g_get_environ();
    if (strlen(process->profile) <= SHORT_PATH)
        environment = g_environ_setenv(environment, "TMPDIR", process->profile, TRUE);
    g_autofree char *log_path = g_build_filename(process->profile, LOG_NAME, NULL);
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0)
        return wt_fail(error, WT_ERROR_TOOL, "cannot start %s: %s", process->program,
                       g_strerror(errno));

    /* In a group of its own it outlives a Ctrl-C, for the last picture. */
    WtProgram program = { .words = (const char *const *)arguments,
                          .environment = environment,
                          .group = WT_GROUP_OWN };
    const int fds[] = { -1, log, log, its_input, its_output };
    g_autoptr(GError) cause = NULL;
    process->child = wt_process_start(&program, fds, G_N_ELEMENTS(fds), &cause);
    close(log);
    return process->child || fail_to_start(process, cause, error);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtBrowserProcess, wt_browser_process_free)

WtBrowserProcess *wt_browser_process_new(const char *program, const WtBrowserOptions *options,
                                         int *read_fd, int *write_fd, GError **error)
{
    g_autoptr(WtBrowserProcess) process = g_new0(WtBrowserProcess, 1);
    process->program = g_strdup(program);
    g_autofree char *name = g_strdup_printf(PROFILE_PREFIX "%d-XXXXXX", (int)getpid());
    process->profile = g_dir_make_tmp(name, error);
    if (!process->profile)
        return NULL;
    process->profile_lock = lock_folder(process->profile);

    int to[2], from[2];
    if (!g_unix_open_pipe(to, FD_CLOEXEC, error) || !g_unix_open_pipe(from, FD_CLOEXEC, error))
        return NULL;
    bool started = start(process, options, to[0], from[1], error);
    close(to[0]);
    close(from[1]);
    if (!started) {
        close(to[1]);
        close(from[0]);
        return NULL;
    }
    *write_fd = to[1];
    *read_fd = from[0];
    remove_stale_profiles();
    return g_steal_pointer(&process);
}

void wt_browser_process_free(WtBrowserProcess *process)
{
    if (process->child) {
        wt_process_kill(process->child);
        wt_process_free(process->child);
    }
    if (process->profile) {
        /* A write that was under way can add a file behind the first pass. */
        if (!wt_file_remove_tree(process->profile))
            wt_file_remove_tree(process->profile);
        close(process->profile_lock);
    }
    g_free(process->profile);
    g_free(process->program);
    g_free(process);
}

bool wt_browser_process_has_crashed(const WtBrowserProcess *process)
{
    /* The pipe closes a moment before the end. One that takes longer is shutting down in order. */
    int status;
    return wt_process_await_end(process->child, CRASH_MS, &status) && status != 0;
}

char *wt_browser_process_explain_end(const WtBrowserProcess *process)
{
    g_autofree char *path = g_build_filename(process->profile, LOG_NAME, NULL);
    g_autofree char *log = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL))
        log = g_strdup("");
    if (g_regex_match_simple("No usable sandbox|SUID sandbox|Failed to move to new namespace", log,
                             0, 0))
        return g_strdup(
            "this system does not let the browser use its sandbox: a container, or AppArmor on "
            "Ubuntu, forbids user namespaces. Allow them or install chromium-sandbox; to run pages "
            "that you trust without it, set WEB_TESTER_NO_SANDBOX=1");
    if (strstr(log, "Missing X server"))
        return g_strdup("a window (--headed, or record) needs a display; there is none, and "
                        "xvfb-run gives one");
    const char *fatal = g_strrstr(g_strchomp(log), "FATAL");
    const char *last = fatal ? fatal : strrchr(log, '\n');
    g_autofree char *shown = wt_text_line(last ? last : log, 200);
    return g_strdup_printf("the browser (%s) ended unexpectedly%s%s", process->program,
                           *shown ? "; its last words: " : "", shown);
}

const char *wt_browser_process_get_profile(const WtBrowserProcess *process, int *group)
{
    *group = wt_process_get_group(process->child);
    return process->profile;
}
