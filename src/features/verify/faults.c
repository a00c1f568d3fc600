#include "features/verify/faults.h"

#include "base/file.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "flow/route.h"
#include "report/html.h"
#include "report/picture.h"
#include "suite/pages.h"

#define MOST_SHORTENINGS 6
#define MOST_WARNINGS 20
#define MOST_OF_ONE_PART 3
#define MOST_REFUSALS 3

typedef enum {
    MEANS_NOTHING,
    MEANS_REFUSED,
    MEANS_SPOILED,
    MEANS_FAULT,
} Meaning;

static bool is_kind(const WtFinding *finding, WtKind kind)
{
    return g_str_equal(finding->kind, wt_kinds[kind].name);
}

/* The search chose the page, the step and the values, so much that fails a flow is its own doing.
 */
static Meaning interpret(const WtWalk *walk, const WtFinding *problem, const WtPartContext *context)
{
    bool has_acted = wt_json_first(wt_json_get(walk->trail, "steps")) != NULL;
    if (is_kind(problem, WT_KIND_UNRUN_CHANGES))
        return MEANS_NOTHING;
    if (wt_walk_excuses(walk, problem))
        return MEANS_SPOILED;
    if (problem->cause == WT_CAUSE_STEP || problem->cause == WT_CAUSE_COVERED)
        return walk->froze ? MEANS_FAULT : MEANS_SPOILED;
    if (problem->cause == WT_CAUSE_DOWNLOAD || is_kind(problem, WT_KIND_WRONG_PAGE))
        return MEANS_NOTHING;
    /* A server may well refuse a form of sample values. */
    if (is_kind(problem, WT_KIND_DOCUMENT_4XX))
        return has_acted ? MEANS_NOTHING : context->is_named ? MEANS_FAULT : MEANS_REFUSED;
    return MEANS_FAULT;
}

/* The same for one fault on other pages, and with other records. The caller frees. */
static char *identify(const WtFinding *problem)
{
    if (problem->source.file)
        return g_strdup_printf("%s:%d", problem->source.file, problem->source.line);
    const char *message = problem->message;
    const char *own = problem->subject ? wt_text_after(message, problem->subject) : NULL;
    return g_strcanon(g_strconcat(problem->kind, own ? own : message, NULL),
                      G_CSET_a_2_z G_CSET_A_2_Z, ' ');
}

cJSON *wt_walk_find_phrases(WtWalk *walk, const WtGoals *goals)
{
    const cJSON *phrases = wt_goals_get_phrases(goals);
    return walk->run && wt_json_first(phrases)
               ? wt_walk_ask(walk, "findPhrases", wt_json_new("[%j]", phrases))
               : NULL;
}

WtGoals *wt_walk_measure(WtWalk *walk, const WtGoals *goals)
{
    WtGoals *own = wt_goals_new_like(goals);
    g_autoptr(cJSON) phrases = wt_walk_find_phrases(walk, goals);
    wt_goals_add(own, walk->coverage, phrases);
    return own;
}

WtWalk *wt_walk_replay(const WtWalker *walker, const cJSON *way, const char *folder, GError **error)
{
    g_autoptr(WtWalk) walk = wt_walk_open(walker, way, WT_WALK_TRIAL, folder, error);
    const cJSON *steps = wt_json_get(way, "steps");
    return walk && (!wt_json_first(steps) ||
                    wt_walk_do(walk, steps, NULL, wt_json_true(way, "isCommand"), error))
               ? g_steal_pointer(&walk)
               : NULL;
}

static bool has_changed_frame(const WtGoals *goals, const cJSON *frames)
{
    WT_JSON_EACH(frame, frames)
        if (wt_goals_find(goals, wt_json_text(frame, "file"), wt_json_int(frame, "line")))
            return true;
    return false;
}

/* Whether the problem's place, or any of its callers, is a changed line. */
static bool is_on_changed_line(const WtWalk *walk, const WtGoals *goals, const WtFinding *finding)
{
    static const char *const logs[][2] = { { "serverErrors", "frames" },
                                           { "pageErrors", "sourceFrames" } };
    const WtSource *source = &finding->source;
    for (size_t i = 0; source->file && i < G_N_ELEMENTS(logs); i++)
        WT_JSON_EACH(entry, wt_json_get(wt_result_get_json(walk->result), logs[i][0]))
            if (wt_json_is(entry, "source.file", source->file) &&
                wt_json_int(entry, "source.line") == source->line &&
                has_changed_frame(goals, wt_json_get(entry, logs[i][1])))
                return true;
    return source->file && wt_goals_find(goals, source->file, source->line);
}

