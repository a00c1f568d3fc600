#include "base/file.h"
#include "base/text.h"
#include "cmd/command.h"
#include "features/export/playwright.h"
#include "flow/vars.h"
#include "project/journey.h"
#include "project/logins.h"

#define DEFAULT_FOLDER "e2e"

static const WtOption options[] = {
    { "out", WT_OPT_STRING, "DIR", .common = true,
      .help = "Where the specs go (default: " DEFAULT_FOLDER " in the project's root)" },
    { "force", .help = "Replace a spec that was written or changed by hand" },
    { 0 },
};

static char *checksum_line(const char *text)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("// web-tester export %.12s\n", sum);
}

/* An exported spec ends with the checksum of the rest, by which a later export knows that nobody's
 * edits are in it. */
static bool is_untouched(const char *path)
{
    g_autofree char *text = wt_file_read_text(path, NULL);
    const char *last = text ? g_strrstr(text, "// web-tester export ") : NULL;
    g_autofree char *body = last ? g_strndup(text, last - text) : NULL;
    g_autofree char *line = body ? checksum_line(body) : NULL;
    return line && g_str_equal(line, last);
}

static bool prepare_flow(const WtProject *project, const WtArgs *args, const WtFlow *flow,
                         cJSON *specs, GError **error)
{
    g_autofree char *code = wt_playwright_print(project, flow, error);
    if (!code)
        return false;
    const char *out = wt_args_string(args, "out");
    g_autofree char *folder = g_canonicalize_filename(out ? out : DEFAULT_FOLDER,
                                                      out ? NULL : wt_project_get_root(project));
    g_autofree char *path = g_strdup_printf("%s/%s.spec.ts", folder, flow->name);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !wt_args_has(args, "force") && !is_untouched(path))
        return wt_fail(error, WT_ERROR_USAGE,
                       "%s was written or changed by hand; --force replaces it", path);
    g_autofree char *body = g_strconcat(code, "\n", NULL);
    g_autofree char *last = checksum_line(body);
    g_autofree char *text = g_strconcat(body, last, NULL);
    wt_json_push(specs, "{name:%s,path:%s,text:%s}", flow->name, path, text);
    return true;
}

/* What a run has and a spec lacks, so that the spec may fail where the journey passes. */
static void note_gaps(const WtProject *project, const WtFlow *flow, cJSON *notes)
{
    g_autofree char *login = wt_login_path(project, WT_DEFAULT_ACCOUNT);
    bool has_account = wt_json_get(flow->extra, "account") ||
                       wt_project_get_account(project, WT_DEFAULT_ACCOUNT, NULL);
    g_autofree char *signed_out =
        g_strdup_printf("%s runs here with the login of --save-session, and its spec starts signed "
                        "out; to sign it in, add the account \"default\" to the config",
                        flow->name);
    if (!has_account && !cJSON_IsFalse(wt_json_get(flow->extra, "session")) &&
        g_file_test(login, G_FILE_TEST_EXISTS))
        wt_json_push(notes, "%s", signed_out);
}

/* Each row of its examples is a spec of its own: NAME.1.spec.ts and so on. */
static bool prepare(const WtProject *project, const WtArgs *args, const char *name, cJSON *specs,
                    cJSON *notes, GError **error)
{
    g_autoptr(WtJourney) journey = wt_journey_load(project, name, error);
    if (!journey)
        return false;
    note_gaps(project, journey->flow, notes);
    int rows = wt_flow_count_examples(journey->flow);
    for (int row = 1; row <= rows; row++) {
        g_autoptr(WtFlow) flow = wt_flow_copy_example(journey->flow, row);
        g_free(flow->name);
        flow->name = g_strdup_printf("%s.%d", journey->flow->name, row);
        if (!prepare_flow(project, args, flow, specs, error))
            return false;
    }
    return rows || prepare_flow(project, args, journey->flow, specs, error);
}

/* Nothing is written unless all can be. */
static bool run(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    g_autoptr(cJSON) specs = cJSON_CreateArray();
    g_autoptr(cJSON) notes = cJSON_CreateArray();
    if (project && wt_json_first(wt_project_get_headers(project)))
        wt_json_push(
            notes, "%s",
            "the environment's headers are left out; give them to Playwright as extraHTTPHeaders");
    for (const char *const *name = wt_args_operands(args); *name; name++)
        if (!project || !prepare(project, args, *name, specs, notes, error))
            return false;
    WT_JSON_EACH(spec, specs) {
        if (!wt_file_write(wt_json_text(spec, "path"), wt_json_text(spec, "text"), -1, error))
            return false;
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "text");
        g_string_append_printf(outcome->text, "%s\n", wt_json_text(spec, "path"));
    }
    WT_JSON_EACH(note, notes)
        g_string_append_printf(outcome->text, "warning: %s\n", note->valuestring);
    outcome->json = wt_json_new("{schemaVersion:1,ok:true,specs:%j,notes:%j}", specs, notes);
    return true;
}

const WtCommand wt_command_export = {
    .name = "export",
    .summary = "Write journeys as Playwright specs",
    .details = "Each becomes NAME.spec.ts, which needs only @playwright/test. Secrets become "
               "environment variables. A step with no Playwright form is an error.",
    .example = "export checkout --out e2e",
    .operands = "NAME...",
    .operand_name = "name",
    .min_operands = 1,
    .max_operands = -1,
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { options, wt_project_options },
    .run = run,
};
