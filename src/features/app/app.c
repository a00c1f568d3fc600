#include "features/app/app.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/url.h"
#include "features/app/by_hand.h"
#include "features/app/keep.h"
#include "keeper/client.h"
#include "net/http.h"
#include "net/port.h"
#include "project/config.h"
#include "project/lock.h"
#include "run/run.h"
#include "server/probe.h"
#include "server/reload.h"

#include <glib/gstdio.h>

#define KEEPER_NAME "app"
#define LOG_NAME "app.log"
#define START_MS 60000
#define ANSWER_MS 30000
#define RELOADER_MS 4000
#define AFTER_CRASH_MS 1500
#define LOOK_EVERY_MS 25
#define LAST_LINES_BYTES 1000
#define TRACE_BYTES 16384
/* How nodemon, node --watch and Django end their log when they wait for the next edit. */
#define GAVE_UP                                                                                    \
    "(app crashed - waiting.*|Failed running '.*|django-main-thread:\\nTraceback.*\\n( "           \
    ".*\\n)+\\w.*)\\s*$"
/* tsx adds nothing to Node's own last line. Another reloader may start a new process after it. */
#define NODE_CRASHED "\\nNode\\.js v[\\d.]+\\s*$"

/* The raw log may hold secrets, so it lies in the private folder, outside the project. */
struct WtApp {
    const WtProject *project;
    const cJSON *config;
    char *url, *folder, *place, *log_path;
    WtAppLog *log;
    cJSON *state;
    bool is_new;
    gint64 restart_mark; /* the log's size when this command restarted the server */
    char *earlier_ending;
    GMutex lock; /* of what follows */
    WtKeeperClient *keeper;
    char *ending;
};

/* A request would cost a page's rendering, and count as code that ran. */
bool wt_app_listens(const WtApp *app)
{
    return wt_port_is_open(app->url);
}

/* The status, or 0. */
static int request_status(const WtApp *app, const WtDeadline *deadline, GError **error)
{
    g_autoptr(WtHttpReply) reply =
        wt_http_send(&(WtHttpRequest){ .url = app->url, .any_certificate = true }, deadline, error);
    return reply ? reply->status : 0;
}

/* A server that is slow to reply, as while it compiles, is there all the same. */
static bool is_running(const WtApp *app)
{
    WtDeadline deadline = wt_deadline_in(1000);
    g_autoptr(GError) error = NULL;
    return request_status(app, &deadline, &error) || wt_error_is(error, WT_ERROR_TIMEOUT);
}

bool wt_app_is_stuck(const WtApp *app)
{
    if (!wt_probe_has_crashed(wt_app_get_probe_folder(app)))
        return false;
    /* An edit may just have mended it, so its reloader gets time to start another process. */
    WtDeadline deadline = wt_deadline_in(RELOADER_MS);
    g_autoptr(GError) error = NULL;
    return !request_status(app, &deadline, &error) && wt_error_is(error, WT_ERROR_TIMEOUT) &&
           wt_probe_has_crashed(wt_app_get_probe_folder(app));
}

static char *describe_with_log(const WtApp *app, const char *what)
{
    g_autofree char *command = wt_mask_text(wt_json_text(app->config, "command"));
    g_autofree char *lines = wt_app_log_read_end(app->log, LAST_LINES_BYTES);
    return g_strdup_printf("the app's command (%s) %s%s%s", command, what,
                           *g_strchomp(lines) ? "; its last lines:\n" : "", lines);
}

void wt_app_note_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line && (**line || line[1]); line++)
        wt_progress_note("%s", *line);
}

static bool fail_with_log(const WtApp *app, const char *what, GError **error)
{
    g_autofree char *message = describe_with_log(app, what);
    return wt_fail(error, WT_ERROR_TOOL, "%s", message);
}

/* Takes over request, and returns the server's state. */
static cJSON *ask(WtApp *app, cJSON *request, GError **error)
{
    g_autoptr(cJSON) sent = request;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&app->lock);
    g_autoptr(GError) failure = NULL;
    WtDeadline deadline = wt_deadline_in(ANSWER_MS);
    cJSON *state = app->ending ? NULL : wt_keeper_ask(app->keeper, sent, &deadline, &failure);
    if (wt_error_is(failure, WT_ERROR_STALE))
        app->ending = wt_keeper_await_ending(app->keeper);
    if (app->ending)
        fail_with_log(app, app->ending, error);
    else if (failure && wt_error_is(failure, WT_ERROR_TIMEOUT))
        wt_fail(error, WT_ERROR_TOOL, "%s", failure->message);
    else if (failure)
        wt_fail_with(error, &failure);
    return state;
}

