#include "features/verify/goals.h"

#include "base/list.h"
#include "features/verify/markup.h"
#include "features/verify/statements.h"
#include "source/tally.h"

struct WtGoals {
    WtChanges *changes;
    const char *base;
    WtCoverage *coverage;
    cJSON *tally;
    cJSON *phrases;   /* [{path, line, text}] */
    GHashTable *seen; /* the texts of those that a page showed */
    GPtrArray *list;
    GPtrArray *uses; /* of WtUse; shared with the goals that are like these */
};

/* What is known of a goal's lines while they are gathered. */
typedef struct {
    WtGoal *goal;
    const WtFunction *function;
    bool some_ran, some_idle;
} Gathering;

static void free_goal(void *data)
{
    g_free(((WtGoal *)data)->name);
    g_free(data);
}

static WtGoal *add_goal(WtGoals *goals, const WtChange *change, int line, WtGoalState state)
{
    WtGoal goal = { .change = change,
                    .first = line,
                    .last = line,
                    .open_line = line,
                    .state = state,
                    .is_outside = true };
    g_ptr_array_add(goals->list, g_memdup2(&goal, sizeof goal));
    return goals->list->pdata[goals->list->len - 1];
}

static const cJSON *find_tally(const WtGoals *goals, const char *path)
{
    WT_JSON_EACH(file, wt_json_get(goals->tally, "files"))
        if (wt_json_is(file, "path", path))
            return file;
    return NULL;
}

static void read_states(WtLineState *lines, const cJSON *tally)
{
    WT_JSON_EACH(number, wt_json_get(tally, "notRun"))
        lines[number->valueint] = WT_LINE_NOT_RUN;
    WT_JSON_EACH(number, wt_json_get(tally, "partlyRun"))
        lines[number->valueint] = WT_LINE_PARTLY;
    WT_JSON_EACH(number, wt_json_get(tally, "ran"))
        lines[number->valueint] = WT_LINE_RAN;
}

/* The innermost function around a line. One that only starts on a line that ran, as a listener does
 * beside a changed label, is not what changed. */
static const WtFunction *find_function(const WtFileCoverage *file, int line, WtLineState state)
{
    const WtFunction *found = NULL;
    for (guint i = 0; file && i < file->functions->len; i++) {
        const WtFunction *function = &g_array_index(file->functions, WtFunction, i);
        bool starts_here = function->first == line;
        if (function->first > line || function->last < line ||
            (state == WT_LINE_GAP && starts_here) || (state == WT_LINE_RAN && !function->ran))
            continue;
        /* Of several on one line, the one that has yet to run counts. */
        if (!found || found->first != function->first || found->ran)
            found = function;
    }
    return found;
}

static int count_functions_run(const WtFileCoverage *file)
{
    int count = 0;
    for (guint i = 0; i < file->functions->len; i++)
        count += g_array_index(file->functions, WtFunction, i).ran;
    return count;
}

static bool shows_phrase(const WtGoals *goals, const WtGoal *goal, bool *has_phrase)
{
    WT_JSON_EACH(phrase, goals->phrases) {
        int line = wt_json_int(phrase, "line");
        if (!wt_json_is(phrase, "path", goal->change->path) || line < goal->first ||
            line > goal->last)
            continue;
        *has_phrase = true;
        if (g_hash_table_contains(goals->seen, wt_json_text(phrase, "text")))
            return true;
    }
    return false;
}

/* A page can show some of a goal's markup while a handler, or a branch of the template, has not
 * run. */
static bool hides_code(const WtGoals *goals, const WtGoal *goal)
{
    const WtChange *change = goal->change;
    bool is_in_branch = false;
    for (int line = goal->first; line <= goal->last; line++) {
        const char *text = wt_lines_get(change->new, line);
        WtGoal alone = { .change = change, .first = line, .last = line };
        bool has_phrase = false;
        is_in_branch = is_in_branch || wt_markup_opens_branch(text);
        if (is_in_branch && wt_diff_find(change->hunks, line) &&
            !shows_phrase(goals, &alone, &has_phrase) && (has_phrase || wt_markup_computes(text)))
            return true;
    }
    return wt_markup_adds_handler(change, goal->first, goal->last);
}

