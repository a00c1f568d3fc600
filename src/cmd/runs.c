#include "base/file.h"
#include "base/list.h"
#include "base/process.h"
#include "base/text.h"
#include "cmd/outcome.h"
#include "report/listing.h"
#include "report/picture.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "report/verification.h"
#include "suite/merge.h"

#include <errno.h>

#define ROWS_SHOWN 50

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

static const char naming[] =
    "A run is `last`, `last~N` for the Nth before it, an id or a part of one, or the path of its "
    "folder or report. With none, it is `last`.";

static bool run_list(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    if (!project)
        return false;
    g_autoptr(GPtrArray) history = wt_history_list(project);
    outcome->json = wt_listing_new(history, &(WtListingFilter){
                                                .limit = wt_args_int(args, "limit", 20),
                                                .failed = wt_args_has(args, "failed"),
                                                .journey = wt_args_operands(args)[0],
                                            });
    wt_listing_print(outcome->text, outcome->json);
    return true;
}

static const WtOption list_options[] = {
    { .name = "limit",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = G_MAXINT,
      .help = "Runs to show (20)" },
    { .name = "failed", .help = "Only runs that failed" },
    { 0 },
};

const WtCommand wt_command_runs_list = {
    .name = "runs list",
    .summary = "List past runs, with each journey's pass rate and streak",
    .example = "runs list --failed",
    .operands = "[JOURNEY]",
    .operand_name = "journey",
    .max_operands = 1,
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL | WT_CMD_READ_ONLY,
    .options = { list_options },
    .run = run_list,
};

static WtPastRun *find_run(const WtArgs *args, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    const char *name = wt_args_operands(args)[0];
    return project ? wt_history_find(project, name ? name : "last", error) : NULL;
}

static const char *state_of(const cJSON *check, const cJSON *run)
{
    if (wt_json_string(check, "outcome"))
        return wt_json_string(check, "outcome");
    if (wt_json_true(check, "skipped"))
        return "skipped";
    /* A click that made the page throw was carried out, and still failed the run. */
    WT_JSON_EACH(problem, wt_json_findings(run, WT_PROBLEM))
        if (wt_json_int(check, "index") &&
            wt_json_int(problem, "step") == wt_json_int(check, "index"))
            return "failed";
    return wt_json_true(check, "ok") ? "passed" : "failed";
}

static void append_checks(GString *text, const cJSON *run, const char *list)
{
    int count = 0;
    WT_JSON_EACH(check, wt_json_get(run, list)) {
        if (count++ >= ROWS_SHOWN)
            continue;
        const char *typed = wt_json_string(check, "text");
        g_autofree char *label = typed ? wt_text_line(typed, 160) : wt_summary_label(check);
        if (g_str_equal(list, "expectations"))
            g_string_append_printf(text, "  %-11s  expect %s\n", state_of(check, run), label);
        else
            g_string_append_printf(text, "  %-11s  %d. %s\n", state_of(check, run),
                                   wt_json_int(check, "index"), label);
    }
    if (count > ROWS_SHOWN)
        g_string_append_printf(text, "  and %d more\n", count - ROWS_SHOWN);
}

static bool run_show(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtPastRun) run = find_run(args, error);
    cJSON *json = run ? wt_past_run_read(run, error) : NULL;
    if (!json)
        return false;
    WtResult *result = wt_result_from_stored(json);
    outcome->image = wt_picture_find_failure(result);
    GString *text = outcome->text;
    if (g_str_equal(run->kind, "run")) {
        wt_terminal_print_run(text, result, NULL);

        append_checks(text, json, "steps");
        append_checks(text, json, "expectations");
    } else if (g_str_equal(run->kind, "verify")) {
        wt_verification_print(text, result, NULL);
    } else if (wt_json_get(json, "failureCauses")) {
        wt_summary_append_terminal(text, result, NULL);

        append_checks(text, json, "entries");
    } else {
        const cJSON *ok = wt_json_get(json, "ok");
        g_string_append_printf(text, "%s%s\n",
                               !ok                ? ""
                               : cJSON_IsTrue(ok) ? "PASS "
                                                  : "FAIL ",
                               run->id);
    }
    g_autofree char *origin = wt_listing_describe_origin(json);
    g_string_append_printf(text, "%s\n", origin);
    if (wt_json_string(json, "rerun"))
        g_string_append_printf(text, "again: %s\n", wt_json_string(json, "rerun"));
    g_autofree char *page = wt_past_run_find_page(run);
    g_string_append_printf(text, "%s\n", page ? page : run->folder);
    outcome->json = wt_result_unwrap(result);
    return true;
}

const WtCommand wt_command_runs_show = {
    .name = "runs show",
    .summary = "Print a past run's verdict, steps and command",
    .details = naming,
    .example = "runs show last",
    .operands = "[RUN]",
    .operand_name = "run",
    .max_operands = 1,
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL | WT_CMD_READ_ONLY,
    .run = run_show,
};