/* What a server must be restarted for. Secrets are still placeholders here. */
static cJSON *list_settings(const WtApp *app)
{
    cJSON *settings = app->config ? cJSON_Duplicate(app->config, true) : cJSON_CreateObject();
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "timeoutMs");
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "log");
    return settings;
}

static bool update(WtApp *app, cJSON *request, GError **error)
{
    cJSON *state = ask(app, request, error);
    if (!state)
        return false;
    g_autoptr(cJSON) then = cJSON_DetachItemFromObjectCaseSensitive(state, "settings");
    g_autoptr(cJSON) now = list_settings(app);
    wt_json_set(state, "{keeperPid:%d,outdated:%b}", wt_keeper_client_get_pid(app->keeper),
                !cJSON_Compare(then, now, true));
    cJSON_Delete(app->state);
    app->state = state;
    return true;
}

bool wt_app_check(WtApp *app, GError **error)
{
    g_autoptr(cJSON) state = app->keeper ? ask(app, wt_json_new("{}"), error) : NULL;
    return state || !app->keeper;
}

static int get_start_limit(const WtApp *app)
{
    int limit = wt_json_int(app->config, "timeoutMs");
    return limit ? limit : START_MS;
}

static bool log_ends_with(const WtApp *app, const char *pattern)
{
    g_autofree char *lines =
        wt_app_log_read(app->log, app->restart_mark, wt_app_log_get_size(app->log), TRACE_BYTES);
    return g_regex_match_simple(pattern, lines, 0, 0);
}

static bool has_given_up(const WtApp *app)
{
    return log_ends_with(app, GAVE_UP) ||
           (log_ends_with(app, NODE_CRASHED) &&
            wt_now_ms() - wt_file_get_time(app->log_path) > AFTER_CRASH_MS);
}

static bool await_answer(WtApp *app, GError **error)
{
    WtDeadline deadline = wt_deadline_in(get_start_limit(app));
    while (!wt_deadline_passed(&deadline)) {
        /* These three come from a proxy or a health check that is not ready. Any other status, a
         * build error's 500 too, is for the run to judge. */
        int status = request_status(app, &deadline, NULL);
        if (status && (status < 502 || status > 504))
            return update(app, wt_json_new("{ready:true}"), error);
        WtDeadline pause = wt_deadline_within(&deadline, LOOK_EVERY_MS);
        if (!wt_app_check(app, error) || !wt_interrupt_wait(&pause, error))
            return false;
        /* Where an edit has broken a warm server, the run names the line. */
        if (has_given_up(app))
            return wt_json_true(app->state, "stays") ||
                   fail_with_log(app, "could not start the server", error);
    }
    g_autofree char *what = g_strdup_printf(
        "did not answer at %s within %g s (app.url and app.timeoutMs in the config)", app->url,
        deadline.limit_ms / 1000.0);
    return fail_with_log(app, what, error);
}

GStrv wt_app_make_environment(const WtProject *project, GError **error)
{
    /* Open no window, and write each line to the log as it happens. */
    g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "BROWSER", "none", TRUE);
    variables = g_environ_setenv(variables, "PYTHONUNBUFFERED", "1", FALSE);
    WT_JSON_EACH(entry, wt_json_get(wt_project_get_config(project), "app.env")) {
        g_autofree char *value = wt_variables_expand_settings(project, entry->valuestring, error);
        if (!value) {
            wt_json_file_blame(wt_project_get_config_file(project), entry, error);
            return NULL;
        }
        variables = g_environ_setenv(variables, entry->string, value, TRUE);
    }
    return g_steal_pointer(&variables);
}

static void open_log(WtApp *app, const char *path)
{
    g_clear_pointer(&app->log, wt_app_log_free);
    app->log = path ? wt_app_log_new(path) : NULL;
}

