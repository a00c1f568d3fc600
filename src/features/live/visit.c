#include "features/live/visit.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "features/live/news.h"
#include "keeper/keeper.h"
#include "report/terminal.h"
#include "run/parts.h"

#define MOST_REMEMBERED 2000

/* These hold for one command. All other flags hold until the page is closed. */
static const WtOption one_command_flags[] = {
    { .name = "step" },
    { .name = "steps-file" },
    { .name = "expect" },
    { .name = "persist" },
    { .name = "keep-going" },
    { .name = "save-journey" },
    { .name = "save-session" },
    { .name = "force" },
    { .name = "update-baselines" },
    { .name = "compare" },
    { .name = "page" },
    { .name = "json" },
    { 0 },
};

struct WtVisit {
    const GPtrArray *options;
    WtArgs *first_args;
    WtArgs *args;   /* of the latest command, if that is not the first */
    GStrv standing; /* the flags that hold on */
    WtFlow *flow;
    WtEngine *engine;
    WtRunOptions run_options;
    WtRun *run; /* NULL unless the page is open */
    WtNews *news;
    GHashTable *printed; /* the findings that have been, each with `edits` at that time */
    int commands;
    int edits; /* how many commands have come after an edit of the app's source */
};

WtVisit *wt_visit_new(const GPtrArray *options)
{
    WtVisit *visit = g_new(WtVisit, 1);
    *visit = (WtVisit){ .options = options,
                        .news = wt_news_new(),
                        .printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return visit;
}

static WtResult *close_run(WtVisit *visit, GError **error)
{
    wt_keeper_watch(NULL, NULL);
    return wt_run_close(g_steal_pointer(&visit->run), error);
}

void wt_visit_free(WtVisit *visit)
{
    g_autoptr(WtResult) unreported = visit->run ? close_run(visit, NULL) : NULL;
    g_clear_pointer(&visit->engine, wt_engine_free);
    g_clear_pointer(&visit->flow, wt_flow_free);
    g_clear_pointer(&visit->args, wt_args_free);
    g_clear_pointer(&visit->first_args, wt_args_free);
    g_strfreev(visit->standing);
    wt_news_free(visit->news);
    g_hash_table_unref(visit->printed);
    g_free(visit);
}

bool wt_visit_is_open(const WtVisit *visit)
{
    return visit->run != NULL;
}

static void keep_standing_flags(WtVisit *visit, const WtArgs *args)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    wt_args_spell_flags(args, one_command_flags, words);
    g_strfreev(visit->standing);
    visit->standing = g_strv_builder_end(words);
}

/* By now any update that an edit set off has come, and it may have reloaded the page. */
static void on_resumed(WtRun *run, void *data)
{
    wt_news_begin(((WtVisit *)data)->news, run);
}

static void on_judged(WtRun *run, void *data)
{
    WtVisit *visit = data;
    if (wt_run_follows_edit(run))
        visit->edits++;
    /* After a build error, all that is new is the dev server's overlay. */
    if (wt_run_goes_on(run) && wt_run_can_go_on(run) &&
        !wt_draft_count_problems(wt_run_get_draft(run), wt_kinds[WT_KIND_BUILD_ERRORS].name))
        wt_news_gather(visit->news, run);
}

static WtResult *judge(WtVisit *visit, GError **error)
{
    return wt_run_can_go_on(visit->run) ? wt_run_judge_part(visit->run, error)
                                        : close_run(visit, error);
}

static void wake(void *context)
{
    wt_context_wake(context);
}

static void hand_to_keeper(WtContext *context)
{
    int group;
    const char *profile = wt_browser_get_profile(wt_context_get_browser(context), &group);
    if (profile) {
        wt_keeper_guard_group(group);
        wt_keeper_guard_folder(profile);
    }
    wt_keeper_watch(wake, context);
}

WtResult *wt_visit_open(WtVisit *visit, const char *const *words, GError **error)
{
    WtArgs *args = visit->first_args = wt_args_parse(visit->options, words, error);
    if (!args)
        return NULL;
    wt_args_set_command(args, "inspect");
    keep_standing_flags(visit, args);
    visit->flow = wt_flow_new(wt_args_operands(args)[0]);
    if (!wt_flow_apply_args(visit->flow, args, error) ||
        !(visit->engine = wt_engine_new(args, error)))
        return NULL;
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(visit->engine, visit->flow, error);
    if (!devices ||
        (devices->len > 1 &&
         !wt_fail(error, WT_ERROR_USAGE, "--keep takes one device; give each its own --page")))
        return NULL;
    /* A video would go on being encoded while nobody uses the page. */
    visit->run_options =
        (WtRunOptions){ .evidence = wt_evidence_from_args(args, false) & ~WT_EVIDENCE_VIDEO,
                        .in_parts = true,
                        .resumed = on_resumed,
                        .judged = on_judged,
                        .data = visit };
    visit->run = wt_run_open(visit->engine, visit->flow, &visit->run_options, error);
    if (!visit->run)
        return NULL;
    hand_to_keeper(wt_run_get_context(visit->run));
    wt_run_perform(visit->run);
    return wt_interrupted() ? close_run(visit, error) : judge(visit, error);
}