static WtGoalState judge(const WtGoals *goals, const Gathering *gathered,
                         const WtFileCoverage *file)
{
    const WtGoal *goal = gathered->goal;
    const char *path = goal->change->path;
    bool has_phrase = false;
    if (wt_file_kind(path) == WT_FILE_PAGE &&
        !wt_markup_find_element(goal->change->new, goal->first, "script|style"))
        return shows_phrase(goals, goal, &has_phrase)
                   ? (hides_code(goals, goal) ? WT_GOAL_PARTLY : WT_GOAL_DONE)
               : has_phrase ? WT_GOAL_NOT_LOADED
                            : WT_GOAL_UNOBSERVABLE;
    if (!file)
        return wt_change_is_never_loaded(goal->change) ? WT_GOAL_UNOBSERVABLE : WT_GOAL_NOT_LOADED;
    if (file->stale || goal->thrown_line || (gathered->function && !gathered->function->ran) ||
        (gathered->some_idle && !gathered->some_ran))
        return WT_GOAL_NOT_RUN;
    if (!gathered->some_ran && !gathered->function)
        return WT_GOAL_UNOBSERVABLE;
    /* A module's top level runs on any page that loads it, but matters where its functions run. */
    bool is_unused =
        goal->is_outside && !goal->is_style && file->functions->len && !count_functions_run(file);
    return gathered->some_idle || is_unused ? WT_GOAL_PARTLY : WT_GOAL_DONE;
}

static Gathering *find_gathering(GArray *all, const WtFunction *function, int line)
{
    for (guint i = all->len; i-- > 0;) {
        Gathering *gathered = &g_array_index(all, Gathering, i);
        if (gathered->function == function && (function || gathered->goal->last + 2 >= line))
            return gathered;
    }
    return NULL;
}

static void gather_line(Gathering *gathered, int line, WtLineState state)
{
    WtGoal *goal = gathered->goal;
    /* A statement with no counts was left out of every copy that was loaded. */
    bool is_dropped = state == WT_LINE_UNOBSERVED && !goal->is_style && !gathered->function &&
                      wt_line_is_statement(wt_lines_get(goal->change->new, line));
    bool is_idle = state == WT_LINE_NOT_RUN || state == WT_LINE_PARTLY || is_dropped;
    goal->last = line;
    goal->open_line = is_idle && !gathered->some_idle ? line : goal->open_line;
    gathered->some_idle = gathered->some_idle || is_idle;
    gathered->some_ran = gathered->some_ran || state >= WT_LINE_PARTLY || state == WT_LINE_GAP;
}

static void add_file(WtGoals *goals, const WtChange *change)
{
    const WtFileCoverage *file = g_hash_table_lookup(goals->coverage->files, change->path);
    g_autofree WtLineState *lines = wt_change_mark_lines(change);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Gathering));
    read_states(lines, file ? find_tally(goals, change->path) : NULL);
    for (int line = 1; line <= change->new->count; line++) {
        if (!lines[line])
            continue;
        const WtFunction *function = find_function(file, line, lines[line]);
        if (!find_gathering(all, function, line)) {
            WtGoal *goal = add_goal(goals, change, line, WT_GOAL_NOT_LOADED);
            goal->name = function && *function->name ? g_strdup(function->name) : NULL;
            goal->is_outside = !function;
            goal->is_entered = function && function->ran;
            goal->is_stale = file && file->stale;
            goal->is_unsure = file && file->has_doubts && (!function || function->ran);
            goal->is_style = wt_file_kind(change->path) == WT_FILE_STYLE ||
                             (wt_file_kind(change->path) & (WT_FILE_COMPONENT | WT_FILE_PAGE) &&
                              wt_markup_find_element(change->new, line, "style"));
            g_array_append_val(all, ((Gathering){ .goal = goal, .function = function }));
        }
        Gathering *gathered = find_gathering(all, function, line);
        gather_line(gathered, line, lines[line]);
        if (file && function && lines[line] >= WT_LINE_PARTLY && !gathered->goal->is_style &&
            !file->has_doubts && !gathered->goal->thrown_line &&
            wt_line_always_throws(file, function, line))
            gathered->goal->thrown_line = line;
    }
    for (guint i = 0; i < all->len; i++) {
        const Gathering *gathered = &g_array_index(all, Gathering, i);
        gathered->goal->state = judge(goals, gathered, file);
    }
    /* A file that was only moved has to load from its new place. */
    if (!all->len)
        add_goal(goals, change, 0,
                 file                 ? WT_GOAL_DONE
                 : change->new->count ? WT_GOAL_NOT_LOADED
                                      : WT_GOAL_UNOBSERVABLE);
}

