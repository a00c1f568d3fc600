#include "features/assist/act.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "features/assist/outcome.h"
#include "features/assist/replays.h"
#include "features/assist/targets.h"
#include "features/assist/values.h"
#include "project/folders.h"

extern const WtFeature wt_feature_act;

typedef struct {
    cJSON *reached; /* [{act, place, index, replayed, private}] */
    bool (*reach_goal)(WtPilot *pilot, GError **error);
    void *data;
} State;

void wt_act_take_over(WtRun *run, bool (*reach_goal)(WtPilot *pilot, GError **error), void *data)
{
    State *state = wt_run_get_state(run, &wt_feature_act);
    state->reach_goal = reach_goal;
    state->data = data;
}

static bool uses_cache(const WtEngine *engine)
{
    return !wt_args_has(wt_engine_get_args(engine), "no-cache");
}

static bool is_ci(void)
{
    const char *value = g_getenv("CI");
    return value && *value && !g_str_equal(value, "0") && g_ascii_strcasecmp(value, "false") != 0;
}

static cJSON *read_saved(const WtEngine *engine, const WtFlow *flow, GError **error)
{
    g_autofree char *path = wt_replays_path(wt_engine_get_project(engine), flow->name, flow);
    return uses_cache(engine) ? wt_replays_read(path, error) : cJSON_CreateArray();
}

static bool check_flow(WtEngine *engine, const WtFlow *flow, GError **error)
{
    g_autoptr(cJSON) saved = NULL;
    g_autoptr(GPtrArray) devices = NULL;
    for (guint place = 0; place < flow->steps->len; place++) {
        if (!wt_step_is_act(flow->steps->pdata[place]))
            continue;
        if (!saved && (!(saved = read_saved(engine, flow, error)) ||
                       !(devices = wt_engine_list_devices(engine, flow, error))))
            return false;
        WT_EACH(const WtDevice, device, devices) {
            g_autoptr(cJSON) key = wt_replays_new_key(flow, place, device->name);
            if (!wt_replays_find(saved, key))
                return wt_consult_check(engine, "an act step with no saved replay", error);
        }
    }
    return true;
}

/* Adds to done each step that works. The error starts with the one that did not. */
static bool replay(WtRun *run, const cJSON *steps, cJSON *done, GError **error)
{
    WT_JSON_EACH(text, steps) {
        g_autoptr(WtStep) step = wt_step_parse(text->valuestring, error);
        if (!step || !wt_run_perform_step(run, step, error)) {
            g_prefix_error(error, "%s ", text->valuestring);
            return false;
        }
        wt_json_push(done, "%j", text);
    }
    return true;
}

static bool ask_model(WtRun *run, const WtStep *step, cJSON *done, const GError *stale,
                      GError **error)
{
    const State *state = wt_run_get_state(run, &wt_feature_act);
    if (stale && !wt_llm_is_set(wt_engine_get_project(wt_run_get_engine(run)))) {
        if (!step->optional)
            wt_run_fail(run, WT_CAUSE_USAGE, "no model is set to take over: " WT_LLM_HOW_TO_SET);
        return wt_fail(error, WT_ERROR_FAILED, "has a stale replay\n%s", stale->message);
    }
    g_autoptr(cJSON) values = wt_values_read(run, step->argument, error);
    WtPilot pilot = { .goal = step->argument,
                      .values = values,
                      .steps = done,
                      .setback = stale ? stale->message : NULL,
                      .data = state->data };
    return values && wt_consult_begin(&pilot.consult, run, wt_run_get_entry(run), error) &&
           (state->reach_goal ? state->reach_goal : wt_pilot_reach_goal)(&pilot, error);
}

static bool step_act(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                     GError **error)
{
    const State *state = wt_run_get_state(run, &wt_feature_act);
    const WtEngine *engine = wt_run_get_engine(run);
    const WtFlow *flow = wt_run_get_flow(run);
    cJSON *entry = wt_run_get_entry(run);
    int place = wt_flow_find_entry(flow, entry);
    bool cached = uses_cache(engine) && !state->reach_goal && place >= 0;
    g_autoptr(cJSON) saved = cached ? read_saved(engine, flow, error) : cJSON_CreateArray();
    if (!saved)
        return false;
    g_autoptr(cJSON) act =
        cached ? wt_replays_new_key(flow, place, wt_run_get_device(run)->name) : NULL;
    const cJSON *steps = wt_json_get(wt_replays_find(saved, act), "steps");

    cJSON *record = wt_consult_get_record(entry);
    cJSON *done = wt_json_ensure_array(record, "actions");
    g_autoptr(GError) stale = NULL;
    bool replayed = steps && replay(run, steps, done, &stale);
    wt_json_set(record, "{cache:%s}",
                !cached    ? "off"
                : !steps   ? "miss"
                : replayed ? "hit"
                           : "stale");
    if (stale && !wt_pilot_can_recover(stale))
        return wt_fail_with(error, &stale);
    if (stale) {
        g_autofree char *cause = g_strndup(stale->message, strcspn(stale->message, "\n"));
        wt_json_set(record, "{stale:%s}", cause);
    }
    if (!replayed && !ask_model(run, step, done, stale, error))
        return false;
    if (stale)
        wt_run_warn(run, "act", "the model took over from a stale replay: %s",
                    wt_json_text(record, "stale"));
    if (cached)
        wt_json_set(act, "{steps:%j}", done);
    if (!state->reach_goal)
        wt_json_push(state->reached, "{act?:%j,place:%d,index:%d,replayed:%b}", act, place,
                     wt_json_int(entry, "index"), replayed);
    return true;
}