/* A name that the edit took away is missed by code that has not changed. */
static bool names_removed_word(const WtChange *change, const char *message)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", message, 0, 0);
    for (char **word = words; change->old && *word; word++)
        if (strlen(*word) > 3 && strstr(change->old->text, *word) &&
            !strstr(change->new->text, *word))
            return true;
    return false;
}

/* A style sheet makes no script throw, unless it is a CSS module, from which scripts take names. */
static bool has_only_styles(const WtGoals *goals)
{
    WT_EACH(const WtGoal, goal, wt_goals_list(goals))
        if (wt_file_kind(goal->change->path) != WT_FILE_STYLE ||
            strstr(goal->change->path, ".module."))
            return false;
    return true;
}

/* A dev server loads every module on every page, so it takes more than loading a changed file.
 * reached has what ran on the way to the problem. */
static bool may_come_from_changes(const WtFinding *problem, const WtGoals *reached)
{
    if (is_kind(problem, WT_KIND_PAGE_ERRORS) && has_only_styles(reached))
        return false;
    if (is_kind(problem, WT_KIND_BUILD_ERRORS) || is_kind(problem, WT_KIND_STALE_CODE) ||
        wt_goals_count_lines_run(reached))
        return true;
    WT_EACH(const WtGoal, goal, wt_goals_list(reached)) {
        const WtChange *change = goal->change;
        bool is_missing = is_kind(problem, WT_KIND_MISSING_CODE) && change->old_path &&
                          strstr(problem->message, wt_path_base(change->old_path));
        if (wt_goal_is_reached(goal) || goal->is_entered || is_missing ||
            !g_strcmp0(problem->source.file, change->path) ||
            names_removed_word(change, problem->message))
            return true;
    }
    return false;
}

/* A fault as one walk showed it. */
typedef struct {
    cJSON *way;
    WtFinding *finding;
    char *report, *picture; /* in the search's folder */
    bool is_related;
} Sighting;

static void clear_sighting(Sighting *sighting)
{
    cJSON_Delete(sighting->way);
    g_clear_pointer(&sighting->finding, wt_finding_free);
    g_free(sighting->report);
    g_free(sighting->picture);
    *sighting = (Sighting){ 0 };
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sighting, clear_sighting)

static WtFinding *copy_finding(const WtFinding *finding, WtLevel level)
{
    g_autoptr(cJSON) json = wt_finding_to_json(finding);
    return wt_finding_from_json(level, json);
}

/* The problems of the walk's result, and the errors that the app only logged although they cut a
 * changed function short. The caller frees the array. */
static GPtrArray *list_problems(const WtWalk *walk, const WtGoals *reached)
{
    GPtrArray *problems = wt_finding_list_new();
    WT_EACH(const WtFinding, problem, wt_result_get_problems(walk->result)) {
        WtFinding *copy = copy_finding(problem, WT_PROBLEM);
        copy->cause = problem->cause;
        copy->subject = g_strdup(problem->subject);
        g_ptr_array_add(problems, copy);
    }
    WT_JSON_EACH(warning, wt_json_findings(wt_result_get_json(walk->result), WT_WARNING)) {
        const WtGoal *goal = wt_goals_find(reached, wt_json_text(warning, "source.file"),
                                           wt_json_int(warning, "source.line"));
        bool is_logged = wt_json_is(warning, "kind", wt_kinds[WT_KIND_CONSOLE_ERRORS].name) ||
                         wt_json_is(warning, "kind", wt_kinds[WT_KIND_LOGGED_ERRORS].name);
        if (goal && is_logged && goal->thrown_line == wt_json_int(warning, "source.line"))
            g_ptr_array_add(problems, wt_finding_from_json(WT_PROBLEM, warning));
    }
    return problems;
}

/* Replaces *sighting if the way shows the fault. */
static bool try_way(WtFaults *faults, const cJSON *way, const char *identity, Sighting *sighting,
                    GError **error)
{
    g_autofree char *name = g_strdup_printf("replay-%d", ++faults->replays);
    g_autofree char *folder = g_build_filename(faults->folder, name, NULL);
    g_autoptr(WtWalk) walk = wt_walk_replay(faults->walker, way, folder, error);
    g_autoptr(WtGoals) reached = walk ? wt_walk_measure(walk, faults->goals) : NULL;
    if (!walk || !wt_walk_end(walk, error))
        return false;
    g_autoptr(GPtrArray) problems = list_problems(walk, reached);
    WT_EACH(const WtFinding, problem, problems) {
        g_autofree char *its = identify(problem);
        if (!g_str_equal(its, identity) || wt_walk_excuses(walk, problem))
            continue;
        const char *picture = wt_picture_choose(walk->result);
        cJSON *shown = cJSON_Duplicate(way, true);
        clear_sighting(sighting);
        *sighting = (Sighting){ shown, copy_finding(problem, WT_PROBLEM),
                                g_build_filename(name, "report.html", NULL),
                                picture ? g_build_filename(name, picture, NULL) : NULL,
                                may_come_from_changes(problem, reached) };
        return wt_html_write_report(walk->result, error);
    }
    wt_file_remove_tree(folder);
    return true;
}

