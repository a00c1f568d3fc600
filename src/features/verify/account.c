#include "features/verify/account.h"

#include "base/list.h"
#include "base/self.h"
#include "base/text.h"
#include "features/verify/proofs.h"
#include "source/tally.h"

#define MOST_LISTED 200

static cJSON *add_place(cJSON *list, const WtGoal *goal)
{
    g_autofree char *place = wt_goal_describe_place(goal);
    return wt_json_push(list, "{place:%s,file:%s,first:%d,last:%d,function?:%s}", place,
                        goal->change->path, goal->first, goal->last,
                        goal->is_style ? NULL : goal->name);
}

static void add_reached(cJSON *list, const WtGoal *goal, const cJSON *proof, const WtArgs *args)
{
    const cJSON *way = wt_json_get(proof, "way");
    g_autofree char *command = way ? wt_way_print_command(way, args) : NULL;
    wt_json_set(add_place(list, goal),
                "{url?:%j,steps?:%j,colorScheme?:%j,rerun?:%s,text?:%j,screenshot?:%j,box?:%j,"
                "stopped?:%j}",
                wt_json_get(way, "url"), wt_json_get(way, "steps"), wt_json_get(way, "colorScheme"),
                command, wt_json_get(proof, "text"), wt_json_get(proof, "screenshot"),
                wt_json_get(proof, "box"), wt_json_get(proof, "unsent"));
}

/* Why a goal has no proof, or NULL if it needs none beyond what it has. */
static const char *find_lack(const WtGoal *goal, const cJSON *proof, bool doubts_unobservable)
{
    bool is_markup = wt_file_kind(goal->change->path) == WT_FILE_PAGE;
    if (goal->is_stale)
        return "differs from the server's copy";
    if (goal->thrown_line)
        return "threw each time it ran, and the app caught that";
    if (goal->is_unsure && goal->state == WT_GOAL_NOT_RUN && !goal->is_style)
        return "is not known to have run, since not all exceptions could be followed";
    switch (goal->state) {
    case WT_GOAL_UNOBSERVABLE:
        return doubts_unobservable ? "cannot be observed" : NULL;
    case WT_GOAL_NOT_LOADED:
        return is_markup ? "was on no page" : "was never loaded";
    case WT_GOAL_NOT_RUN:
        return goal->is_style                         ? "never matched"
               : goal->is_entered || goal->is_outside ? "is in a branch that was never taken"
                                                      : "never ran";
    case WT_GOAL_PARTLY:
        return wt_json_get(proof, "stopped") ? "ran only until its write was stopped" : NULL;
    default:
        return NULL;
    }
}

/* Why unchanged code keeps a goal from being reached, or NULL. The caller frees. */
static char *describe_idle_use(const WtGoal *goal)
{
    const WtUse *use = wt_goal_is_reached(goal) ? NULL : goal->idle_use;
    if (!use)
        return NULL;
    return use->changed_line ? g_strdup_printf("sets %s, but its use at %s:%d was not seen to run",
                                               use->name, use->path, use->line)
                             : g_strdup_printf("no longer defines %s, which %s:%d still uses",
                                               use->name, use->path, use->line);
}

G_GNUC_PRINTF(2, 3) static void advise(cJSON *result, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    wt_json_push(wt_json_ensure_array(result, "advice"), "%s", text);
}

static void add_advice(cJSON *result, const WtGoals *goals, const WtSearchOptions *options,
                       const WtSearchRecord *record)
{
    bool is_unloaded = false;
    bool is_missed = false;
    bool is_stale = false;
    WT_EACH(const WtGoal, goal, wt_goals_list(goals)) {
        is_unloaded |=
            goal->state == WT_GOAL_NOT_LOADED && wt_file_may_run_on_server(goal->change->path);
        is_missed |= wt_goal_is_missed(goal) || goal->state == WT_GOAL_PARTLY;
        is_stale |= goal->is_stale;
    }
    const char *write = cJSON_GetStringValue(wt_json_first(record->stopped));
    if (is_stale)
        advise(result, "rebuild or restart the server");
    if (is_missed && write && !options->walker.writes)
        advise(result, "--writes would let %s through, if the app's data may change", write);
    else if (is_missed && record->avoided)
        advise(result, "--writes would follow links such as %s", record->avoided);
    if (is_missed && record->sign_in)
        advise(result, "%s asks for a login: give --account, or save one with --save-session",
               record->sign_in);
    if (is_unloaded && !record->has_probes)
        advise(result, "a server's code is seen only if %s app start runs that server",
               wt_self_get_command());
    if (is_missed && record->ran_out)
        advise(result, "the search stopped after %d s; --budget gives it longer",
               options->budget_ms / 1000);
    advise(result, is_missed ? "name the page, as in verify /PATH, or reach it with inspect --step"
                             : "check it with inspect, --step and --expect");
}

