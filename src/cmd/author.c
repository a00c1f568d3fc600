#include "features/assist/author.h"
#include "base/file.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "cmd/outcome.h"
#include "project/journey.h"
#include "report/html.h"

#define BRIEF_LIMIT 20000

extern const WtCommand wt_command_inspect;

static const WtOption author_options[] = {
    { "name", WT_OPT_STRING, "NAME", .common = true, .help = "The journey to write" },
    { "file", WT_OPT_STRING, "FILE", .common = true, .help = "A brief with more detail, as text" },
    { "url", WT_OPT_STRING, "URL", .common = true, .help = "Where the journey starts (default /)" },
    { .name = "force", .help = "Replace a journey of that name" },
    { 0 },
};

static const char *get_start(const WtArgs *args)
{
    const char *url = wt_args_string(args, "url");
    return url ? url : "/";
}

static char *choose_path(const WtArgs *args, GError **error)
{
    const char *name = wt_args_string(args, "name");
    if (!name) {
        wt_fail(error, WT_ERROR_USAGE, "author needs --name NAME for the journey that it writes");
        return NULL;
    }
    g_autoptr(WtProject) project = wt_project_find();
    g_autofree char *path = wt_journey_path(project, name, error);
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS) || wt_args_has(args, "force"))
        return g_steal_pointer(&path);
    wt_fail(error, WT_ERROR_USAGE, "%s exists; choose another --name, or add --force", path);
    return NULL;
}

static bool read_brief(const WtArgs *args, char **brief, GError **error)
{
    const char *path = wt_args_string(args, "file");
    if (!path || !(*brief = wt_file_read_text(path, error)))
        return !path;
    return strlen(g_strstrip(*brief)) <= BRIEF_LIMIT ||
           wt_fail(error, WT_ERROR_USAGE, "%s: a brief may have at most 20,000 bytes", path);
}

/* Leaves *draft NULL, and says why in outcome, if the run did not pass. */
static bool explore(const WtArgs *args, const char *brief, cJSON **draft, WtOutcome *outcome,
                    GError **error)
{
    g_autoptr(WtEngine) engine = wt_engine_new(args, error);
    g_autoptr(WtResult) result =
        engine ? wt_author_explore(engine, get_start(args), wt_args_operands(args)[0], brief, draft,
                                   error)
               : NULL;
    if (!result)
        return false;
    if (!*draft)
        return wt_outcome_take_run(outcome, g_steal_pointer(&result), error);
    if (!wt_html_write_report(result, error))
        return false;
    const cJSON *json = wt_result_get_json(result);
    int calls = wt_json_int(json, "model.calls");
    wt_progress_note("explored with %d model call%s (%s/report.html); replaying", calls,
                     wt_plural(calls), wt_json_text(json, "runDir"));
    return true;
}

/* The inspect call that replays draft in a new browser, and saves it only if it passes. */
static GStrv write_replay(const WtArgs *args, const cJSON *draft)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, get_start(args), "--quick", "--force", "--save-journey",
                            wt_args_string(args, "name"), NULL);
    wt_args_spell_flags(args, author_options, words);
    WT_JSON_EACH(step, wt_json_get(draft, "steps"))
        g_strv_builder_add_many(words, "--step", step->valuestring, NULL);
    WT_JSON_EACH(expectation, wt_json_get(draft, "expectations"))
        g_strv_builder_add_many(words, "--expect", expectation->valuestring, NULL);
    return g_strv_builder_end(words);
}

/* Puts the description first in the saved file, and lists the journey above the report's path. */
static bool finish(const char *path, const char *description, WtOutcome *outcome, GError **error)
{
    g_autoptr(cJSON) saved = wt_json_read(path, error);
    if (!saved)
        return false;
    g_autofree char *masked = wt_mask_clip(description, 200);
    g_autoptr(cJSON) journey = wt_json_new("{description:%s}", masked);
    WT_JSON_EACH(member, saved)
        if (!g_str_equal(member->string, "description"))
            cJSON_AddItemToObject(journey, member->string, cJSON_Duplicate(member, true));
    g_autoptr(GString) listing = g_string_new(NULL);
    wt_outcome_print_journey(listing, journey);
    const char *last_line = g_strrstr_len(outcome->text->str, (gssize)outcome->text->len - 1, "\n");
    g_string_insert(outcome->text, last_line ? last_line + 1 - outcome->text->str : -1,
                    listing->str);
    wt_json_set(outcome->json, "{journey:{path:%s}}", path);
    return wt_json_write(path, journey, error);
}

static bool run_author(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autofree char *path = choose_path(args, error);
    g_autofree char *brief = NULL;
    g_autoptr(cJSON) draft = NULL;
    if (!path || !read_brief(args, &brief, error) || !explore(args, brief, &draft, outcome, error))
        return false;
    if (draft) {
        g_auto(GStrv) words = write_replay(args, draft);
        wt_outcome_clear(outcome);
        if (!wt_command_call(&wt_command_inspect, (const char *const *)words, outcome, error))
            return false;
    }
    if (!draft || outcome->status != WT_EXIT_PASS) {
        wt_progress_note("no journey was written%s",
                         draft ? ": the model's steps did not pass a replay" : "");
        return true;
    }
    const char *description = wt_json_text(draft, "description");
    return finish(path, *description ? description : wt_args_operands(args)[0], outcome, error);
}

const WtCommand wt_command_author = {
    .name = "author",
    .summary = "Have a model explore the app and write a journey",
    .details =
        "The model acts out PROMPT and names checks of the outcome. They are then replayed in a "
        "new browser with no model, and saved as an ordinary journey only if that passes. "
        "Write {{secret.NAME}} in PROMPT for a password.",
    .example = "author \"Add a teapot to the cart\" --name add-to-cart",
    .operands = "PROMPT",
    .operand_name = "prompt",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON,
    .options = { author_options },
    .run = run_author,
};
