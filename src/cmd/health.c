#include "cmd/outcome.h"

#include "base/file.h"
#include "base/list.h"
#include "features/health/checks.h"
#include "features/health/health.h"
#include "features/health/intended.h"
#include "features/health/verdict.h"
#include "report/summary.h"
#include "suite/pages.h"
#include "suite/suite.h"

extern const WtCommand wt_command_health;

static const WtOption health_options[] = {
    { .name = "viewport",
      .type = WT_OPT_LIST,
      .metavar = "SIZE",
      .common = true,
      .help = "Only these sizes: phone, tablet_portrait, tablet_landscape, desktop, desktop_wide "
              "or WxH" },
    { .name = "device",
      .type = WT_OPT_LIST,
      .metavar = "NAME",
      .complete = "device",
      .help = "Check on these devices" },
    { .name = "fail-on",
      .type = WT_OPT_STRING,
      .metavar = "SEVERITY",
      .choices = WT_HEALTH_GATES,
      .common = true,
      .help = "The least severity that fails (high)" },
    { .name = "new-only",
      .common = true,
      .help = "Fail only on findings that the last passing run lacked" },
    { .name = "markdown",
      .type = WT_OPT_STRING,
      .metavar = "FILE",
      .help = "Also write a summary for a pull request" },
    { 0 },
};

/* The call without our own flags, some of which mean another thing to the engine. */
static WtArgs *args_for_engine(const WtArgs *args, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    wt_args_spell_flags(args, health_options, builder);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)wt_args_operands(args));
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GPtrArray) options = wt_command_list_options(&wt_command_health);
    WtArgs *others = wt_args_parse(options, (const char *const *)words, error);
    if (others)
        wt_args_set_command(others, wt_args_get_command(args));
    return others;
}

/* Before a sitemap or a crawl starts the browser. */
static bool check_call(const WtProject *project, const char *const *viewports, GError **error)
{
    g_autoptr(GPtrArray) sizes = wt_health_list_sizes(
        viewports, wt_json_get(wt_project_get_config(project), "devices"), error);
    g_autoptr(cJSON) intended = sizes ? wt_intended_load(project, error) : NULL;
    return intended != NULL;
}

/* The first screen that shows the worst finding. */
static char *find_picture(const cJSON *health)
{
    WT_JSON_EACH(finding, wt_json_get(health, "findings"))
        WT_JSON_EACH(page, wt_json_true(finding, "intended") ? NULL : wt_json_get(health, "pages"))
            WT_JSON_EACH(view, wt_json_get(page, "views"))
                WT_JSON_EACH(screen, wt_json_get(view, "screens"))
                    WT_JSON_EACH(outline, wt_json_get(screen, "outlines"))
                        if (wt_json_is(outline, "key", wt_json_text(finding, "key")))
                            return g_build_filename(wt_json_text(health, "runDir"),
                                                    wt_json_text(screen, "screenshot"), NULL);
    return NULL;
}

static bool run_health(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)wt_args_list(args, "viewport"));
    g_strv_builder_addv(builder, (const char **)wt_args_list(args, "device"));
    g_auto(GStrv) viewports = g_strv_builder_end(builder);
    g_autoptr(WtArgs) others =
        wt_suite_check_args(args, error) ? args_for_engine(args, error) : NULL;
    g_autoptr(WtEngine) engine = others ? wt_engine_new(others, error) : NULL;
    if (!engine ||
        !check_call(wt_engine_get_project(engine), (const char *const *)viewports, error))
        return false;
    g_autoptr(WtPageList) list = wt_page_list_choose(engine, "/", error);
    if (!list)
        return false;
    g_autoptr(GPtrArray) urls = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    WT_EACH(WtListedPage, page, list->pages)
        g_ptr_array_add(urls, page->target);

    g_autoptr(WtRerun) rerun = wt_rerun_new_for_call(args);
    WtHealthRequest request = { .urls = (const char *const *)urls->pdata,
                                .viewports = (const char *const *)viewports,
                                .fail_on = wt_args_string(args, "fail-on"),
                                .new_only = wt_args_has(args, "new-only"),
                                .concurrency = wt_args_int(args, "concurrency", 0),
                                .choice = list,
                                .rerun = rerun };
    WtResult *result = wt_health_run(engine, &request, error);
    if (!result)
        return false;
    const cJSON *health = wt_result_get_json(result);
    g_autofree char *page = g_build_filename(wt_json_text(health, "runDir"), "health.html", NULL);
    wt_summary_append_terminal(outcome->text, result, page);
    outcome->image = wt_result_is_ok(result) ? NULL : find_picture(health);
    const char *path = wt_args_string(args, "markdown");
    g_autofree char *markdown = path ? wt_health_markdown(result) : NULL;
    wt_outcome_take(outcome, result);
    return !markdown || wt_file_write(path, markdown, -1, error);
}

const WtCommand wt_command_health = {
    .name = "health",
    .summary = "Find layout, accessibility, speed and SEO faults",
    .details = "Loads each page (by default /) at five sizes, scrolls through it, and reports one "
               "finding for each cause, with grades and outlined screenshots. A page that could "
               "not be checked always fails.\n\n"
               "In a flow, the step health checks the page as it is, such as with a menu open.",
    .example = "health / /cart --viewport phone --fail-on medium",
    .operands = "[URL...]",
    .operand_name = "urls",
    .max_operands = -1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { health_options, wt_page_options },
    .run = run_health,
};

static const WtOption intended_options[] = {
    { .name = "reason", .type = WT_OPT_STRING, .metavar = "TEXT", .help = "Why it is deliberate" },
    { .name = "clear", .help = "Remove the mark" },
    { .name = "force", .help = "Take a key that no run on this machine reported" },
    { 0 },
};

static bool run_intended(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_find();
    const char *key = wt_args_operands(args)[0];
    bool clear = wt_args_has(args, "clear");
    outcome->json = clear ? wt_intended_clear(project, key, error)
                          : wt_intended_add(project, key, wt_args_string(args, "reason"),
                                            wt_args_has(args, "force"), error);
    if (!outcome->json)
        return false;
    wt_json_set(outcome->json, "{intended:%b}", !clear);
    g_string_printf(outcome->text, "%s %s; commit .web-tester/health-intended.json\n",
                    wt_json_text(outcome->json, "key"),
                    clear ? "counts again" : "no longer counts");
    return true;
}

const WtCommand wt_command_health_intended = {
    .name = "health intended",
    .summary = "Record that a health finding is deliberate",
    .details = "The finding stays in the report, and counts towards neither the grades nor the "
               "verdict. The marks are kept in .web-tester/health-intended.json.",
    .example = "health intended contrast-1a2b3c4d --reason 'The logo is meant to be faint'",
    .operands = "KEY",
    .operand_name = "key",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_JSON,
    .options = { intended_options },
    .run = run_intended,
};
