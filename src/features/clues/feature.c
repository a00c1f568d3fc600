/* What a person who watched the run would have noticed: that the expectations held all along, that
 * the page shows "NaN", and what it said just before the run failed. */
#include "run/feature.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

#define CLUES "inpage/read.js features/clues/clues.js"
#define SHOWN_LIMIT 200
/* More new lines than this are a new page, and no message. */
#define MESSAGE_LINES 6

extern const WtFeature wt_feature_clues;

typedef struct {
    guint main_steps_done;
    bool has_acted;
    bool held_before_acting;
    bool step_failed;
    cJSON *lines;         /* of the page, after the latest load or action */
    cJSON *earlier_lines; /* before that action; NULL after a load */
    char *message;        /* what the last action before a failure brought up */
} Clues;

static bool run_start(WtRun *run, void **state, GError **error G_GNUC_UNUSED)
{
    if (wt_run_is_users_flow(run) && wt_run_loads_page(run))
        *state = g_new0(Clues, 1);
    return true;
}

static void run_free(void *state)
{
    Clues *clues = state;
    cJSON_Delete(clues->lines);
    cJSON_Delete(clues->earlier_lines);
    g_free(clues->message);
    g_free(clues);
}

static cJSON *ask_page(WtRun *run, const char *function)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    return wt_frame_call(wt_run_get_page(run)->main, CLUES, function, &deadline, NULL, NULL);
}

/* Expectations that held all along */

static const WtStep *get_main_step(const WtFlow *flow, guint index)
{
    WT_EACH(const WtStep, step, flow->steps)
        if (step->phase == WT_PHASE_MAIN && index-- == 0)
            return step;
    return NULL;
}

/* An early look must cost little and change nothing, so a script, a picture, a model's judgement
 * and a placeholder, which may have no value yet, get none. */
static bool holds_already(WtRun *run, const WtExpectation *expectation)
{
    if (!expectation->kind->by_page || strstr(expectation->text, "{{") ||
        wt_json_is(expectation->fields, "kind", "screenshot"))
        return false;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) fields = cJSON_Duplicate(expectation->fields, true);
    g_autoptr(GError) failure = NULL;
    wt_json_set(fields, "{passive:true}");
    return expectation->kind->check(run, fields, &deadline, &failure);
}

static bool all_hold_already(WtRun *run)
{
    const GPtrArray *expectations = wt_run_get_flow(run)->expectations;
    WT_EACH(const WtExpectation, expectation, expectations)
        if (!holds_already(run, expectation))
            return false;
    return expectations->len > 0;
}

static void warn_of_idle_expectations(WtRun *run)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    WT_EACH(const WtExpectation, expectation, wt_run_get_flow(run)->expectations)
        g_string_append_printf(texts, "%s%s", texts->len ? ", " : "", expectation->text);
    wt_run_warn(run, "already-true",
                "%s held before the first action too; expect something that the steps change",
                texts->str);
}

/* What the page said */

/* The lines that the page has now and lacked before, as one; NULL for none, or for too many. */
static char *join_new_lines(const cJSON *before, const cJSON *now)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(line, before)
        g_hash_table_add(known, line->valuestring);
    g_autoptr(GString) text = g_string_new(NULL);
    int count = 0;
    WT_JSON_EACH(line, now)
        if (g_hash_table_add(known, line->valuestring) && count++ < MESSAGE_LINES)
            g_string_append_printf(text, "%s%s", text->len ? " " : "", line->valuestring);
    return before && count && count <= MESSAGE_LINES ? wt_mask_clip(text->str, SHOWN_LIMIT) : NULL;
}

static void keep_lines(WtRun *run, Clues *clues, bool after_action)
{
    g_clear_pointer(&clues->earlier_lines, cJSON_Delete);
    if (after_action)
        clues->earlier_lines = g_steal_pointer(&clues->lines);
    cJSON_Delete(clues->lines);
    clues->lines = ask_page(run, "readLines");
}

/* A message may have come late, or have gone again while a step waited. */
static char *find_message(WtRun *run, const Clues *clues)
{
    g_autoptr(cJSON) now = clues->earlier_lines ? ask_page(run, "readLines") : NULL;
    char *message = join_new_lines(clues->earlier_lines, now);
    return message ? message : join_new_lines(clues->earlier_lines, clues->lines);
}

static bool mentions(const WtFinding *finding, const char *text)
{
    WT_EACH(const char, detail, finding->details)
        if (strstr(detail, text))
            return true;
    return strstr(finding->message, text) != NULL;
}