static void open_configured_log(WtApp *app)
{
    const char *name = wt_json_string(app->config, "log");
    g_autofree char *path =
        name ? g_canonicalize_filename(name, wt_project_get_root(app->project)) : NULL;
    open_log(app, path);
}

static bool start(WtApp *app, GError **error)
{
    if (!g_file_test(app->folder, G_FILE_TEST_IS_DIR))
        return wt_json_file_fail(wt_project_get_config_file(app->project),
                                 wt_json_get(app->config, "cwd"), error, "there is no folder %s",
                                 app->folder);
    g_auto(GStrv) environment = wt_app_make_environment(app->project, error);
    g_auto(WtKeeperFound) found = { 0 };
    if (!environment || !wt_keeper_find(app->place, WT_APP_KEEPER_COMMAND, &found, error) ||
        !wt_file_write_private(app->log_path, "", 0, error))
        return false;
    app->keeper = g_steal_pointer(&found.client);
    app->is_new = true;
    if (!cJSON_IsFalse(wt_json_get(app->config, "probe")) &&
        !wt_probe_environment(wt_keeper_client_get_folder(app->keeper),
                              wt_project_get_root(app->project), &environment, error))
        return false;
    open_log(app, app->log_path);
    const char *command = wt_json_text(app->config, "command");
    g_autofree char *shown = wt_mask_text(command);
    wt_progress_note("Starting the app: %s", shown);
    cJSON *variables =
        cJSON_CreateStringArray((const char *const *)environment, (int)g_strv_length(environment));
    return update(app,
                  wt_json_new("{start:{command:%s,folder:%s,environment:%J,log:%s,settings:%J}}",
                              command, app->folder, variables, app->log_path, list_settings(app)),
                  error);
}

static bool join(WtApp *app, GError **error)
{
    g_auto(WtKeeperFound) found = { 0 };
    if (!wt_keeper_find(app->place, NULL, &found, error))
        return false;
    open_log(app, app->log_path);
    app->keeper = g_steal_pointer(&found.client);
    g_autofree char *ending = found.ending ? describe_with_log(app, found.ending) : NULL;
    app->earlier_ending = ending ? g_strconcat("Since the last command, ", ending, NULL) : NULL;
    if (!app->keeper && !wt_app_log_get_size(app->log))
        open_configured_log(app);
    return !app->keeper || update(app, wt_json_new("{}"), error);
}

static WtApp *app_new(const WtProject *project)
{
    WtApp *app = g_new0(WtApp, 1);
    app->project = project;
    app->config = wt_json_get(wt_project_get_config(project), "app");
    app->url = wt_app_find_url(project);
    app->folder =
        g_canonicalize_filename(wt_json_text(app->config, "cwd"), wt_project_get_root(project));
    app->place = wt_project_private_path(project, KEEPER_NAME);
    app->log_path = wt_project_private_path(project, LOG_NAME);
    g_mutex_init(&app->lock);
    /* This makes the server's secrets known, so that they are masked in its log. */
    WT_JSON_EACH(entry, wt_json_get(app->config, "env"))
        g_free(wt_variables_expand_settings(project, entry->valuestring, NULL));
    return app;
}

WtApp *wt_app_find(const WtProject *project, GError **error)
{
    g_autoptr(WtApp) app = app_new(project);
    return join(app, error) ? g_steal_pointer(&app) : NULL;
}

/* Whether a server that web-tester did not start answers, now or once it has come up. */
static bool await_other_server(const WtApp *app)
{
    const char *command = wt_json_text(app->config, "command");
    WtDeadline deadline = wt_deadline_in(get_start_limit(app));
    for (bool told = false; !is_running(app); told = true) {
        WtDeadline pause = wt_deadline_in(4 * LOOK_EVERY_MS);
        if (wt_deadline_passed(&deadline) ||
            !wt_app_is_starting_by_hand(command, app->folder, deadline.limit_ms))
            return false;
        if (!told)
            wt_progress_note("Waiting for the server that is starting at %s", app->url);
        if (!wt_interrupt_wait(&pause, NULL))
            return false;
    }
    return true;
}

