#include "features/app/reset.h"

#include "base/mask.h"
#include "base/process.h"
#include "base/text.h"
#include "base/url.h"
#include "features/app/app.h"
#include "project/lock.h"
#include "run/feature.h"

#define RESET_MS 60000
#define LAST_LINES 10
#define LINE_BYTES 200
#define OUTPUT_LIMIT ((size_t)64 << 20)

extern const WtFeature wt_feature_reset;

static const cJSON *get_app(const WtEngine *engine)
{
    return wt_json_get(wt_project_get_config(wt_engine_get_project(engine)), "app");
}

bool wt_app_resets(const WtEngine *engine)
{
    return *wt_json_text(get_app(engine), "reset") &&
           !wt_args_has(wt_engine_get_args(engine), "serve") &&
           wt_url_is_loopback(wt_engine_get_base_url(engine));
}

static void append_last_lines(GString *message, const char *output)
{
    g_autofree char *masked = g_strchomp(wt_mask_text(output));
    g_auto(GStrv) lines = g_strsplit(masked, "\n", 0);
    guint count = g_strv_length(lines);
    for (guint i = count > LAST_LINES ? count - LAST_LINES : 0; i < count; i++) {
        g_autofree char *line = wt_text_line(lines[i], LINE_BYTES);
        g_string_append_printf(message, "\n%s", line);
    }
}

static bool fail_with_output(const char *command, const WtCapture *capture, GError **error)
{
    g_autofree char *both = g_strconcat(capture->out->str, capture->err->str, NULL);
    g_autofree char *output = g_utf8_make_valid(both, -1);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "app.reset (%s) ended with status %d%s", command, capture->status,
                    *g_strchomp(output) ? "; its last lines:" : "");
    append_last_lines(message, output);
    return wt_fail(error, WT_ERROR_TOOL, "%s", message->str);
}

static bool reset_data(const WtEngine *engine, GError **error)
{
    const WtProject *project = wt_engine_get_project(engine);
    const cJSON *app = get_app(engine);
    g_autofree char *folder =
        g_canonicalize_filename(wt_json_text(app, "cwd"), wt_project_get_root(project));
    g_auto(GStrv) environment = wt_app_make_environment(project, error);
    if (!environment)
        return false;
    environment =
        g_environ_setenv(environment, "WEB_TESTER_BASE_URL", wt_engine_get_base_url(engine), TRUE);
    const char *words[] = { "/bin/sh", "-c", wt_json_text(app, "reset"), NULL };
    int limit_ms = wt_json_int(app, "timeoutMs");
    WtDeadline deadline = wt_deadline_in(limit_ms ? limit_ms : RESET_MS);
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtCapture) capture =
        wt_process_capture(&(WtProgram){ words, folder, environment, WT_GROUP_SESSION },
                           &(WtCaptureOptions){ .deadline = &deadline,
                                                .on_interrupt = WT_ON_INTERRUPT_TERMINATE,
                                                .output_limit = OUTPUT_LIMIT,
                                                .stop_at_exit = true },
                           &cause);
    g_autofree char *command = wt_mask_text(words[2]);
    if (capture)
        return capture->status == 0 || fail_with_output(command, capture, error);
    if (wt_error_is(cause, WT_ERROR_INTERRUPTED))
        return wt_fail_with(error, &cause);
    if (wt_error_is(cause, WT_ERROR_TIMEOUT))
        return wt_fail(error, WT_ERROR_TOOL,
                       "app.reset (%s) did not end within %d ms (app.timeoutMs)", command,
                       deadline.limit_ms);
    return wt_fail(error, WT_ERROR_TOOL, "app.reset (%s): %s", command, cause->message);
}

/* The lock goes by the server's port, since several checkouts may test one server. */
static WtLock *take_turn(const WtEngine *engine, GError **error)
{
    g_autofree char *origin = wt_url_origin(wt_engine_get_base_url(engine));
    const char *port = strrchr(origin, ':') + 1;
    g_autofree char *name = g_strdup_printf("reset-%d.lock", (int)g_ascii_strtoll(port, NULL, 10));
    g_autofree char *path = g_build_filename(g_get_home_dir(), ".web-tester", name, NULL);
    return wt_lock_await(path, "the app's data", error);
}

/* A run's state is its turn: another reset would take the data from under it. */
static bool start_run(WtRun *run, void **state, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const WtFlow *flow = wt_run_get_flow(run);
    bool wanted = wt_run_is_users_flow(run) && (flow->name || wt_json_true(flow->extra, "reset"));
    if (!wanted || !wt_app_resets(engine) || !wt_url_is_loopback(wt_run_get_url(run)))
        return true;
    *state = take_turn(engine, error);
    if (!*state || !reset_data(engine, error))
        return false;
    wt_json_set(wt_run_get_result(run), "{reset:true}");
    return true;
}

const WtFeature wt_feature_reset = {
    .run_start = start_run,
    .run_free = (GDestroyNotify)wt_lock_free,
};