static bool has_run(const WtGoals *goals, const WtUse *use)
{
    const WtFileCoverage *file = g_hash_table_lookup(goals->coverage->files, use->path);
    return file && wt_place_has_run(file, use->line, use->column);
}

/* Whether anything has read the value that `like` is a use of. */
static bool is_read(const WtGoals *goals, const WtUse *like)
{
    WT_EACH(const WtUse, use, goals->uses)
        if (use->change == like->change && use->changed_line == like->changed_line &&
            has_run(goals, use))
            return true;
    return false;
}

static void await_users(WtGoals *goals, const WtChange *change)
{
    const WtUse *dangling = NULL;
    WT_EACH(const WtUse, use, goals->uses) {
        if (!g_str_equal(use->change->path, change->path) || has_run(goals, use))
            continue;
        dangling = dangling || use->changed_line ? dangling : use;
        WtGoal *goal = (WtGoal *)wt_goals_find(goals, change->path, use->changed_line);
        if (use->changed_line && goal && goal->is_outside && wt_goal_is_reached(goal)) {
            goal->state = is_read(goals, use) ? WT_GOAL_PARTLY : WT_GOAL_NOT_RUN;
            goal->idle_use = use;
        }
    }
    if (dangling)
        add_goal(goals, dangling->change, 0, WT_GOAL_NOT_RUN)->idle_use = dangling;
}

/* Unlike a single run, a search has looked for each file, so one that it never met did not run. */
static bool should_run(const WtChange *change, void *changes)
{
    return wt_file_is_code(change->path) && wt_file_kind(change->path) != WT_FILE_PAGE &&
           wt_change_needs_proof(changes, change) &&
           !wt_change_is_never_loaded(wt_changes_load(changes, change->path));
}

static void list_goals(WtGoals *goals)
{
    cJSON_Delete(goals->tally);
    goals->tally = wt_tally(goals->coverage, goals->base, should_run, goals->changes);
    g_ptr_array_set_size(goals->list, 0);
    WT_EACH(const WtChange, change, goals->changes->files) {
        if (!wt_change_needs_proof(goals->changes, change))
            continue;
        if (change->deleted || !wt_file_is_code(change->path))
            add_goal(goals, change, 0, WT_GOAL_UNOBSERVABLE);
        else
            add_file(goals, wt_changes_load(goals->changes, change->path));
        await_users(goals, change);
    }
}

WtGoals *wt_goals_new(WtChanges *changes, const char *base)
{
    WtGoals *goals = g_new(WtGoals, 1);
    *goals = (WtGoals){ .changes = changes,
                        .base = base,
                        .coverage = wt_coverage_new(changes),
                        .phrases = cJSON_CreateArray(),
                        .uses = wt_uses_new(),
                        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .list = g_ptr_array_new_with_free_func(free_goal) };
    list_goals(goals);
    return goals;
}

WtGoals *wt_goals_new_like(const WtGoals *goals)
{
    WtGoals *like = wt_goals_new(goals->changes, goals->base);
    g_ptr_array_unref(like->uses);
    like->uses = g_ptr_array_ref(goals->uses);
    WT_JSON_EACH(phrase, goals->phrases)
        wt_json_push(like->phrases, "%j", phrase);
    return like;
}

void wt_goals_free(WtGoals *goals)
{
    g_ptr_array_unref(goals->list);
    g_ptr_array_unref(goals->uses);
    g_hash_table_unref(goals->seen);
    cJSON_Delete(goals->phrases);
    cJSON_Delete(goals->tally);
    wt_coverage_free(goals->coverage);
    g_free(goals);
}