/* One command at a time decides whether to start the server. */
static bool join_or_start(WtApp *app, GError **error)
{
    g_autofree char *path = wt_project_private_path(app->project, "app-start.lock");
    WtDeadline deadline = wt_deadline_in(get_start_limit(app) + START_MS);
    g_autoptr(WtLock) turn = wt_lock_take(path, &deadline, error);
    if (!turn || !join(app, error))
        return false;
    if (app->earlier_ending)
        wt_app_note_lines(app->earlier_ending);
    if (app->keeper)
        return true;
    open_configured_log(app);
    g_unlink(app->log_path);
    return await_other_server(app) || (wt_interrupt_check(error) && start(app, error));
}

static bool restart_if_outdated(WtApp *app, GError **error)
{
    /* A reloader may miss what mends a crash, such as a replaced file or a new package. */
    bool crashed = wt_json_true(app->state, "stays") && has_given_up(app) && !wt_app_listens(app);
    if (!crashed && (!wt_json_true(app->state, "ready") ||
                     !wt_server_needs_restart(wt_app_get_probe_folder(app), app->url)))
        return true;
    wt_progress_note("Restarting the app, which %s",
                     crashed ? "had crashed" : "did not load your edit by itself");
    app->restart_mark = wt_app_log_get_size(app->log);
    return update(app, wt_json_new("{restart:%d}", wt_json_int(app->state, "pid")), error);
}

/* A reloader may be at work on an edit that git no longer shows, such as one that was undone. */
static bool await_port(WtApp *app, GError **error)
{
    WtDeadline deadline = wt_deadline_in(2 * RELOADER_MS);
    while (!wt_app_listens(app) && !has_given_up(app) && !wt_deadline_passed(&deadline)) {
        WtDeadline pause = wt_deadline_in(LOOK_EVERY_MS);
        if (!wt_app_check(app, error) || !wt_interrupt_wait(&pause, error))
            return false;
    }
    return true;
}

WtApp *wt_app_open(const WtProject *project, GError **error)
{
    g_autoptr(WtApp) app = app_new(project);
    if (!wt_json_get(app->config, "command"))
        open_configured_log(app);
    else if (!join_or_start(app, error))
        return NULL;
    if (!restart_if_outdated(app, error))
        return NULL;
    bool has_answered = wt_json_true(app->state, "ready");
    if (app->keeper && !(has_answered ? await_port(app, error) : await_answer(app, error)))
        return NULL;
    return g_steal_pointer(&app);
}

bool wt_app_stay(WtApp *app, GError **error)
{
    return update(app, wt_json_new("{stay:true}"), error);
}

bool wt_app_stop(const WtProject *project, bool *stopped, GError **error)
{
    g_autofree char *place = wt_project_private_path(project, KEEPER_NAME);
    g_autofree char *log_path = wt_project_private_path(project, LOG_NAME);
    g_auto(WtKeeperFound) found = { 0 };
    if (!wt_keeper_find(place, NULL, &found, error))
        return false;
    if (found.ending)
        wt_progress_note("Since the last command, the app %s", found.ending);
    *stopped = found.client != NULL;
    if (!found.client)
        g_unlink(log_path);
    return !found.client || wt_keeper_stop(found.client, error);
}

void wt_app_close(WtApp *app)
{
    g_clear_pointer(&app->keeper, wt_keeper_client_close);
    g_clear_pointer(&app->log, wt_app_log_free);
    g_mutex_clear(&app->lock);
    cJSON_Delete(app->state);
    g_free(app->ending);
    g_free(app->earlier_ending);
    g_free(app->log_path);
    g_free(app->place);
    g_free(app->folder);
    g_free(app->url);
    g_free(app);
}

const char *wt_app_get_url(const WtApp *app)
{
    return app->url;
}

const char *wt_app_get_folder(const WtApp *app)
{
    return app->folder;
}

const cJSON *wt_app_get_state(const WtApp *app)
{
    return app->state;
}

bool wt_app_is_new(const WtApp *app)
{
    return app->is_new;
}

const char *wt_app_get_ending(const WtApp *app)
{
    return app->earlier_ending;
}

const char *wt_app_get_probe_folder(const WtApp *app)
{
    const char *folder = app->keeper ? wt_keeper_client_get_folder(app->keeper) : NULL;
    return wt_probe_is_installed(folder) ? folder : NULL;
}

WtAppLog *wt_app_get_log(const WtApp *app)
{
    return app->log;
}
