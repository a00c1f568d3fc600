#include "base/mask.h"
#include "browser/locate.h"
#include "cmd/command.h"
#include "features/assist/llm.h"
#include "net/http.h"
#include "project/folders.h"
#include "run/tabs.h"

#include <unistd.h>

#define LAUNCH_MS 30000
#define PROBE_MS 3000

G_GNUC_PRINTF(4, 5)
static void add_check(WtOutcome *outcome, const char *state, const char *name, const char *format,
                      ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *plain = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *detail = wt_mask_text(plain);
    wt_json_push(wt_json_get(outcome->json, "checks"), "{name:%s,state:%s,detail:%s}", name, state,
                 detail);
    g_string_append_printf(outcome->text, "%-7s %-9s %s\n", state, name, detail);
}

/* Returns its path, name and version, once it has opened a tab. */
static char *try_browser(const WtBrowserOptions *options, GError **error)
{
    g_autoptr(WtBrowser) browser = wt_browser_new(options, error);
    if (!browser)
        return NULL;
    g_autoptr(WtDevice) device = wt_device_new("desktop", NULL, NULL);
    g_autoptr(WtContext) context = wt_context_new(browser, &(WtEmulation){ .device = device });
    WtDeadline deadline = wt_deadline_in(LAUNCH_MS);
    if (!wt_page_open(context, NULL, &deadline, error))
        return NULL;
    return g_strjoin(", ", wt_browser_get_program(browser), wt_browser_get_product(browser), NULL);
}

static void check_browser(WtOutcome *outcome, const WtProject *project, const WtArgs *args)
{
    WtBrowserOptions options = wt_browser_options_from(project, args);
    g_autoptr(GError) error = NULL;
    g_autofree char *version = try_browser(&options, &error);
    if (!version) {
        add_check(outcome, "missing", "browser", "%s", error->message);
        outcome->status = WT_EXIT_TOOL;
        return;
    }
    add_check(outcome, "ok", "browser", "%s, %s", version,
              geteuid() == 0
                  ? "no sandbox as root"
                  : (options.no_sandbox ? "no sandbox (WEB_TESTER_NO_SANDBOX)" : "sandboxed"));
    g_auto(GStrv) headed = wt_browser_locate(options.program, true, &error);
    add_check(outcome, headed ? "ok" : "note", "--headed", "%s",
              headed ? headed[0] : error->message);
}

static void check_app(WtOutcome *outcome, const WtProject *project)
{
    const char *url = wt_project_get_base_url(project);
    const char *command = wt_json_string(wt_project_get_config(project), "app.command");
    g_autoptr(GError) error = NULL;
    WtDeadline deadline = wt_deadline_in(PROBE_MS);
    g_autoptr(WtHttpReply) reply =
        wt_http_send(&(WtHttpRequest){ .url = url, .any_certificate = true }, &deadline, &error);
    g_autofree char *answer =
        reply ? g_strdup_printf("answers %d", reply->status) : g_strdup(error->message);
    add_check(outcome, reply ? "ok" : "note", "base URL", "%s, from %s: %s%s%s", url,
              wt_project_get_base_url_source(project), answer,
              command && !reply ? "; a run starts " : "", command && !reply ? command : "");
}

static void check_runs(WtOutcome *outcome, const WtProject *project)
{
    g_autofree char *runs = wt_project_runs_path(project);
    g_autofree char *existing = g_strdup(runs);
    while (!g_file_test(existing, G_FILE_TEST_EXISTS)) {
        g_autofree char *missing = existing;
        existing = g_path_get_dirname(missing);
    }
    bool writable = access(existing, W_OK) == 0;
    add_check(outcome, writable ? "ok" : "missing", "runs", "%s%s", runs,
              writable ? "" : " cannot be written; set WEB_TESTER_RUNS_DIR");
    if (!writable)
        outcome->status = WT_EXIT_TOOL;
}

static void check_settings(WtOutcome *outcome, const WtProject *project)
{
    static const char *const names[] = { "WEB_TESTER_DEVICE", "GOTO_TIMEOUT_MS",
                                         "STEP_TIMEOUT_MS",   "SETTLE_TIMEOUT_MS",
                                         "EXPECT_TIMEOUT_MS", "WEB_TESTER_MODEL",
                                         "BERYL_CLI" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (wt_project_get_setting(project, names[i]))
            add_check(outcome, "ok", "setting", "%s=%s", names[i],
                      wt_project_get_setting(project, names[i]));
    bool model = wt_llm_is_set(project);
    add_check(outcome, model ? "ok" : "note", "model",
              model ? "set" : "none, which only act, assert, author and summaries need");
}

static bool run_doctor(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    if (!project)
        return false;
    outcome->json = wt_json_new("{schemaVersion:1,ok:false,version:%s,checks:[]}", WT_VERSION);
    bool made = g_file_test(wt_project_get_folder(project), G_FILE_TEST_IS_DIR);
    add_check(outcome, made ? "ok" : "note", "project", "%s%s", wt_project_get_root(project),
              made ? "" : " has no .web-tester/ yet; init makes one");
    check_browser(outcome, project, args);
    check_app(outcome, project);
    check_runs(outcome, project);
    check_settings(outcome, project);
    wt_json_set(outcome->json, "{ok:%b}", outcome->status == WT_EXIT_PASS);
    return true;
}

const WtCommand wt_command_doctor = {
    .name = "doctor",
    .summary = "Say which browser and settings are in use, and what is missing",
    .example = "doctor",
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { wt_project_options },
    .run = run_doctor,
};
