#include "features/assist/heal.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/progress.h"
#include "base/text.h"
#include "features/assist/consult.h"
#include "features/assist/outcome.h"
#include "features/assist/rewrite.h"
#include "features/assist/suggest.h"
#include "features/assist/targets.h"

#define CHANGE_LIMIT 10

extern const WtFeature wt_feature_heal;

typedef struct {
    const WtJourney *original; /* NULL without --heal */
    WtJourney *trial;          /* with all changes so far; NULL in the first run */
    WtJourney *next;
    bool begun;
    int trials;
    cJSON *changes;    /* [{step, field, from, to, why, by}] */
    cJSON *suggestion; /* for the current run's first failure, with its `place` and `index` */
} Healing;

static const WtJourney *get_current(const Healing *healing)
{
    return healing->trial ? healing->trial : healing->original;
}

/* NULL for a run that is not being healed, such as a login's. */
static Healing *get_healing(WtRun *run)
{
    Healing *healing = wt_engine_get_state(wt_run_get_engine(run), &wt_feature_heal);
    return healing->original && get_current(healing)->flow == wt_run_get_flow(run) ? healing : NULL;
}

bool wt_heal_begin(WtEngine *engine, const WtJourney *journey, GError **error)
{
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(engine, journey->flow, error);
    if (devices && devices->len > 1)
        return wt_fail(error, WT_ERROR_USAGE, "--heal runs on one device; choose it with --device");
    if (!devices || (wt_llm_is_set(wt_engine_get_project(engine)) &&
                     !wt_consult_check(engine, "--heal", error)))
        return false;
    ((Healing *)wt_engine_get_state(engine, &wt_feature_heal))->original = journey;
    return true;
}

const WtFlow *wt_heal_next(WtEngine *engine)
{
    Healing *healing = wt_engine_get_state(engine, &wt_feature_heal);
    g_clear_pointer(&healing->suggestion, cJSON_Delete);
    if (healing->begun) {
        if (!healing->next)
            return NULL;
        wt_journey_free(healing->trial);
        healing->trial = g_steal_pointer(&healing->next);
    }
    healing->begun = true;
    return get_current(healing)->flow;
}

static void on_step_done(WtRun *run, const WtStep *step, cJSON *entry, const GError *error)
{
    const WtFlow *flow = wt_run_get_flow(run);
    if (!step || step->optional || !(step->kind->flags & WT_STEP_ACTS) ||
        !wt_error_is(error, WT_ERROR_NO_MATCH) || !wt_json_string(flow->extra, "path"))
        return;
    Healing *healing = get_healing(run);
    int place = wt_flow_find_entry(flow, entry);
    if (place < 0 || (healing && healing->suggestion))
        return;
    bool provable = wt_flow_checks_after(flow, place);
    g_autoptr(cJSON) suggestion = wt_suggest_step(run, healing ? healing->original->flow : flow,
                                                  place, entry, healing && provable);
    const char *text = wt_json_string(suggestion, "step");
    const char *why = wt_json_text(suggestion, "why");
    if (text)
        wt_json_set(entry, "{suggestion:%j}", suggestion);
    g_autofree char *line = NULL;
    if (text)
        line = g_strdup_printf("replacement: %s (%s)%s", text, why,
                               provable && !healing ? "; --heal tries it" : "");
    else if (wt_json_true(suggestion, "remembered") && !healing)
        line = g_strdup(why);
    if (line)
        g_hash_table_insert(wt_run_get_state(run, &wt_feature_heal), entry, g_steal_pointer(&line));
    if (!healing)
        return;
    wt_json_set(suggestion, "{place:%d,index:%d}", place, wt_json_int(entry, "index"));
    healing->suggestion = g_steal_pointer(&suggestion);
}

static bool has_page_errors(WtRun *run)
{
    return wt_json_first(wt_json_get(wt_run_get_result(run), "pageErrors"));
}

