#include "features/app/app.h"

#include "base/interrupt.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/url.h"
#include "features/app/job.h"
#include "net/http.h"
#include "project/config.h"
#include "project/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define START_MS 60000
#define FIRST_LOOK_MS 1000
#define LOOK_EVERY_MS 25
#define LAST_LINES_BYTES 1000

/* Every command that uses the app shares `app-users.lock`. One that starts or stops it holds
 * `app-turn.lock`. The raw log may hold secrets, so it lies with those, outside the project. */
struct WtApp {
    const WtProject *project;
    WtExpandSetting expand;
    const cJSON *config;
    char *url;
    WtLock *use;
    int log;
    GMutex lock;
    WtJob *job;
};

/* NULL where the config names no address. */
static char *parse_configured(const WtProject *project, const char *path)
{
    const char *typed = wt_json_string(wt_project_get_config(project), path);
    return typed ? wt_config_parse_url(typed, NULL) : NULL;
}

static char *find_url(const WtProject *project)
{
    char *url = parse_configured(project, "app.url");
    url = url ? url : parse_configured(project, "baseUrl");
    const char *base = wt_project_get_base_url(project);
    return url ? url : g_strdup(wt_url_is_loopback(base) ? base : WT_DEFAULT_BASE_URL);
}

/* People write localhost in one place and 127.0.0.1 in another. */
static bool same_server(const char *left, const char *right)
{
    if (!wt_url_is_loopback(left) || !wt_url_is_loopback(right))
        return wt_url_same_origin(left, right);
    g_autofree char *one = wt_url_origin(left);
    g_autofree char *other = wt_url_origin(right);
    return g_str_equal(strrchr(one, ':'), strrchr(other, ':'));
}

bool wt_app_serves(const WtProject *project, const char *url)
{
    if (!wt_json_get(wt_project_get_config(project), "app.command"))
        return false;
    g_autofree char *own = find_url(project);
    g_autofree char *base = parse_configured(project, "baseUrl");
    return same_server(url, own) || (wt_url_is_loopback(base) && same_server(url, base));
}

/* The status, or 0. */
static int ask(const WtApp *app, const WtDeadline *deadline, GError **error)
{
    g_autoptr(WtHttpReply) reply =
        wt_http_send(&(WtHttpRequest){ .url = app->url, .any_certificate = true }, deadline, error);
    return reply ? reply->status : 0;
}

/* A server that is slow to reply, as while it compiles, is there all the same. */
static bool is_running(const WtApp *app)
{
    WtDeadline deadline = wt_deadline_in(FIRST_LOOK_MS);
    g_autoptr(GError) error = NULL;
    return ask(app, &deadline, &error) || wt_error_is(error, WT_ERROR_TIMEOUT);
}

static bool fail_with_log(const WtApp *app, const char *what, GError **error)
{
    g_autofree char *command = wt_mask_text(wt_json_text(app->config, "command"));
    g_autofree char *lines = wt_app_read_log(app, 0, wt_app_get_log_size(app), LAST_LINES_BYTES);
    return wt_fail(error, WT_ERROR_TOOL, "the app's command (%s) %s; %s%s", command, what,
                   *g_strchomp(lines) ? "its last lines:\n" : "it wrote nothing", lines);
}

bool wt_app_check(WtApp *app, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&app->lock);
    const char *ending = app->job ? wt_job_get_ending(app->job) : NULL;
    return !ending || fail_with_log(app, ending, error);
}

static bool await_answer(WtApp *app, GError **error)
{
    int limit = wt_json_int(app->config, "timeoutMs");
    WtDeadline deadline = wt_deadline_in(limit ? limit : START_MS);
    while (!wt_deadline_passed(&deadline)) {
        /* These three come from a proxy or a health check that is not ready. Any other status, a
         * build error's 500 too, is for the run to judge. */
        int status = ask(app, &deadline, NULL);
        if (status && (status < 502 || status > 504))
            return true;
        WtDeadline pause = wt_deadline_within(&deadline, LOOK_EVERY_MS);
        if (!wt_app_check(app, error) || !wt_interrupt_wait(&pause, error))
            return false;
    }
    g_autofree char *what = g_strdup_printf(
        "did not answer at %s within %g s (app.url and app.timeoutMs in the config)", app->url,
        deadline.limit_ms / 1000.0);
    return fail_with_log(app, what, error);
}

static GStrv make_environment(const WtApp *app, GError **error)
{
    /* Open no window, and write each line to the log as it happens. */
    g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "BROWSER", "none", TRUE);
    variables = g_environ_setenv(variables, "PYTHONUNBUFFERED", "1", FALSE);
    WT_JSON_EACH(entry, wt_json_get(app->config, "env")) {
        g_autofree char *value = app->expand(app->project, entry->valuestring, error);
        if (!value) {
            wt_json_file_blame(wt_project_get_config_file(app->project), entry, error);
            return NULL;
        }
        variables = g_environ_setenv(variables, entry->string, value, TRUE);
    }
    return g_steal_pointer(&variables);
}

