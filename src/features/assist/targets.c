#include "features/assist/targets.h"

#include "base/mask.h"
#include "browser/survey.h"
#include "features/assist/outcome.h"
#include "features/assist/values.h"
#include "features/assist/view.h"
#include "project/folders.h"
#include "project/journey.h"
#include "run/feature.h"

static const char *const kept[] = { "role",  "name", "tag",         "type",   "id", "testId",
                                    "field", "href", "placeholder", "within", NULL };

extern const WtFeature wt_feature_targets;

typedef struct {
    char *journey;
    cJSON *known, *seen; /* targets by their keys: the file's, and this run's */
} State;

/* What differs from run to run. */
static cJSON *list_values(WtRun *run)
{
    return wt_values_read(run, "{{unique}}", NULL);
}

char *wt_targets_generalize(WtRun *run, const char *selector)
{
    g_autoptr(cJSON) values = list_values(run);
    return wt_values_abstract_selector(values, selector);
}

/* The traits of item that outlast a run, masked. */
static cJSON *describe(const cJSON *item, const cJSON *values)
{
    cJSON *traits = cJSON_CreateObject();
    for (const char *const *key = kept; *key; key++) {
        if (!*wt_json_text(item, *key))
            continue;
        g_autofree char *general = wt_values_abstract(values, wt_json_text(item, *key));
        g_autofree char *masked = wt_values_mask(values, general);
        cJSON_AddStringToObject(traits, *key, masked);
    }
    return traits;
}

static const char *get_test_id_attribute(WtRun *run)
{
    const cJSON *config = wt_project_get_config(wt_engine_get_project(wt_run_get_engine(run)));
    const char *name = wt_json_string(config, "testIdAttribute");
    return name ? name : "data-testid";
}

static cJSON *survey_handle(WtFrame *frame, const cJSON *handle, const WtDeadline *deadline)
{
    return wt_element_survey(
        &(WtElement){ frame, frame->document, handle->valueint, .visible = true }, deadline, NULL);
}

static cJSON *survey_plain(WtRun *run, const cJSON *target, const WtDeadline *deadline)
{
    WtFrame *frame = wt_run_get_page(run)->main;
    g_autoptr(cJSON) handles = wt_frame_call(frame, WT_VIEW_MODULE, "findKin", deadline, NULL,
                                             "[%j,%s]", target, get_test_id_attribute(run));
    cJSON *items = cJSON_CreateArray();
    WT_JSON_EACH(handle, handles) {
        cJSON *item = survey_handle(frame, handle, deadline);
        if (item)
            cJSON_AddItemToArray(items, item);
    }
    return items;
}

cJSON *wt_targets_list_candidates(WtRun *run, const cJSON *target, bool plain,
                                  const WtDeadline *deadline)
{
    WtPage *page = wt_run_get_page(run);
    g_autoptr(cJSON) items = plain ? survey_plain(run, target, deadline)
                                   : wt_page_survey(page, NULL, false, deadline, NULL);
    g_autoptr(cJSON) values = list_values(run);
    cJSON *candidates = cJSON_CreateArray();
    WT_JSON_EACH(item, items) {
        g_autofree char *selector =
            wt_values_abstract_selector(values, wt_json_text(item, "selector"));
        wt_json_set(wt_json_push(candidates, "%J", describe(item, values)), "{selector:%s}",
                    selector);
    }
    return candidates;
}

/* For text that may spell a secret out, and has only to be recognized. */
static char *hash_text(const char *text)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strndup(hash, 12);
}

/* One selector may mean another element on each page, so its uses are counted. */
static char *new_key(const WtFlow *flow, int place, const char *field)
{
    const char *selector = wt_step_get(flow->steps->pdata[place], field);
    int nth = 0;
    for (int i = 0; selector && i < place; i++)
        nth += wt_json_is(((const WtStep *)flow->steps->pdata[i])->fields, field, selector);
    g_autofree char *use = g_strdup_printf("%s %d %s", field, nth, selector ? selector : "");
    return hash_text(use);
}

static char *name_file(WtRun *run, const char *journey)
{
    g_autofree char *device = g_uri_escape_string(wt_run_get_device(run)->name, NULL, TRUE);
    return g_strdup_printf("targets/%s.%s.json", journey, device);
}

static cJSON *read_file(WtRun *run, const char *journey)
{
    g_autofree char *name = name_file(run, journey);
    g_autofree char *path =
        wt_project_path(wt_engine_get_project(wt_run_get_engine(run)), "cache/%s", name);
    return wt_json_read(path, NULL);
}

cJSON *wt_targets_recall(WtRun *run, const WtFlow *flow, int place, const char *field)
{
    g_autoptr(cJSON) file = read_file(run, flow->name);
    g_autofree char *key = new_key(flow, place, field);
    return cJSON_Duplicate(wt_json_get(file, key), true);
}

/* The engine knows a password only once it is typed, which a broken selector prevents. */
static void mask_passwords(const WtFlow *flow, const cJSON *known)
{
    for (guint place = 0; known && place < flow->steps->len; place++) {
        const char *value = wt_step_get(flow->steps->pdata[place], "value");
        g_autofree char *key =
            value && !strstr(value, "{{") ? new_key(flow, (int)place, "selector") : NULL;
        if (key && wt_json_is(wt_json_get(known, key), "type", "password"))
            wt_mask_add(value);
    }
}