/* A step's problem is made only after step_done, so its hint has waited until now. */
static void add_hints(WtRun *run)
{
    GHashTable *hints = wt_run_get_state(run, &wt_feature_heal);
    const cJSON *steps = wt_json_get(wt_run_get_result(run), "steps");
    WT_EACH(WtFinding, problem, hints ? wt_draft_get_findings(wt_run_get_draft(run)) : NULL) {
        const cJSON *entry = cJSON_GetArrayItem(steps, problem->step - 1);
        const char *hint = g_hash_table_lookup(hints, entry);
        if (problem->cause != WT_CAUSE_STEP || !hint)
            continue;
        /* The engine's nearest match goes, if the hint names the same step. */
        const char *step = wt_json_string(entry, "suggestion.step");
        if (step && problem->details->len && g_str_has_suffix(problem->details->pdata[0], step))
            g_ptr_array_remove_index(problem->details, 0);
        g_ptr_array_insert(problem->details, 0, g_strdup(hint));
    }
}

static void on_run_finish(WtRun *run)
{
    add_hints(run);
    /* The file on disk fails, so a trial that will not replace it must not pass. */
    const Healing *healing = get_healing(run);
    const cJSON *first = wt_json_first(wt_json_get(wt_run_get_result(run), "pageErrors"));
    if (healing && healing->trial && first &&
        !wt_run_would_fail(run, WT_KIND_PAGE_ERRORS, wt_json_text(first, "message")))
        wt_draft_add(wt_run_get_draft(run), WT_PROBLEM, "heal",
                     "a run with page errors proves no selector, even where they are allowed");
}

/* Whether the step at index is the first thing that went wrong; --keep-going runs on past others.
 */
static bool failed_first(WtRun *run, int index)
{
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "steps"))
        if (!wt_json_true(entry, "ok") && !wt_json_true(entry, "optional") &&
            !wt_json_true(entry, "skipped"))
            return wt_json_int(entry, "index") == index;
    return false;
}

/* Why the failed run leads to no further trial, or NULL. */
static const char *find_objection(WtRun *run, const Healing *healing)
{
    const cJSON *suggestion = healing->suggestion;
    if (has_page_errors(run))
        return "the page threw an error";
    if (!suggestion || !failed_first(run, wt_json_int(suggestion, "index")))
        return healing->trial ? "the journey still fails"
                              : "the failure is not an action whose selector matches nothing";
    if (!wt_flow_checks_after(wt_run_get_flow(run), wt_json_int(suggestion, "place")))
        return "the journey checks no outcome after that step, so a replay would prove nothing";
    if (!wt_json_string(suggestion, "step"))
        return wt_json_text(suggestion, "why");
    if (healing->trials == CHANGE_LIMIT)
        return "more than " G_STRINGIFY(CHANGE_LIMIT) " selectors are broken";
    WT_JSON_EACH(change, healing->changes)
        if (wt_json_int(change, "step") == wt_json_int(suggestion, "index") &&
            wt_json_is(change, "field", wt_json_text(suggestion, "field")))
            return "the new selector matches nothing either";
    return NULL;
}

static bool change_step(Healing *healing, int place, const char *text, GError **error)
{
    const WtJourney *before = healing->next ? healing->next : get_current(healing);
    WtJourney *after = wt_journey_replace_step(before, place, text, error);
    if (!after)
        return false;
    const cJSON *values = before->flow->extra;
    wt_json_set(after->flow->extra, "{given?:%j,examples?:%j,example?:%j}",
                wt_json_get(values, "given"), wt_json_get(values, "examples"),
                wt_json_get(values, "example"));
    after->flow->persist_ms = before->flow->persist_ms;
    wt_json_push(healing->changes, "{step:%d,field:%s,from:%s,to:%s,why:%s,by:%s}", place + 1,
                 wt_json_text(healing->suggestion, "field"),
                 ((const WtStep *)before->flow->steps->pdata[place])->text, text,
                 wt_json_text(healing->suggestion, "why"), wt_json_text(healing->suggestion, "by"));
    wt_journey_free(healing->next);
    healing->next = after;
    return true;
}