const GPtrArray *wt_goals_list(const WtGoals *goals)
{
    return goals->list;
}

const WtGoal *wt_goals_find(const WtGoals *goals, const char *path, int line)
{
    const WtGoal *found = NULL;
    WT_EACH(const WtGoal, goal, goals->list)
        if (g_str_equal(goal->change->path, path) && goal->first <= line && line <= goal->last)
            found = goal;
    return found;
}

void wt_goals_add(WtGoals *goals, const WtCoverage *coverage, const cJSON *phrases)
{
    if (coverage)
        wt_coverage_merge(goals->coverage, coverage);
    WT_JSON_EACH(phrase, phrases)
        if (cJSON_IsString(phrase))
            g_hash_table_add(goals->seen, g_strdup(phrase->valuestring));
    list_goals(goals);
}

void wt_goals_find_uses(WtGoals *goals, const GPtrArray *sources)
{
    WT_EACH(const WtChange, change, goals->changes->files)
        if (!change->deleted && wt_file_may_run_on_server(change->path) &&
            wt_change_needs_proof(goals->changes, change) &&
            !wt_change_is_never_loaded(wt_changes_load(goals->changes, change->path)))
            wt_uses_find(goals->uses, wt_changes_load(goals->changes, change->path), sources);
    WT_EACH(const WtUse, use, goals->uses)
        wt_changes_follow(goals->changes, use->path);
    list_goals(goals);
}

void wt_goals_find_phrases(WtGoals *goals,
                           bool (*is_unique)(const char *text, const char *path, void *data),
                           void *data)
{
    WT_EACH(const WtGoal, goal, goals->list) {
        const WtChange *change = goal->change;
        for (int line = goal->first; line && line <= goal->last; line++) {
            if (wt_file_kind(change->path) != WT_FILE_PAGE || !wt_diff_find(change->hunks, line))
                continue;
            g_autoptr(cJSON) texts = wt_markup_list_texts(wt_lines_get(change->new, line), true);
            WT_JSON_EACH(text, texts)
                if (cJSON_GetArraySize(goals->phrases) < WT_PHRASE_LIMIT &&
                    !strstr(change->old->text, text->valuestring) &&
                    is_unique(text->valuestring, change->path, data))
                    wt_json_push(goals->phrases, "{path:%s,line:%d,text:%j}", change->path, line,
                                 text);
        }
    }
    list_goals(goals);
}

const cJSON *wt_goals_get_phrases(const WtGoals *goals)
{
    return goals->phrases;
}

cJSON *wt_goal_list_texts(const WtGoal *goal)
{
    cJSON *all = cJSON_CreateArray();
    const WtChange *change = goal->change;
    for (int line = goal->first; line && line <= goal->last && !goal->is_style; line++) {
        g_autoptr(cJSON) texts = wt_diff_find(change->hunks, line)
                                     ? wt_markup_list_texts(wt_lines_get(change->new, line), false)
                                     : NULL;
        WT_JSON_EACH(text, texts)
            wt_json_push(all, "{text:%j,isNew:%b}", text,
                         !strstr(change->old->text, text->valuestring));
    }
    return all;
}

const cJSON *wt_goals_get_tally(const WtGoals *goals)
{
    return goals->tally;
}

int wt_goals_count_lines_run(const WtGoals *goals)
{
    int count = (int)g_hash_table_size(goals->seen);
    WT_JSON_EACH(file, wt_json_get(goals->tally, "files"))
        count += cJSON_GetArraySize(wt_json_get(file, "ran")) +
                 cJSON_GetArraySize(wt_json_get(file, "partlyRun"));
    return count;
}

int wt_goals_count_functions_run(const WtGoals *goals)
{
    int count = 0;
    WT_EACH(const WtChange, change, goals->changes->files) {
        const WtFileCoverage *file = g_hash_table_lookup(goals->coverage->files, change->path);
        count += file ? 1 + count_functions_run(file) : 0;
    }
    return count;
}

char *wt_goal_describe_place(const WtGoal *goal)
{
    GString *place = g_string_new(goal->change->path);
    if (goal->first)
        wt_span_print(g_string_append_c(place, ':'), goal->first, goal->last);
    return g_string_free(place, FALSE);
}
