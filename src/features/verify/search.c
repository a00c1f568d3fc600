#include "features/verify/search.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "features/verify/markup.h"
#include "features/verify/moves.h"
#include "features/verify/proofs.h"
#include "run/parts.h"
#include "source/memory.h"

/* How many moves in a row may bring nothing, when what is left is: */
#define PATIENCE_FOR_BRANCHES 20
#define PATIENCE_BEHIND_A_WRITE 15
#define PATIENCE_FOR_UNOBSERVABLE 8
#define PATIENCE_AFTER_A_FAILURE 5
#define PATIENCE_BESIDE_PROOF 2

#define LONGEST_TRAIL 25 /* steps, after which a page is loaded afresh */
#define MOST_SETTINGS 4
#define MOST_STOPPED 10
#define LIKELY 50

typedef struct {
    const WtSearchOptions *options;
    WtSearchRecord *record;
    WtGoals *goals;
    WtFaults faults;
    GPtrArray *known_pages;
    cJSON *settings, *selectors; /* what the changed CSS rules name */
    WtLeads *leads;
    WtMoves *moves;
    WtWalk *walk;
    cJSON *view; /* what listOffers said of the walk's page */
    WtDeadline budget;
    int fruitless;            /* moves since a changed line last ran for the first time */
    double stopped_relevance; /* of the likeliest move whose write was stopped */
} Search;

