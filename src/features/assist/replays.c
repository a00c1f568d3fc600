#include "features/assist/replays.h"

#include "base/list.h"
#include "project/folders.h"

bool wt_step_is_act(const WtStep *step)
{
    return g_str_equal(step->kind->grammar.name, "act");
}

static bool check_step(const cJSON *item, GError **error)
{
    g_autoptr(WtStep) step = wt_step_parse(item->valuestring, error);
    if (step && (wt_step_is_act(step) || step->optional))
        return wt_fail(error, WT_ERROR_USAGE,
                       "a replay holds only plain steps, with no act: or try:");
    return step != NULL;
}

static const WtField act_fields[] = {
    { "goal", WT_FIELD_STRING, .required = true },
    { "nth", WT_FIELD_INT, .max = WT_STEP_LIMIT },
    { "device", WT_FIELD_STRING, .required = true },
    { "steps", WT_FIELD_ARRAY, .required = true,
      .each = &(const WtField){ .types = WT_FIELD_STRING, .check = check_step } },
    { 0 },
};

static const WtField file_fields[] = {
    { "acts", WT_FIELD_ARRAY, .required = true,
      .each = &(const WtField){ .types = WT_FIELD_OBJECT, .members = act_fields } },
    { 0 },
};

static const WtField schema = { .types = WT_FIELD_OBJECT, .members = file_fields };

char *wt_replays_path(const WtProject *project, const char *name, const WtFlow *flow)
{
    if (name)
        return wt_project_path(project, "journeys/replays/%s.json", name);
    g_autoptr(GString) identity = g_string_new(flow->url);
    WT_EACH(const WtStep, step, flow->steps)
        g_string_append_printf(identity, "\n%s", step->text);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
    return wt_project_path(project, "cache/replays/%.16s.json", hash);
}

cJSON *wt_replays_read(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return cJSON_CreateArray();
    g_autoptr(WtJsonFile) file = wt_json_file_read(path, &schema, error);
    return file ? cJSON_DetachItemFromObjectCaseSensitive(file->json, "acts") : NULL;
}

/* Among the flow's first `end` steps. */
static int count_goal(const WtFlow *flow, const char *goal, guint end)
{
    int count = 0;
    for (guint i = 0; i < end; i++) {
        const WtStep *step = flow->steps->pdata[i];
        count += wt_step_is_act(step) && g_str_equal(step->argument, goal);
    }
    return count;
}

cJSON *wt_replays_new_key(const WtFlow *flow, guint place, const char *device)
{
    const char *goal = ((const WtStep *)flow->steps->pdata[place])->argument;
    int nth = count_goal(flow, goal, place);
    return wt_json_new("{goal:%s,nth?:%J,device:%s}", goal, nth ? cJSON_CreateNumber(nth) : NULL,
                       device);
}

const cJSON *wt_replays_find(const cJSON *acts, const cJSON *key)
{
    WT_JSON_EACH(act, acts)
        if (wt_json_is(act, "goal", wt_json_text(key, "goal")) &&
            wt_json_is(act, "device", wt_json_text(key, "device")) &&
            wt_json_int(act, "nth") == wt_json_int(key, "nth"))
            return act;
    return NULL;
}

bool wt_replays_save(const WtProject *project, const char *path, const WtFlow *flow,
                     const cJSON *acts, GError **error)
{
    g_autoptr(WtLock) lock = wt_project_lock(project, "replays", error);
    g_autoptr(cJSON) old = lock ? wt_replays_read(path, error) : NULL;
    if (!old)
        return false;
    g_autoptr(cJSON) file = wt_json_new("{acts:[]}");
    cJSON *merged = wt_json_get(file, "acts");
    WT_JSON_EACH(act, old) {
        const cJSON *newer = wt_replays_find(acts, act);
        if (wt_json_int(act, "nth") < count_goal(flow, wt_json_text(act, "goal"), flow->steps->len))
            wt_json_push(merged, "%j", newer ? newer : act);
    }
    WT_JSON_EACH(act, acts)
        if (!wt_replays_find(merged, act))
            wt_json_push(merged, "%j", act);
    return cJSON_Compare(old, merged, true) || wt_json_write(path, file, error);
}