static bool fails_on_unrun(const WtEngine *engine)
{
    g_autoptr(cJSON) kinds = wt_engine_list_failing_kinds(engine);
    WT_JSON_EACH(kind, kinds)
        if (g_str_equal(kind->valuestring, wt_kinds[WT_KIND_UNRUN_CHANGES].name))
            return true;
    return false;
}

/* What is unproven has been said already, so this is about the branches of what was reached. */
static void add_branches(WtDraft *draft, const WtGoals *goals, const WtEngine *engine)
{
    g_autoptr(cJSON) findings = wt_tally_list_findings(wt_goals_get_tally(goals));
    WtLevel level = fails_on_unrun(engine) ? WT_PROBLEM : WT_WARNING;
    int left = MOST_LISTED;
    WT_JSON_EACH(finding, findings) {
        const WtGoal *goal = wt_goals_find(goals, wt_json_text(finding, "source.file"),
                                           wt_json_int(finding, "source.line"));
        if (goal && (wt_goal_is_reached(goal) || level == WT_PROBLEM) && left-- > 0)
            wt_finding_take_place(wt_draft_add(draft, level, wt_kinds[WT_KIND_UNRUN_CHANGES].name,
                                               "%s", wt_json_text(finding, "message")),
                                  finding);
    }
}

static bool has_failed(const WtDraft *draft, const WtSearchOptions *options)
{
    /* There is no search after a known check has failed. */
    return wt_draft_has_problem(draft) || !options->budget_ms;
}

void wt_verify_give_account(WtDraft *draft, const WtGoals *goals, const WtSearchOptions *options,
                            const WtSearchRecord *record)
{
    cJSON *result = wt_draft_get_json(draft);
    const WtEngine *engine = options->walker.engine;
    wt_json_set(result,
                "{changes:%j,reached:[],unproven:[],search:{pages:%d,controls:%d,"
                "writes:%b,stopped:%j,ranOut:%b,tried:%j}}",
                wt_goals_get_tally(goals), record->pages, record->controls, options->walker.writes,
                record->stopped, record->ran_out, record->tried);
    cJSON *reached = wt_json_get(result, "reached");
    cJSON *unproven = wt_json_get(result, "unproven");
    bool failed = has_failed(draft, options);
    /* A fault that no observed change explains may come from one that cannot be observed. */
    bool doubts = !wt_json_first(record->proofs) || record->has_unexplained;
    int listed[3] = { 0 };
    WT_EACH(const WtGoal, goal, wt_goals_list(goals)) {
        const cJSON *proof = wt_proofs_find(record->proofs, goal);
        const WtUse *use = goal->idle_use;
        g_autofree char *loss = describe_idle_use(goal);
        if (use && !loss && !failed && listed[2]++ < MOST_LISTED)
            wt_draft_add(draft, WT_WARNING, "changes", "a use of %s was not seen to run: %s:%d",
                         use->name, use->path, use->line);
        const char *lack = loss ? loss : find_lack(goal, proof, doubts);
        g_autofree char *place = wt_goal_describe_place(goal);
        bool is_markup = wt_file_kind(goal->change->path) == WT_FILE_PAGE;
        if (is_markup && goal->state == WT_GOAL_PARTLY && !failed && listed[2]++ < MOST_LISTED)
            wt_draft_add(draft, WT_WARNING, "changes", "a branch or handler may not have run: %s",
                         place);
        /* A crash, even one at the server's start, explains why its own code got no further. */
        bool is_explained = failed && (goal->thrown_line || goal->is_entered || loss ||
                                       !wt_goals_count_lines_run(goals));
        if (lack && !is_explained) {
            if (listed[0]++ < MOST_LISTED)
                wt_json_set(add_place(unproven, goal), "{reason:%s}", lack);
        } else if (proof && !lack) {
            if (listed[1]++ < MOST_LISTED)
                add_reached(reached, goal, proof, wt_engine_get_args(engine));
        } else if (!failed && goal->state == WT_GOAL_UNOBSERVABLE && listed[2]++ < MOST_LISTED) {
            wt_draft_add(draft, WT_WARNING, "changes", "not observable: %s", place);
        }
    }
    if (failed)
        return;
    add_branches(draft, goals, engine);
    if (unproven->child)
        add_advice(result, goals, options, record);
}