static void clear_search(Search *search)
{
    g_clear_pointer(&search->walk, wt_walk_free);
    g_clear_pointer(&search->moves, wt_moves_free);
    g_clear_pointer(&search->leads, wt_leads_free);
    g_ptr_array_unref(search->known_pages);
    g_hash_table_unref(search->faults.known);
    cJSON_Delete(search->settings);
    cJSON_Delete(search->selectors);
    cJSON_Delete(search->view);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

void wt_search_record_clear(WtSearchRecord *record)
{
    cJSON_Delete(record->proofs);
    cJSON_Delete(record->stopped);
    cJSON_Delete(record->tried);
    g_free(record->avoided);
    g_free(record->sign_in);
}

/* Getting ready */

static bool is_unique(const char *text, const char *path, void *data)
{
    const Search *search = data;
    WT_EACH(const WtSourceFile, file, search->options->sources)
        if (!g_str_equal(file->path, path) && strstr(file->lines->text, text))
            return false;
    return true;
}

static void note_known_page(const cJSON *flow, void *data)
{
    Search *search = data;
    const char *url = wt_json_string(flow, "url");
    WT_EACH(const WtGoal, goal, url ? wt_goals_list(search->goals) : NULL) {
        const cJSON *file =
            cJSON_GetObjectItemCaseSensitive(wt_json_get(flow, "files"), goal->change->path);
        /* A dev server loads every module on every page, so some of the file must have run. */
        WT_JSON_EACH(function, wt_json_get(file, "functions")) {
            if (cJSON_IsTrue(cJSON_GetArrayItem(function, 2))) {
                g_ptr_array_add(search->known_pages, g_strdup(url));
                return;
            }
        }
    }
}

static void add_once(cJSON *list, const cJSON *item, int limit)
{
    WT_JSON_EACH(known, list)
        if (cJSON_Compare(known, item, true))
            return;
    if (cJSON_GetArraySize(list) < limit)
        wt_json_push(list, "%j", item);
}

static void read_rules(Search *search)
{
    g_autoptr(GPtrArray) devices =
        wt_engine_list_devices(search->options->walker.engine, NULL, NULL);
    int usual_width = devices ? ((WtDevice *)devices->pdata[0])->width : 0;
    WT_EACH(const WtGoal, goal, wt_goals_list(search->goals)) {
        for (int line = goal->first; goal->is_style && line <= goal->last; line++) {
            g_autoptr(cJSON) rule = wt_markup_read_rule(goal->change->new, line);
            bool is_wide_enough =
                wt_json_true(rule, "isLeast") && wt_json_int(rule, "width") <= usual_width;
            g_autoptr(cJSON) setting =
                wt_json_new("{width?:%j,colorScheme?:%j,reducedMotion?:%j}",
                            is_wide_enough ? NULL : wt_json_get(rule, "width"),
                            wt_json_get(rule, "colorScheme"), wt_json_get(rule, "reducedMotion"));
            if (setting->child)
                add_once(search->settings, setting, MOST_SETTINGS);
            WT_JSON_EACH(selector, wt_json_get(rule, "selectors"))
                if (*wt_json_text(selector, "verb"))
                    add_once(search->selectors, selector, WT_PHRASE_LIMIT);
        }
    }
}

static void follow_leads(Search *search)
{
    WtLeads *earlier = search->leads;
    search->leads = wt_leads_new(search->options->sources, search->goals);
    wt_moves_follow(search->moves, search->leads);
    g_clear_pointer(&earlier, wt_leads_free);
}

static void prepare(Search *search)
{
    const WtSearchOptions *options = search->options;
    WtEngine *engine = options->walker.engine;
    wt_goals_find_phrases(search->goals, is_unique, search);
    wt_memory_each(wt_engine_get_project(engine), note_known_page, search);
    read_rules(search);
    search->moves = wt_moves_new(&(WtMovesOptions){ engine, search->options->sources,
                                                    options->named, search->known_pages,
                                                    search->settings, options->walker.writes });
    follow_leads(search);
}

/* When to stop */

static int count_goals(const Search *search, WtGoalState least, WtGoalState most)
{
    int count = 0;
    WT_EACH(const WtGoal, goal, wt_goals_list(search->goals))
        count += goal->state >= least && goal->state <= most;
    return count;
}

static bool has_observable_work(const Search *search)
{
    return count_goals(search, WT_GOAL_NOT_LOADED, WT_GOAL_PARTLY) > 0;
}

/* A goal that has crashed is as far as it will get. */
static bool has_goal_beside_failures(const Search *search)
{
    WT_EACH(const WtGoal, goal, wt_goals_list(search->goals))
        if (wt_goal_is_missed(goal) && !goal->is_entered && !goal->thrown_line)
            return true;
    return false;
}

static int find_patience(const Search *search)
{
    if (search->faults.failures)
        return has_goal_beside_failures(search) && wt_goals_count_lines_run(search->goals)
                   ? PATIENCE_AFTER_A_FAILURE
                   : 0;
    if (has_goal_beside_failures(search))
        return search->stopped_relevance >= LIKELY ? PATIENCE_BEHIND_A_WRITE : G_MAXINT;
    if (has_observable_work(search))
        return PATIENCE_FOR_BRANCHES;
    if (!count_goals(search, WT_GOAL_UNOBSERVABLE, WT_GOAL_UNOBSERVABLE))
        return 0;
    return count_goals(search, WT_GOAL_DONE, WT_GOAL_DONE) ? PATIENCE_BESIDE_PROOF
                                                           : PATIENCE_FOR_UNOBSERVABLE;
}

/* One move */

static bool end_walk(Search *search, bool is_sound, GError **error)
{
    g_autoptr(WtWalk) walk = g_steal_pointer(&search->walk);
    g_clear_pointer(&search->view, cJSON_Delete);
    WtPartState state;
    return !walk || (wt_walk_end(walk, error) &&
                     (!is_sound || wt_faults_judge(&search->faults, walk, &(WtPartContext){ 0 },
                                                   &state, error)));
}

static void look(Search *search)
{
    const WtProject *project = wt_engine_get_project(search->options->walker.engine);
    const char *test_id = wt_json_string(wt_project_get_config(project), "testIdAttribute");
    cJSON_Delete(search->view);
    search->view = wt_walk_ask(search->walk, "listOffers",
                               wt_json_new("[%J,%j,%s]", wt_walk_list_listeners(search->walk),
                                           search->selectors, test_id ? test_id : "data-testid"));
    if (search->view)
        wt_json_set(search->view, "{setting:%s}", wt_json_text(search->walk->trail, "setting"));
}

static void note_stopped(Search *search, const WtMove *move)
{
    cJSON *stopped = search->record->stopped;
    g_autoptr(cJSON) write =
        search->walk->stopped ? wt_json_new("%s", search->walk->stopped) : NULL;
    if (!write)
        return;
    add_once(stopped, write, MOST_STOPPED);
    if (move->relevance <= search->stopped_relevance)
        return;
    search->stopped_relevance = move->relevance;
    WT_JSON_EACH(known, stopped) {
        if (cJSON_Compare(known, write, true)) {
            cJSON_InsertItemInArray(stopped, 0, cJSON_DetachItemViaPointer(stopped, known));
            break;
        }
    }
}

/* Counts what the walk has run. Returns whether more of the changed files ran than before. */
static bool credit(Search *search, const cJSON *way, bool proves)
{
    int lines = wt_goals_count_lines_run(search->goals);
    int functions = wt_goals_count_functions_run(search->goals);
    guint goals = wt_goals_list(search->goals)->len;
    g_autoptr(cJSON) phrases = wt_walk_find_phrases(search->walk, search->goals);
    wt_goals_add(search->goals, search->walk->coverage, phrases);
    if (proves)
        wt_proofs_update(search->record->proofs, search->goals, search->walk, way,
                         search->options->folder);
    bool has_advanced = wt_goals_count_lines_run(search->goals) > lines;
    if (has_advanced)
        search->fruitless = 0;
    if ((has_advanced || goals != wt_goals_list(search->goals)->len) && find_patience(search))
        follow_leads(search);
    return has_advanced || wt_goals_count_functions_run(search->goals) > functions;
}

/* Judges the walk's latest part, and counts what it ran. The walk ends unless it can go on. */
static bool judge(Search *search, const WtMove *move, const cJSON *way, bool *got_closer,
                  GError **error)
{
    WtPartContext context = { way, move->is_start, move->is_named };
    WtPartState state;
    note_stopped(search, move);
    if (!wt_faults_judge(&search->faults, search->walk, &context, &state, error))
        return false;
    if (state == WT_PART_SOUND || state == WT_PART_FAILED)
        *got_closer = credit(search, way, state == WT_PART_SOUND) || *got_closer;
    return state == WT_PART_SOUND || end_walk(search, false, error);
}

static bool open_page(Search *search, const cJSON *way, GError **error)
{
    const WtSearchOptions *options = search->options;
    bool is_first = !search->budget.end;
    g_autoptr(cJSON) start = cJSON_Duplicate(way, true);
    if (is_first && options->walker.writes)
        wt_json_set(start, "{reset:true}");
    if (!end_walk(search, true, error) ||
        !(search->walk = wt_walk_open(&options->walker, start, WT_WALK_TRIAL, NULL, error)))
        return false;
    /* Starting the app and signing in are no part of the search. */
    if (is_first)
        search->budget = wt_deadline_in(options->budget_ms);
    search->record->has_probes |= wt_run_get_probe_folder(search->walk->run) != NULL;
    return true;
}

/* Loads a move's page and does the steps before its own. There is no walk if that went wrong. */
static bool approach(Search *search, WtMove *move, bool *got_closer, GError **error)
{
    const cJSON *steps = wt_json_get(move->before, "steps");
    if (!open_page(search, move->before, error))
        return false;
    g_autoptr(cJSON) page = cJSON_Duplicate(search->walk->trail, true);
    if (!judge(search, move, page, got_closer, error))
        return false;
    if (search->walk && wt_json_first(steps) &&
        (!wt_walk_do(search->walk, steps, NULL, wt_json_true(move->before, "isCommand"), error) ||
         !judge(search, move, move->before, got_closer, error)))
        return false;
    if (search->walk && move->offer)
        look(search);
    return true;
}

static bool has_written(const WtWalk *walk)
{
    WT_JSON_EACH(request, wt_json_get(wt_result_get_json(walk->result), "network.entries"))
        if (!wt_json_is(request, "method", "GET") && !wt_json_true(request, "mocked"))
            return true;
    return false;
}

static bool was_asked(const WtWalk *walk)
{
    WT_JSON_EACH(dialog, wt_json_get(wt_result_get_json(walk->result), "dialogs"))
        if (!wt_json_true(dialog, "accepted"))
            return true;
    return false;
}

/* A page's own selector can hold what the grammar of steps refuses. */
static bool are_steps(const cJSON *texts)
{
    WT_JSON_EACH(text, texts) {
        g_autoptr(WtStep) step = wt_step_parse(text->valuestring, NULL);
        if (!step)
            return false;
    }
    return true;
}

static bool is_at_hand(const Search *search, const WtMove *move)
{
    if (!search->walk || !wt_move_find_in(move, search->view))
        return false;
    /* The steps before a move may have set up what it needs, so they must have been done. */
    const cJSON *trail = wt_json_get(search->walk->trail, "steps");
    const cJSON *wanted = wt_json_first(wt_json_get(move->before, "steps"));
    WT_JSON_EACH(step, trail)
        wanted = wanted && cJSON_Compare(step, wanted, true) ? wanted->next : wanted;
    /* After a stopped write no fault counts, so only what needs that write's step may follow it. */
    int longest = search->walk->has_stopped ? cJSON_GetArraySize(wt_json_get(move->before, "steps"))
                                            : LONGEST_TRAIL;
    return !wanted && cJSON_GetArraySize(trail) <= longest;
}

static bool make_move(Search *search, WtMove *move, GError **error)
{
    WtMoveOutcome outcome = { 0 };
    if (!are_steps(move->steps))
        return true;
    if (!is_at_hand(search, move) && !approach(search, move, &outcome.got_closer, error))
        return false;
    if (!search->walk || (move->offer && !wt_move_find_in(move, search->view))) {
        wt_move_fall_back(move);
        return true;
    }
    g_autofree char *storage = g_strdup(wt_json_text(search->view, "storage"));
    g_autoptr(cJSON) way = wt_way_extend(move->before, move->steps);
    /* The "OK" of a dialog that "Delete" opened is what sends the command. */
    bool is_command = move->is_command || wt_json_true(move->before, "isCommand");
    if (is_command)
        wt_json_set(way, "{isCommand:true}");
    if (wt_json_first(move->steps) &&
        (!wt_walk_do(search->walk, move->steps, NULL, is_command, error) ||
         !judge(search, move, way, &outcome.got_closer, error)))
        return false;
    if (!search->walk || !find_patience(search))
        return true;
    look(search);
    outcome.view = search->view;
    outcome.trail = search->walk->trail;
    outcome.asked = was_asked(search->walk);
    outcome.wrote = has_written(search->walk);
    /* An app may keep its state in memory alone, where only the control's label hints at it. */
    outcome.stored = !wt_json_is(search->view, "storage", storage) ||
                     (!outcome.wrote && !search->walk->stopped &&
                      wt_label_may_store(wt_json_text(move->offer, "label")));
    wt_moves_learn(search->moves, move, &outcome);
    return true;
}

static void show_progress(const Search *search, const WtMove *move)
{
    g_autofree char *text = g_strdup_printf("%s %s", wt_json_text(move->before, "url"),
                                            wt_json_text(move->offer, "label"));
    g_autofree char *masked = wt_mask_text(text);
    g_autofree char *line = wt_text_line(masked, 70);
    int total = (int)wt_goals_list(search->goals)->len;
    wt_progress_update(MIN(count_goals(search, WT_GOAL_PARTLY, WT_GOAL_DONE), total - 1), total,
                       line);
}

static bool explore(Search *search, GError **error)
{
    WtSearchRecord *record = search->record;
    while (search->fruitless < find_patience(search)) {
        record->ran_out = search->budget.end && wt_deadline_passed(&search->budget);
        WtMove *move = record->ran_out ? NULL
                                       : wt_moves_take(search->moves, search->view,
                                                       !has_observable_work(search));
        if (!move)
            break;
        show_progress(search, move);
        search->fruitless++;
        *(move->offer ? &record->controls : &record->pages) += 1;
        double began = wt_now_ms();
        g_autoptr(cJSON) way = wt_way_extend(move->before, move->steps);
        if (!make_move(search, move, error))
            return false;
        wt_json_push(record->tried, "{url:%j,steps:%j,durationMs:%d}", wt_json_get(way, "url"),
                     wt_json_get(way, "steps"), (int)(wt_now_ms() - began));
    }
    return end_walk(search, true, error);
}

bool wt_search(const WtSearchOptions *options, WtGoals *goals, WtDraft *draft,
               WtSearchRecord *record, GError **error)
{
    *record = (WtSearchRecord){ .proofs = cJSON_CreateArray(),
                                .stopped = cJSON_CreateArray(),
                                .tried = cJSON_CreateArray() };
    g_auto(Search) search = {
        .options = options,
        .record = record,
        .goals = goals,
        .faults = { &options->walker, goals, draft, options->folder, &search.budget,
                    .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) },
        .known_pages = g_ptr_array_new_with_free_func(g_free),
        .settings = cJSON_CreateArray(),
        .selectors = cJSON_CreateArray(),
    };
    wt_proofs_update(record->proofs, goals, NULL, NULL, NULL);
    if (!options->budget_ms || !find_patience(&search))
        return true;
    prepare(&search);
    bool done = explore(&search, error);
    int total = (int)wt_goals_list(goals)->len;
    wt_progress_update(total, total, "");
    record->sign_in = search.faults.sign_in;
    record->avoided = g_strdup(wt_moves_get_avoided(search.moves));
    record->has_unexplained = search.faults.has_unexplained;
    if (!done || search.faults.failures)
        return done;
    return wt_proofs_shorten(record->proofs, goals, &options->walker, &search.budget, error) &&
           (!options->saves_journey ||
            wt_proofs_save_journey(record->proofs, &options->walker, draft, error));
}
