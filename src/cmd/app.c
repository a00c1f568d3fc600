#include "cmd/command.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "base/self.h"
#include "features/app/app.h"
#include "features/app/keep.h"

#define LOG_BYTES ((size_t)2 << 20)
#define DEFAULT_LINES 40
#define FOLLOW_EVERY_MS 200

static const WtOption logs_options[] = {
    { "lines", WT_OPT_INT, "N", .min = 1, .max = 100000, .common = true,
      .help = "How many of the last lines to show (default 40)" },
    { 0 },
};

static WtProject *open_with_command(GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    if (project && !wt_json_get(wt_project_get_config(project), "app.command")) {
        wt_fail(error, WT_ERROR_USAGE,
                "the config has no app.command; web-tester init guesses it, or takes "
                "--app-command COMMAND");
        return NULL;
    }
    wt_interrupt_install();
    return g_steal_pointer(&project);
}

static void describe(const WtApp *app, WtOutcome *outcome)
{
    const cJSON *state = wt_app_get_state(app);
    const char *url = wt_app_get_url(app);
    bool listens = wt_app_listens(app);
    outcome->json = state ? cJSON_Duplicate(state, true) : cJSON_CreateObject();
    wt_json_set(outcome->json, "{ok:%b,kept:%b,url:%s,ending?:%s}", listens, state != NULL, url,
                wt_app_get_ending(app));
    if (!state && listens)
        g_string_append_printf(outcome->text,
                               "A server that web-tester did not start answers at %s. Stop it and "
                               "run %s app start to have its errors and lines checked.\n",
                               url, wt_self_get_command());
    else if (!state)
        g_string_append(outcome->text, "The app is not running.\n");
    else if (listens)
        g_string_append_printf(outcome->text, "The app is running at %s (process %d).\n", url,
                               wt_json_int(state, "pid"));
    else
        g_string_append_printf(outcome->text,
                               "The app's command is running (process %d), but nothing answers at "
                               "%s; see %s app logs.\n",
                               wt_json_int(state, "pid"), url, wt_self_get_command());
    if (wt_json_true(state, "outdated"))
        g_string_append_printf(outcome->text, "warning: " WT_APP_OUTDATED "\n",
                               wt_self_get_command());
    outcome->status = listens ? WT_EXIT_PASS : WT_EXIT_FAIL;
}

static bool run_start(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = open_with_command(error);
    g_autoptr(WtApp) app = project ? wt_app_open(project, error) : NULL;
    if (!app || (wt_app_get_state(app) && !wt_app_stay(app, error)))
        return false;
    describe(app, outcome);
    return true;
}

static bool run_stop(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome, GError **error)
{
    /* A broken config must not keep a server alive. */
    g_autoptr(WtProject) project = wt_project_find();
    bool stopped;
    if (!wt_app_stop(project, &stopped, error))
        return false;
    outcome->json = wt_json_new("{ok:true,stopped:%b}", stopped);
    g_string_append(outcome->text,
                    stopped ? "Stopped the app.\n" : "web-tester keeps no server here.\n");
    return true;
}

static bool run_restart(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = open_with_command(error);
    bool stopped;
    if (!project || !wt_app_stop(project, &stopped, error) || !run_start(args, outcome, error))
        return false;
    if (wt_json_true(outcome->json, "kept"))
        return true;
    g_clear_pointer(&outcome->json, cJSON_Delete);
    return wt_fail(error, WT_ERROR_USAGE, "only a server that web-tester started can be restarted");
}

static bool run_status(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    g_autoptr(WtApp) app = project ? wt_app_find(project, error) : NULL;
    if (!app)
        return false;
    describe(app, outcome);
    if (wt_app_get_ending(app))
        g_string_append_printf(outcome->text, "%s\n", wt_app_get_ending(app));
    return true;
}

static const char *find_last_lines(const char *text, int count)
{
    const char *start = text + strlen(text) - g_str_has_suffix(text, "\n");
    while (start > text && (start[-1] != '\n' || --count > 0))
        start--;
    return start;
}