char *wt_targets_name_new_journey(WtRun *run)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const char *typed = wt_args_string(wt_engine_get_args(engine), "save-journey");
    g_autofree char *path = typed && !wt_run_is_errand(run)
                                ? wt_journey_path(wt_engine_get_project(engine), typed, NULL)
                                : NULL;
    return path ? wt_journey_name_of(path) : NULL;
}

static bool start_run(WtRun *run, void **data, GError **error G_GNUC_UNUSED)
{
    const char *path = wt_json_string(wt_run_get_flow(run)->extra, "path");
    char *journey = wt_targets_name_new_journey(run);
    if (!journey && !path)
        return true;
    State *state = *data = g_new0(State, 1);
    state->journey = journey ? journey : wt_journey_name_of(path);
    state->known = read_file(run, state->journey);
    state->seen = cJSON_CreateObject();
    mask_passwords(wt_run_get_flow(run), state->known);
    return true;
}

/* As wt_match_find wants them. */
static cJSON *describe_twins(WtFrame *frame, const cJSON *nearest, const cJSON *item,
                             const WtDeadline *deadline)
{
    cJSON *twins = cJSON_CreateObject();
    WT_JSON_EACH(trait, nearest) {
        bool beside = false;
        WT_JSON_EACH(handle, trait) {
            g_autoptr(cJSON) twin = beside ? NULL : survey_handle(frame, handle, deadline);
            beside =
                !twin || g_str_equal(wt_json_text(twin, "within"), wt_json_text(item, "within"));
        }
        cJSON_AddBoolToObject(twins, trait->string, beside);
    }
    return twins;
}

/* A survey takes several round trips and the accessibility tree, in every step of every journey. An
 * element that looks as it did last time costs one. */
static cJSON *study(WtRun *run, const WtElement *element, const cJSON *known,
                    const WtDeadline *deadline)
{
    g_autoptr(cJSON) sketch = wt_element_call(element, WT_VIEW_MODULE, "sketchTarget", deadline,
                                              NULL, "[%s]", get_test_id_attribute(run));
    if (!sketch)
        return NULL;
    g_autoptr(cJSON) values = list_values(run);
    g_autofree char *likeness = wt_values_abstract(values, wt_json_text(sketch, "likeness"));
    g_autofree char *hash = hash_text(likeness);
    if (wt_json_is(known, "likeness", hash))
        return cJSON_Duplicate(known, true);
    g_autoptr(cJSON) item = wt_element_survey(element, deadline, NULL);
    cJSON *target = item ? describe(item, values) : NULL;
    if (target)
        wt_json_set(target, "{twins:%J,likeness:%s}",
                    describe_twins(element->frame, wt_json_get(sketch, "twins"), item, deadline),
                    hash);
    return target;
}

static void note_field(WtRun *run, int place, const char *field, const WtElement *element,
                       const WtDeadline *deadline)
{
    const State *state = wt_run_get_state(run, &wt_feature_targets);
    g_autofree char *key = new_key(wt_run_get_flow(run), place, field);
    cJSON *target = element ? study(run, element, wt_json_get(state->known, key), deadline) : NULL;
    if (!target)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(state->seen, key);
    cJSON_AddItemToObject(state->seen, key, target);
}

static void note_target(WtRun *run, const WtStep *step, const WtElement *element,
                        const WtDeadline *deadline)
{
    const WtFlow *flow = wt_run_get_flow(run);
    bool wanted = wt_run_get_state(run, &wt_feature_targets) && (step->kind->flags & WT_STEP_ACTS);
    int place = wanted ? wt_flow_find_entry(flow, wt_run_get_entry(run)) : -1;
    /* A step such as act: performs others, which are not in the journey's file. */
    if (place < 0 || ((const WtStep *)flow->steps->pdata[place])->kind != step->kind)
        return;
    note_field(run, place, "selector", element, deadline);
    const char *to = wt_step_get(step, "to");
    g_autoptr(GArray) matches = to ? wt_page_query(wt_run_get_page(run), to, deadline, NULL) : NULL;
    if (matches)
        note_field(run, place, "to", wt_elements_first_visible(matches), deadline);
}

/* A cache that cannot be written costs a later suggestion, and is no reason to fail a pass. */
static bool remember(WtRun *run, GError **error G_GNUC_UNUSED)
{
    const State *state = wt_run_get_state(run, &wt_feature_targets);
    if (!state || !state->seen->child || !wt_json_true(wt_run_get_result(run), "ok"))
        return true;
    /* A password may have been typed since the page showed it. */
    wt_mask_json(state->seen, (const char *[]){ "**/type", NULL });
    if (cJSON_Compare(state->known, state->seen, true))
        return true;
    g_autofree char *name = name_file(run, state->journey);
    g_autofree char *path =
        wt_project_make_cache_path(wt_engine_get_project(wt_run_get_engine(run)), name, NULL);
    if (path)
        wt_json_write(path, state->seen, NULL);
    return true;
}

static void free_state(void *data)
{
    State *state = data;
    g_free(state->journey);
    cJSON_Delete(state->known);
    cJSON_Delete(state->seen);
    g_free(state);
}

const WtFeature wt_feature_targets = {
    .run_start = start_run,
    .element_found = note_target,
    .run_judged = remember,
    .run_free = free_state,
};