/* Leaves out one step after another, from the last but one. A form's fields mostly stay. */
static bool shorten(WtFaults *faults, const char *identity, Sighting *sighting, GError **error)
{
    int left = MOST_SHORTENINGS;
    for (int i = cJSON_GetArraySize(wt_json_get(sighting->way, "steps")) - 2;
         i >= 0 && left-- > 0 && !wt_deadline_passed(faults->budget); i--) {
        g_autoptr(cJSON) way = cJSON_Duplicate(sighting->way, true);
        cJSON_DeleteItemFromArray(wt_json_get(way, "steps"), i);
        if (!try_way(faults, way, identity, sighting, error))
            return false;
    }
    return true;
}

static void add_way(cJSON *ways, const cJSON *way)
{
    WT_JSON_EACH(known, ways)
        if (cJSON_Compare(wt_json_get(known, "url"), wt_json_get(way, "url"), true) &&
            cJSON_Compare(wt_json_get(known, "steps"), wt_json_get(way, "steps"), true))
            return;
    wt_json_push(ways, "%j", way);
}

/* The page that the steps led to, if it came by a plain load that the search could make too. */
static cJSON *find_landing(const WtFaults *faults, const WtWalk *walk)
{
    const cJSON *last = NULL;
    WT_JSON_EACH(request, wt_json_get(wt_result_get_json(walk->result), "network.entries"))
        last = wt_json_is(request, "resourceType", "document") ? request : last;
    const char *url = wt_json_text(last, "url");
    if (!wt_json_is(last, "method", "GET") || !wt_route_is_page_link(url, NULL) ||
        strstr(url, WT_MASK) ||
        !wt_url_same_origin(url, wt_json_text(wt_result_get_json(walk->result), "requestedUrl")))
        return NULL;
    cJSON *way = cJSON_Duplicate(walk->trail, true);
    wt_json_set(way, "{url:%s,steps:[]}", wt_pages_target(faults->walker->engine, url));
    return way;
}

static bool confirm(WtFaults *faults, const WtWalk *walk, const WtPartContext *context,
                    const char *identity, Sighting *sighting, GError **error)
{
    g_autoptr(cJSON) ways = cJSON_CreateArray();
    g_autoptr(cJSON) landing = find_landing(faults, walk);
    if (landing)
        add_way(ways, landing);
    if (context->way)
        add_way(ways, context->way);
    int short_ways = cJSON_GetArraySize(ways);
    add_way(ways, walk->trail);
    WT_JSON_EACH(way, ways) {
        if (!try_way(faults, way, identity, sighting, error))
            return false;
        if (sighting->way)
            return short_ways > 0 || shorten(faults, identity, sighting, error);
        short_ways--;
    }
    return true;
}

/* The finding's message, as a sentence about its page. The caller frees. */
static char *describe(const WtFinding *problem, const cJSON *way)
{
    const char *url = wt_json_text(way, "url");
    bool threw = is_kind(problem, WT_KIND_PAGE_ERRORS) || is_kind(problem, WT_KIND_LATE_ERRORS);
    bool caught =
        is_kind(problem, WT_KIND_CAUGHT_ERRORS) || is_kind(problem, WT_KIND_CONSOLE_ERRORS);
    g_autofree char *page = wt_text_line(url, 80);
    return g_strconcat(page,
                       threw    ? " threw "
                       : caught ? " caught a crash: "
                                : ": ",
                       problem->message, NULL);
}

static void report(WtFaults *faults, const Sighting *sighting, WtLevel level, const char *remark)
{
    GPtrArray *findings = wt_draft_get_findings(faults->draft);
    if (level == WT_WARNING && findings->len >= MOST_WARNINGS)
        return;
    WtFinding *finding = wt_draft_take(faults->draft, copy_finding(sighting->finding, level));
    g_autofree char *sentence = describe(finding, sighting->way);
    g_free(finding->message);
    finding->message = g_strconcat(sentence, remark, NULL);
    finding->step = 0;
    finding->count = 1;
    faults->failures += level == WT_PROBLEM;
    faults->has_unexplained = faults->has_unexplained || level == WT_WARNING;
    g_autofree char *command =
        wt_way_print_command(sighting->way, wt_engine_get_args(faults->walker->engine));
    wt_json_push(wt_json_ensure_array(wt_draft_get_json(faults->draft), "faults"),
                 "{message:%s,url:%j,steps:%j,rerun:%s,report?:%s,screenshot?:%s}",
                 finding->message, wt_json_get(sighting->way, "url"),
                 wt_json_get(sighting->way, "steps"), command, sighting->report, sighting->picture);
}