static bool start(WtApp *app, const char *log_path, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(wt_json_text(app->config, "cwd"),
                                                      wt_project_get_root(app->project));
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return wt_json_file_fail(wt_project_get_config_file(app->project),
                                 wt_json_get(app->config, "cwd"), error, "there is no folder %s",
                                 folder);
    g_auto(GStrv) environment = make_environment(app, error);
    if (!environment)
        return false;
    g_unlink(log_path);
    app->log = open(log_path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (app->log < 0)
        return wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", log_path, g_strerror(errno));
    const char *command = wt_json_text(app->config, "command");
    app->job = wt_job_start(command, folder, environment, app->log, error);
    if (!app->job)
        return false;
    g_autofree char *shown = wt_mask_text(command);
    wt_progress_note("Starting the app: %s", shown);
    return await_answer(app, error);
}

static bool join(WtApp *app, GError **error)
{
    g_autofree char *turn_path = wt_project_private_path(app->project, "app-turn.lock");
    g_autofree char *users_path = wt_project_private_path(app->project, "app-users.lock");
    g_autofree char *log_path = wt_project_private_path(app->project, "app.log");
    g_autoptr(WtLock) turn = wt_lock_take(turn_path, NULL, error);
    if (!turn)
        return false;
    /* With no other user, a log is what a killed command left behind. */
    WtDeadline now = wt_deadline_in(0);
    WtLock *alone = wt_lock_take(users_path, &now, NULL);
    if (alone)
        g_unlink(log_path);
    wt_lock_free(alone);

    app->use = wt_lock_share(users_path, NULL, error);
    if (!app->use)
        return false;
    if (!is_running(app))
        return wt_interrupt_check(error) && start(app, log_path, error);
    app->log = open(log_path, O_RDONLY | O_CLOEXEC);
    return true;
}

WtApp *wt_app_open(const WtProject *project, WtExpandSetting expand, GError **error)
{
    g_autoptr(WtApp) app = g_new0(WtApp, 1);
    app->project = project;
    app->expand = expand;
    app->config = wt_json_get(wt_project_get_config(project), "app");
    app->url = find_url(project);
    app->log = -1;
    g_mutex_init(&app->lock);
    return join(app, error) ? g_steal_pointer(&app) : NULL;
}

static void stop(WtApp *app)
{
    g_autofree char *turn_path = wt_project_private_path(app->project, "app-turn.lock");
    g_autofree char *users_path = wt_project_private_path(app->project, "app-users.lock");
    g_autofree char *log_path = wt_project_private_path(app->project, "app.log");
    g_autoptr(WtLock) turn = NULL;
    g_autoptr(WtLock) alone = NULL;
    if (!wt_job_get_ending(app->job)) {
        WtDeadline now = wt_deadline_in(0);
        turn = wt_lock_take(turn_path, NULL, NULL);
        alone = wt_lock_take(users_path, &now, NULL);
        if (!alone) {
            wt_progress_note("Keeping the app up for another web-tester command");
            alone = wt_lock_take(users_path, NULL, NULL);
        }
        g_unlink(log_path);
    }
    wt_job_stop(app->job);
}

void wt_app_close(WtApp *app)
{
    wt_lock_free(app->use);
    if (app->job)
        stop(app);
    if (app->log >= 0)
        close(app->log);
    g_mutex_clear(&app->lock);
    g_free(app->url);
    g_free(app);
}

gint64 wt_app_get_log_size(const WtApp *app)
{
    struct stat status;
    return app->log >= 0 && fstat(app->log, &status) == 0 ? status.st_size : -1;
}

char *wt_app_read_log(const WtApp *app, gint64 from, gint64 to, size_t limit)
{
    gint64 begin = MAX(from, to - (gint64)limit);
    g_autofree char *bytes = g_malloc0(MAX(to - begin, 0) + 1);
    gssize size = to > begin ? pread(app->log, bytes, to - begin, begin) : 0;
    /* A line that lost its start could hold the end of a secret, which no mask would find. */
    const char *line_end = begin > from ? memchr(bytes, '\n', MAX(size, 0)) : NULL;
    gssize skip = line_end ? line_end + 1 - bytes : begin > from ? size : 0;
    g_autofree char *valid = g_utf8_make_valid(bytes + MAX(skip, 0), MAX(size - skip, 0));
    g_autofree char *plain = wt_text_printable(valid);
    return wt_mask_text(plain);
}