static bool perform(WtVisit *visit, const char *const *words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)visit->standing);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autoptr(WtArgs) args = wt_args_parse(visit->options, (const char *const *)all, error);
    g_autoptr(WtFlow) flow = wt_flow_new("");
    /* A `use:` keeps its values under the flow's name, and its clean-up needs them at the end. */
    flow->name = g_strdup_printf("command %d", ++visit->commands);
    if (!args || !wt_flow_apply_args(flow, args, error))
        return false;
    if (!wt_engine_set_args(visit->engine, args, error) ||
        !wt_run_perform_more(visit->run, g_steal_pointer(&flow), error)) {
        wt_engine_set_args(visit->engine, visit->args ? visit->args : visit->first_args, NULL);
        return false;
    }
    keep_standing_flags(visit, args);
    g_clear_pointer(&visit->args, wt_args_free);
    visit->args = g_steal_pointer(&args);
    return true;
}

WtResult *wt_visit_do(WtVisit *visit, const char *const *words, GError **error)
{
    return perform(visit, words, error) ? judge(visit, error) : NULL;
}

WtResult *wt_visit_close(WtVisit *visit, const char *const *words, GError **error)
{
    return perform(visit, words, error) ? close_run(visit, error) : NULL;
}

static bool has_work(void *unused G_GNUC_UNUSED)
{
    return wt_keeper_has_work();
}

bool wt_visit_idle(WtVisit *visit)
{
    g_autoptr(GError) error = NULL;
    return wt_run_idle(visit->run, has_work, NULL, &error) ||
           wt_error_is(error, WT_ERROR_INTERRUPTED);
}

/* Such a warning is about how things stand, and so comes again with each command. */
static bool is_lasting(const cJSON *finding)
{
    const char *kinds[] = { wt_kinds[WT_KIND_UNRUN_CHANGES].name, wt_kinds[WT_KIND_OVERFLOW].name,
                            wt_kinds[WT_KIND_LEAKED_VALUES].name, "changes", NULL };
    return g_strv_contains(kinds, wt_json_text(finding, "kind"));
}

/* A command repeats what has happened again. The end of the visit repeats only which changed lines
 * never ran. */
static bool is_worth_repeating(const cJSON *warning, bool is_whole)
{
    return is_whole ? wt_json_is(warning, "kind", wt_kinds[WT_KIND_UNRUN_CHANGES].name)
                    : !is_lasting(warning);
}

/* Notes that the finding has been printed. Returns whether it is new or, with since_edit, whether
 * it was last printed before the latest edit. */
static bool note_printed(WtVisit *visit, const cJSON *finding, bool since_edit)
{
    if (g_hash_table_size(visit->printed) >= MOST_REMEMBERED)
        g_hash_table_remove_all(visit->printed);
    char *key =
        g_strjoin(" ", wt_json_text(finding, "kind"), wt_json_text(finding, "message"), NULL);
    void *edits;
    bool known = g_hash_table_lookup_extended(visit->printed, key, NULL, &edits);
    g_hash_table_insert(visit->printed, key, GINT_TO_POINTER(visit->edits));
    return !known || (since_edit && GPOINTER_TO_INT(edits) != visit->edits);
}

void wt_visit_print(WtVisit *visit, GString *text, const WtResult *result, const char *report_path)
{
    const cJSON *json = wt_result_get_json(result);
    bool is_whole = wt_json_get(json, "parts") != NULL;
    cJSON *shown = cJSON_Duplicate(json, true);
    wt_json_set(shown, "{warnings:[]}");
    WT_JSON_EACH(warning, wt_json_findings(json, WT_WARNING))
        if (note_printed(visit, warning, !is_whole) || is_worth_repeating(warning, is_whole))
            wt_json_push(wt_json_get(shown, "warnings"), "%j", warning);
    WT_JSON_EACH(problem, wt_json_findings(json, WT_PROBLEM))
        note_printed(visit, problem, false);
    WT_JSON_EACH(step, is_whole ? wt_json_get(shown, "steps") : NULL) {
        cJSON_DeleteItemFromObjectCaseSensitive(step, "output");
        cJSON_DeleteItemFromObjectCaseSensitive(step, "evalResult");
        cJSON_DeleteItemFromObjectCaseSensitive(step, "screenshot");
    }
    g_autoptr(WtResult) brief = wt_result_from_stored(shown);
    wt_terminal_print_run(text, brief, report_path);
    wt_news_print(text, result);
}