static bool judge_fault(WtFaults *faults, WtWalk *walk, const WtFinding *problem,
                        const WtGoals *reached, const WtPartContext *context, WtPartState *state,
                        GError **error)
{
    g_autofree char *identity = identify(problem);
    /* One helper's line can throw for many reasons, so a fault that was let pass must be the very
     * same. */
    g_autofree char *wording =
        g_strdup_printf("%s %s %d", identity, problem->source.file ? problem->message : "",
                        is_on_changed_line(walk, reached, problem));
    const char *key = g_hash_table_contains(faults->known, identity) ? identity : wording;
    WtPartState known = GPOINTER_TO_INT(g_hash_table_lookup(faults->known, key));
    if (g_hash_table_contains(faults->known, key)) {
        *state = MAX(*state, known);
        return true;
    }
    g_auto(Sighting) first = { cJSON_Duplicate(walk->trail, true),
                               .finding = copy_finding(problem, WT_PROBLEM) };
    g_auto(Sighting) replayed = { 0 };
    bool is_down = context->is_start && !wt_json_first(wt_json_get(walk->trail, "steps")) &&
                   (problem->cause == WT_CAUSE_UNREACHABLE || problem->cause == WT_CAUSE_SETUP);
    bool is_suspect = context->is_named || may_come_from_changes(problem, reached);
    if (is_suspect && !is_down && !confirm(faults, walk, context, identity, &replayed, error))
        return false;

    WtPartState verdict = WT_PART_FAILED;
    if (is_down) {
        report(faults, &first, WT_PROBLEM, "");
    } else if (replayed.way && (replayed.is_related || context->is_named)) {
        report(faults, &replayed, WT_PROBLEM, "");
    } else if (is_on_changed_line(walk, reached, problem)) {
        report(faults, &first, WT_PROBLEM, " (a replay did not show it again)");
    } else if (is_suspect && !replayed.way) {
        report(faults, &first, WT_WARNING, " (a replay did not show it again)");
        verdict = WT_PART_SPOILED;
    } else {
        report(faults, replayed.way ? &replayed : &first, WT_WARNING,
               has_only_styles(reached) ? " (only styles changed)"
                                        : " (no changed code ran there)");
        verdict = WT_PART_SOUND;
    }
    g_hash_table_insert(faults->known, g_strdup(verdict == WT_PART_FAILED ? identity : wording),
                        GINT_TO_POINTER(verdict));
    *state = MAX(*state, verdict);
    return true;
}

bool wt_faults_judge(WtFaults *faults, WtWalk *walk, const WtPartContext *context,
                     WtPartState *state, GError **error)
{
    /* A walk that has ended has no counts, but all that it ran is among the goals by then. */
    g_autoptr(WtGoals) own = walk->run ? wt_walk_measure(walk, faults->goals) : NULL;
    const WtGoals *reached = own ? own : faults->goals;
    g_autoptr(GPtrArray) problems = list_problems(walk, reached);
    int earlier_failures = faults->failures;
    *state = WT_PART_SOUND;
    WT_EACH(const WtFinding, problem, problems) {
        Meaning meaning = interpret(walk, problem, context);
        if (is_kind(problem, WT_KIND_WRONG_PAGE) && !faults->sign_in)
            faults->sign_in = g_strdup(wt_json_text(walk->trail, "url"));
        /* Of a walk's end, only the errors of its timers are news. */
        if (!walk->run && !is_kind(problem, WT_KIND_LATE_ERRORS))
            continue;
        if (meaning == MEANS_REFUSED && wt_goals_count_lines_run(reached) &&
            faults->refusals++ < MOST_REFUSALS)
            wt_draft_add(faults->draft, WT_WARNING, problem->kind, "%s, where changed code ran",
                         problem->message);
        /* The likeliest cause comes first, and what has no line of its own mostly follows from it.
         */
        int found = faults->failures - earlier_failures;
        bool is_echo = *state == WT_PART_FAILED && !is_on_changed_line(walk, reached, problem);
        if (meaning == MEANS_FAULT && !is_echo && found < MOST_OF_ONE_PART &&
            !judge_fault(faults, walk, problem, reached, context, state, error))
            return false;
        if (meaning == MEANS_SPOILED || meaning == MEANS_REFUSED)
            *state = MAX(*state, WT_PART_SPOILED);
    }
    return true;
}