static bool run_logs(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    g_autoptr(WtApp) app = project ? wt_app_find(project, error) : NULL;
    if (!app)
        return false;
    if (wt_app_get_ending(app))
        wt_progress_note("%.*s", (int)strcspn(wt_app_get_ending(app), "\n"),
                         wt_app_get_ending(app));
    if (!wt_app_get_log(app))
        return wt_fail(error, WT_ERROR_USAGE,
                       "there is no log; run web-tester app start, or name the log of your own "
                       "server as app.log in the config");
    g_autofree char *text = wt_app_log_read_end(wt_app_get_log(app), LOG_BYTES);
    const char *lines = find_last_lines(text, wt_args_int(args, "lines", DEFAULT_LINES));
    g_string_append_printf(outcome->text, "%s%s", lines,
                           !*lines || g_str_has_suffix(lines, "\n") ? "" : "\n");
    outcome->json = wt_json_new("{ok:true,log:%s}", lines);
    return true;
}

/* Prints the whole lines after *shown, since half a line could hold half a secret. */
static void show_new_lines(WtAppLog *log, gint64 *shown)
{
    gint64 end = wt_app_log_find_line_end(log, *shown);
    g_autofree char *text = wt_app_log_read(log, *shown, end, LOG_BYTES);
    wt_app_note_lines(text);
    *shown = end;
}

static bool run_in_foreground(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome G_GNUC_UNUSED,
                              GError **error)
{
    g_autoptr(WtProject) project = open_with_command(error);
    g_autoptr(WtApp) app = project ? wt_app_open(project, error) : NULL;
    if (!app)
        return false;
    if (!wt_app_is_new(app))
        return wt_fail(error, WT_ERROR_USAGE, "a server is running at %s already; %s",
                       wt_app_get_url(app),
                       wt_app_get_state(app) ? "web-tester app stop ends it" : "stop it first");
    gint64 shown = 0;
    show_new_lines(wt_app_get_log(app), &shown);
    wt_progress_note("The app is running at %s. Ctrl-C stops it.", wt_app_get_url(app));
    while (true) {
        WtDeadline pause = wt_deadline_in(FOLLOW_EVERY_MS);
        bool lives = wt_interrupt_wait(&pause, NULL) && wt_app_check(app, error);
        show_new_lines(wt_app_get_log(app), &shown);
        if (wt_interrupted()) {
            g_clear_error(error);
            return wt_app_stop(project, &(bool){ false }, error);
        }
        if (!lives)
            return false;
    }
}

static bool run_keeper(const WtArgs *args, WtOutcome *outcome G_GNUC_UNUSED, GError **error)
{
    return wt_app_keep(wt_args_operands(args)[0], error);
}

const WtCommand wt_command_app_start = {
    .name = "app start",
    .summary = "Start the dev server in the background, and keep it warm",
    .details = "Runs the config's app.command, and returns when the server answers. Later commands "
               "use it and read its log, so that a failure names the server's line. It ends with "
               "app stop, or after an hour without a command.",
    .example = "app start",
    .flags = WT_CMD_JSON | WT_CMD_MCP_ACTION,
    .run = run_start,
};

const WtCommand wt_command_app_stop = {
    .name = "app stop",
    .summary = "Stop the dev server that web-tester started",
    .example = "app stop",
    .flags = WT_CMD_JSON | WT_CMD_MCP_ACTION,
    .run = run_stop,
};

const WtCommand wt_command_app_restart = {
    .name = "app restart",
    .summary = "Stop the dev server, and start it again",
    .example = "app restart",
    .flags = WT_CMD_JSON | WT_CMD_MCP_ACTION,
    .run = run_restart,
};

const WtCommand wt_command_app_status = {
    .name = "app status",
    .summary = "Say whether the dev server answers; exit 1 if not",
    .example = "app status",
    .flags = WT_CMD_JSON | WT_CMD_MCP_ACTION,
    .run = run_status,
};

const WtCommand wt_command_app_logs = {
    .name = "app logs",
    .summary = "Show the end of the dev server's log, with secrets masked",
    .example = "app logs --lines 100",
    .flags = WT_CMD_JSON | WT_CMD_MCP_ACTION,
    .options = { logs_options },
    .run = run_logs,
};

const WtCommand wt_command_app_run = {
    .name = "app run",
    .summary = "Run the dev server in this terminal, until Ctrl-C",
    .details = "Other commands use it as they do after app start.",
    .example = "app run",
    .run = run_in_foreground,
};

const WtCommand wt_command_keep_app = {
    .name = WT_APP_KEEPER_COMMAND,
    .summary = "Hold the dev server for other commands",
    .operands = "PLACE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_HIDDEN,
    .run = run_keeper,
};