/* A password that the goal spelt out, or that the model made up. */
static bool holds_password(const cJSON *steps)
{
    g_autoptr(GRegex) placeholder = g_regex_new("\\{\\{[^{}]*\\}\\}", 0, 0, NULL);
    WT_JSON_EACH(text, steps) {
        g_autoptr(WtStep) step = wt_step_parse(text->valuestring, NULL);
        /* A word such as "test" is in many a selector by chance, but not between its quotes. */
        const char *selector = wt_json_text(step->fields, "selector");
        const char *rest = *selector ? step->argument + strcspn(selector, "\"") : step->argument;
        g_autofree char *literal = g_regex_replace_literal(placeholder, rest, -1, 0, "\n", 0, NULL);
        if (wt_mask_finds(literal))
            return true;
    }
    return false;
}

static cJSON *get_record(WtRun *run, const cJSON *reached)
{
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "steps"))
        if (wt_json_int(entry, "index") == wt_json_int(reached, "index"))
            return wt_json_get(entry, "model");
    return NULL;
}

static bool deserves_saving(WtRun *run, const cJSON *reached)
{
    int index = wt_json_int(reached, "index");
    if (wt_json_true(reached, "replayed"))
        return true;
    if (!wt_flow_checks_after(wt_run_get_flow(run), wt_json_int(reached, "place")))
        wt_run_warn(run, "act",
                    "only the model vouches for step %d, which is not saved: add a check after it",
                    index);
    else if (holds_password(wt_json_get(reached, "act.steps")))
        wt_run_warn(
            run, "act",
            "step %d is not saved, since it typed a password: put {{secret.NAME}} in its goal",
            index);
    else
        return wt_json_get(reached, "act") != NULL;
    return false;
}

static bool write_acts(WtRun *run, const cJSON *acts, GError **error)
{
    const WtProject *project = wt_engine_get_project(wt_run_get_engine(run));
    const WtFlow *flow = wt_run_get_flow(run);
    g_autofree char *name = wt_targets_name_new_journey(run);
    g_autofree char *path = wt_replays_path(project, name ? name : flow->name, flow);
    return wt_replays_save(project, path, flow, acts, error);
}

/* Saved steps that all work may still no longer reach the goal, and nothing else would say so. */
static void warn_of_replay(WtRun *run, const cJSON *reached)
{
    const WtProject *project = wt_engine_get_project(wt_run_get_engine(run));
    const WtFlow *flow = wt_run_get_flow(run);
    g_autofree char *path = wt_replays_path(project, flow->name, flow);
    const char *inside = wt_text_after(path, wt_project_get_root(project));
    WT_JSON_EACH(one, reached) {
        if (wt_json_true(one, "replayed")) {
            wt_run_warn(run, "act",
                        "saved steps were replayed; to let the model choose again, delete %s",
                        inside ? inside + 1 : path);
            return;
        }
    }
}

static bool save_acts(WtRun *run, GError **error)
{
    const State *state = wt_run_get_state(run, &wt_feature_act);
    if (!state)
        return true;
    if (!wt_json_true(wt_run_get_result(run), "ok")) {
        warn_of_replay(run, state->reached);
        return true;
    }
    g_autoptr(cJSON) acts = cJSON_CreateArray();
    g_autofree char *new_journey = wt_targets_name_new_journey(run);
    bool changed = new_journey != NULL;
    WT_JSON_EACH(reached, state->reached) {
        if (!deserves_saving(run, reached) || is_ci())
            continue;
        wt_json_push(acts, "%j", wt_json_get(reached, "act"));
        if (wt_json_true(reached, "replayed"))
            continue;
        wt_json_set(get_record(run, reached), "{saved:true}");
        changed = true;
    }
    return !changed || !acts->child || write_acts(run, acts, error);
}

static bool start_run(WtRun *run G_GNUC_UNUSED, void **data, GError **error G_GNUC_UNUSED)
{
    State *state = *data = g_new0(State, 1);
    state->reached = cJSON_CreateArray();
    return true;
}

static bool resume_run(WtRun *run, GError **error G_GNUC_UNUSED)
{
    State *state = wt_run_get_state(run, &wt_feature_act);
    cJSON_Delete(state->reached);
    state->reached = cJSON_CreateArray();
    return true;
}

static void free_state(void *state)
{
    cJSON_Delete(((State *)state)->reached);
    g_free(state);
}

static const WtStepKind steps[] = {
    { .grammar = { "act", "act:GOAL", "Have the model reach a goal; later runs replay its steps",
                   .fields = { "goal" } },
      .run = step_act },
    { .run = NULL },
};

static const WtOption options[] = {
    { .name = "no-cache", .help = "Neither replay nor save the steps of act:" },
    { 0 },
};

const WtFeature wt_feature_act = {
    .options = options,
    .steps = steps,
    .flow_check = check_flow,
    .run_start = start_run,
    .run_resume = resume_run,
    .run_judged = save_acts,
    .run_free = free_state,
};