/* Later steps with that selector and that element would otherwise cost a replay each. */
static void change_repeats(WtRun *run, Healing *healing, int first)
{
    const WtFlow *original = healing->original->flow, *flow = wt_run_get_flow(run);
    g_autofree char *old = g_strdup(wt_step_get(flow->steps->pdata[first], "selector"));
    g_autofree char *selector =
        g_strdup(wt_step_get(healing->next->flow->steps->pdata[first], "selector"));
    g_autoptr(cJSON) target = wt_targets_recall(run, original, first, "selector");
    for (int place = first + 1; !g_str_equal(old, selector) && place < (int)flow->steps->len;
         place++) {
        const WtStep *step = flow->steps->pdata[place];
        if (!wt_json_is(step->fields, "selector", old) || !wt_flow_checks_after(flow, place))
            continue;
        g_autoptr(cJSON) other = wt_targets_recall(run, original, place, "selector");
        g_autofree char *text = wt_step_retarget(step, "selector", selector);
        if (text && cJSON_Compare(target, other, true))
            change_step(healing, place, text, NULL);
    }
}

static bool prepare_trial(WtRun *run, Healing *healing, GError **error)
{
    int place = wt_json_int(healing->suggestion, "place");
    if (!change_step(healing, place, wt_json_text(healing->suggestion, "step"), error))
        return false;
    change_repeats(run, healing, place);
    healing->trials++;
    wt_progress_note("step %d matched nothing; replaying with a new selector", place + 1);
    return true;
}

static void refuse(WtRun *run, const Healing *healing, const char *why)
{
    WtFinding *warning = wt_run_warn(run, "heal", "not healed: %s", why);
    WT_JSON_EACH(change, healing->changes)
        wt_finding_add_detail(warning, "tried %s for %s", wt_json_text(change, "to"),
                              wt_json_text(change, "from"));
}

static bool rewrite(WtRun *run, const Healing *healing, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    if (!wt_journey_overwrite(healing->original, healing->trial, paths, error))
        return false;
    const char *root = wt_project_get_root(wt_engine_get_project(wt_run_get_engine(run)));
    g_autoptr(GString) note = g_string_new(NULL);
    WT_EACH(const char, path, paths) {
        const char *inside = wt_text_after(path, root);
        g_string_append_printf(note, "%s%s", note->len ? ", " : "healed ",
                               inside && *inside == '/' ? inside + 1 : path);
    }
    WT_JSON_EACH(change, healing->changes)
        g_string_append_printf(note, "\n- %s\n+ %s (%s)", wt_json_text(change, "from"),
                               wt_json_text(change, "to"), wt_json_text(change, "why"));
    wt_run_note(run, "%s", note->str);
    wt_json_set(wt_run_get_result(run), "{healed:%j}", healing->changes);
    return true;
}

static bool on_run_judged(WtRun *run, GError **error)
{
    Healing *healing = get_healing(run);
    if (!healing || wt_interrupted())
        return true;
    if (wt_json_true(wt_run_get_result(run), "ok"))
        return !healing->trial || rewrite(run, healing, error);
    const char *objection = find_objection(run, healing);
    g_autoptr(GError) cause = NULL;
    if (objection || !prepare_trial(run, healing, &cause))
        refuse(run, healing, objection ? objection : cause->message);
    return true;
}

static bool start_engine(WtEngine *engine G_GNUC_UNUSED, void **state, GError **error G_GNUC_UNUSED)
{
    *state = g_memdup2(&(Healing){ .changes = cJSON_CreateArray() }, sizeof(Healing));
    return true;
}

/* A run's state is the hint for each step that matched nothing, by the step's entry. */
static bool start_run(WtRun *run G_GNUC_UNUSED, void **state, GError **error G_GNUC_UNUSED)
{
    *state = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return true;
}

static void free_healing(void *state)
{
    Healing *healing = state;
    wt_journey_free(healing->trial);
    wt_journey_free(healing->next);
    cJSON_Delete(healing->changes);
    cJSON_Delete(healing->suggestion);
    g_free(healing);
}

const WtFeature wt_feature_heal = {
    .engine_start = start_engine,
    .engine_free = free_healing,
    .run_start = start_run,
    .step_done = on_step_done,
    .run_finish = on_run_finish,
    .run_judged = on_run_judged,
    .run_free = (GDestroyNotify)g_hash_table_unref,
};