static bool run_open(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtPastRun) run = find_run(args, error);
    if (!run)
        return false;
    g_autofree char *page = wt_past_run_find_page(run);
    if (!page)
        return wt_fail(error, WT_ERROR_USAGE, "%s has no report", run->folder);
    g_string_append_printf(outcome->text, "%s\n", page);
    /* Not awaited: where no browser is open yet, the opener lasts as long as the one it starts. */
    WtProgram opener = { .words = (const char *[]){ OPENER, page, NULL } };
    g_autoptr(WtProcess) process = wt_process_start(&opener, NULL, 0, NULL);
    return process ||
           wt_fail(error, WT_ERROR_TOOL, "cannot start " OPENER "; open that file in a browser");
}

const WtCommand wt_command_runs_open = {
    .name = "runs open",
    .summary = "Open a past run's report in the desktop's browser",
    .details = naming,
    .example = "runs open last",
    .operands = "[RUN]",
    .operand_name = "run",
    .max_operands = 1,
    .run = run_open,
};

static bool parse_age(const char *text, GTimeSpan *age, GError **error)
{
    static const char units[] = "hdw";
    static const GTimeSpan spans[] = { G_TIME_SPAN_HOUR, G_TIME_SPAN_DAY, 7 * G_TIME_SPAN_DAY };
    g_autofree char *digits = g_strndup(text, strspn(text, G_CSET_DIGITS));
    const char *typed = text + strlen(digits);
    const char *unit = strchr(units, *typed ? g_ascii_tolower(*typed) : 'd');
    int count;
    if (!unit || strlen(typed) > 1 || !wt_text_to_int(digits, 0, 100000, &count))
        return wt_fail(error, WT_ERROR_USAGE,
                       "--older-than takes hours, days or weeks, as 12h, 7d or 2w; not \"%s\"",
                       text);
    *age = count * spans[unit - units];
    return true;
}

static bool run_prune(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *older_than = wt_args_string(args, "older-than");
    if (!older_than && !wt_args_has(args, "keep"))
        return wt_fail(
            error, WT_ERROR_USAGE,
            "say which runs to delete: --keep N, --older-than 7d, or both; --keep 0 deletes all");
    GTimeSpan age = 0;
    g_autoptr(WtProject) project =
        !older_than || parse_age(older_than, &age, error) ? wt_project_open(NULL, error) : NULL;
    if (!project)
        return false;

    bool dry = wt_args_has(args, "dry-run");
    int to_keep = wt_args_int(args, "keep", 0);
    int kept = 0;
    g_autoptr(cJSON) deleted = cJSON_CreateArray();
    g_autoptr(GPtrArray) history = wt_history_list(project);
    WT_EACH(WtPastRun, run, history) {
        GTimeSpan since = g_get_real_time() - run->started;
        /* One with no result may be running now. */
        bool keep = run->finished ? to_keep-- > 0 : since < G_TIME_SPAN_DAY;
        if (keep || (older_than && since < age)) {
            kept++;
            continue;
        }
        if (dry)
            g_string_append_printf(outcome->text, "%s\n", run->id);
        else if (!wt_file_remove_tree(run->folder))
            return wt_fail(error, WT_ERROR_TOOL, "cannot delete %s: %s", run->folder,
                           g_strerror(errno));
        wt_json_push(deleted, "%s", run->id);
    }
    int count = cJSON_GetArraySize(deleted);
    g_string_append_printf(outcome->text, "%s %d run%s, leaving %d\n",
                           dry ? "would delete" : "deleted", count, wt_plural(count), kept);
    outcome->json =
        wt_json_new("{schemaVersion:1,dryRun:%b,deleted:%j,kept:%d}", dry, deleted, kept);
    return true;
}

static const WtOption prune_options[] = {
    { .name = "keep",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 0,
      .max = G_MAXINT,
      .help = "Keep the newest N" },
    { .name = "older-than",
      .type = WT_OPT_STRING,
      .metavar = "AGE",
      .help = "Keep those newer than this: 12h, 7d or 2w" },
    { .name = "dry-run", .help = "List what would be deleted" },
    { 0 },
};

const WtCommand wt_command_runs_prune = {
    .name = "runs prune",
    .summary = "Delete old runs",
    .details = "Nothing else deletes a run. With both flags, a run stays if either keeps it.",
    .example = "runs prune --keep 20",
    .flags = WT_CMD_JSON,
    .options = { prune_options },
    .run = run_prune,
};

static bool run_merge(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    g_autoptr(WtSuite) suite =
        project ? wt_merge_suites(project, wt_args_operands(args), args, error) : NULL;
    return suite && wt_outcome_take_suite(outcome, NULL, suite, NULL, error);
}

const WtCommand wt_command_runs_merge = {
    .name = "runs merge",
    .summary = "Join the shards of a sweep or suite into one report",
    .details = "Each DIR is a shard's run folder, or a folder with shards below it, such as a CI "
               "job's downloads. The result fails if any entry failed or any shard is missing.",
    .example = "runs merge artifacts --junit results.xml",
    .operands = "DIR...",
    .operand_name = "dir",
    .min_operands = 1,
    .max_operands = -1,
    .flags = WT_CMD_JSON,
    .options = { wt_suite_report_options },
    .run = run_merge,
};