static void add_quote(WtFinding *problem, const char *lead, const char *text)
{
    g_autofree char *line = text ? wt_text_line(text, SHOWN_LIMIT) : NULL;
    if (problem && line && *line && !mentions(problem, line))
        g_ptr_array_add(problem->details, g_strdup_printf("%s: \"%s\"", lead, line));
}

static const char *get_last_alert(const WtRun *run)
{
    const char *message = NULL;
    WT_JSON_EACH(dialog, wt_json_get(wt_run_get_result(run), "dialogs"))
        if (wt_json_is(dialog, "type", "alert"))
            message = wt_json_string(dialog, "message");
    return message;
}

/* Hooks */

static void step_done(WtRun *run, const WtStep *step, cJSON *entry, const GError *error)
{
    Clues *clues = wt_run_get_state(run, &wt_feature_clues);
    const WtFlow *flow = wt_run_get_flow(run);
    if (!clues || clues->step_failed || (step && step->phase != WT_PHASE_MAIN))
        return;
    if (error && !wt_json_true(entry, "ok")) {
        clues->step_failed = true;
        return;
    }
    WtStepFlags flags = step ? step->kind->flags : WT_STEP_NAVIGATES;
    clues->main_steps_done += step != NULL;
    clues->has_acted = clues->has_acted || flags & WT_STEP_ACTS;
    const WtStep *next = get_main_step(flow, clues->main_steps_done);
    /* The lines explain a step that fails after an action, so two steps must follow a load. */
    bool acted = flags & WT_STEP_ACTS;
    if (flags & (WT_STEP_ACTS | WT_STEP_NAVIGATES) &&
        get_main_step(flow, clues->main_steps_done + !acted))
        keep_lines(run, clues, acted);
    else if (flags & WT_STEP_NAVIGATES)
        g_clear_pointer(&clues->earlier_lines, cJSON_Delete);
    if (!clues->has_acted && next && next->kind->flags & WT_STEP_ACTS)
        clues->held_before_acting = all_hold_already(run);
    /* A check in mid-flow proves something by itself. */
    if (clues->has_acted && flags & WT_STEP_CHECKS)
        clues->held_before_acting = false;
}

static bool run_resume(WtRun *run, GError **error G_GNUC_UNUSED)
{
    Clues *clues = wt_run_get_state(run, &wt_feature_clues);
    if (!clues)
        return true;
    clues->main_steps_done = 0;
    clues->has_acted = clues->held_before_acting = clues->step_failed = false;
    g_clear_pointer(&clues->message, g_free);
    /* The page as it stands takes the place of a first load. */
    step_done(run, NULL, NULL, NULL);
    return true;
}

static void flow_done(WtRun *run)
{
    Clues *clues = wt_run_get_state(run, &wt_feature_clues);
    if (!clues || !wt_run_get_page(run))
        return;
    if (clues->step_failed) {
        clues->message = find_message(run, clues);
        return;
    }
    if (clues->held_before_acting && !wt_run_has_failed(run))
        warn_of_idle_expectations(run);
    g_autoptr(cJSON) leaks = ask_page(run, "findLeakedValues");
    WT_JSON_EACH(leak, leaks)
        wt_run_report(run, WT_KIND_LEAKED_VALUES, "the page shows \"%s\" in %s",
                      wt_json_text(leak, "text"), wt_json_text(leak, "element"));
}

static bool run_judged(WtRun *run, GError **error G_GNUC_UNUSED)
{
    const Clues *clues = wt_run_get_state(run, &wt_feature_clues);
    WtFinding *first = NULL;
    WtFinding *failed_step = NULL;
    WT_EACH(WtFinding, finding, clues ? wt_draft_get_findings(wt_run_get_draft(run)) : NULL) {
        if (finding->level != WT_PROBLEM || !finding->count)
            continue;
        first = first ? first : finding;
        if (!failed_step && (finding->cause == WT_CAUSE_STEP || finding->cause == WT_CAUSE_COVERED))
            failed_step = finding;
    }
    if (failed_step)
        add_quote(failed_step, "the action before it brought up", clues->message);
    add_quote(first, "the page said in an alert", get_last_alert(run));
    return true;
}

const WtFeature wt_feature_clues = {
    .run_start = run_start,
    .run_resume = run_resume,
    .step_done = step_done,
    .flow_done = flow_done,
    .run_judged = run_judged,
    .run_free = run_free,
};
