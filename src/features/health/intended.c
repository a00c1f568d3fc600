#include "features/health/intended.h"

#include "base/file.h"
#include "project/folders.h"
#include "project/history.h"

#define FILE_NAME "health-intended.json"
#define RUNS_SEARCHED 100

static char *tidy_key(const char *typed)
{
    return g_strstrip(g_ascii_strdown(typed, -1));
}

static bool check_key_text(const char *typed, GError **error)
{
    g_autofree char *key = tidy_key(typed);
    return g_regex_match_simple("^[a-z][a-z0-9-]*-[0-9a-f]{8}$", key, 0, 0) ||
           wt_fail(error, WT_ERROR_USAGE,
                   "\"%s\" is not a finding's key, such as overflow-1a2b3c4d; health prints them",
                   typed);
}

static bool check_key(const cJSON *key, GError **error)
{
    return check_key_text(key->valuestring, error);
}

static const WtField entry_fields[] = {
    { "key", WT_FIELD_STRING, .required = true, .check = check_key },
    { "reason", .types = WT_FIELD_STRING },
    { 0 },
};

static const WtField file_fields[] = {
    { "intended", WT_FIELD_ARRAY, .required = true,
      .each = &(const WtField){ .types = WT_FIELD_OBJECT, .open = true, .members = entry_fields } },
    { 0 },
};

cJSON *wt_intended_load(const WtProject *project, GError **error)
{
    static const WtField schema = { .types = WT_FIELD_OBJECT, .members = file_fields };
    g_autofree char *path = wt_project_path(project, FILE_NAME);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return wt_json_new("{intended:[]}");
    g_autoptr(WtJsonFile) file = wt_json_file_read(path, &schema, error);
    return file ? cJSON_Duplicate(file->json, true) : NULL;
}

static cJSON *find_entry(const cJSON *intended, const char *key)
{
    WT_JSON_EACH(entry, wt_json_get(intended, "intended")) {
        g_autofree char *listed = tidy_key(wt_json_text(entry, "key"));
        if (g_str_equal(listed, key))
            return entry;
    }
    return NULL;
}

void wt_intended_apply(const cJSON *intended, cJSON *findings)
{
    WT_JSON_EACH(finding, findings) {
        const cJSON *entry = find_entry(intended, wt_json_text(finding, "key"));
        if (entry)
            wt_json_set(finding, "{intended:true,reason?:%s}", wt_json_string(entry, "reason"));
    }
}

static const cJSON *search_json(const cJSON *json, const char *key)
{
    if (wt_json_is(json, "key", key) && wt_json_string(json, "check"))
        return json;
    const cJSON *found = NULL;
    for (const cJSON *member = json ? json->child : NULL; member && !found; member = member->next)
        found = search_json(member, key);
    return found;
}

/* A suite keeps its journeys' results, and impact its health check, one folder down. */
static cJSON *search_folder(const char *folder, const char *key, int depth)
{
    static const char *const files[] = { "health.json", "result.json" };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i], NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL) || !strstr(text, key))
            continue;
        g_autoptr(cJSON) json = wt_json_parse(text, path, NULL);
        const cJSON *finding = search_json(json, key);
        if (finding)
            return cJSON_Duplicate(finding, true);
    }
    g_auto(GStrv) names = depth ? wt_file_list(folder, "") : NULL;
    cJSON *found = NULL;
    for (char **name = names; name && *name && !found; name++) {
        g_autofree char *inner = g_build_filename(folder, *name, NULL);
        found = search_folder(inner, key, depth - 1);
    }
    return found;
}

static cJSON *search_runs(const WtProject *project, const char *key)
{
    g_autoptr(GPtrArray) history = wt_history_list(project);
    cJSON *found = NULL;
    for (guint i = 0; i < MIN(history->len, RUNS_SEARCHED) && !found; i++)
        found = search_folder(((WtPastRun *)history->pdata[i])->folder, key, 1);
    return found;
}

static bool save(const WtProject *project, const cJSON *intended, GError **error)
{
    g_autofree char *path = wt_project_path(project, FILE_NAME);
    return wt_json_write(path, intended, error);
}

/* In the order of their keys, so that two branches seldom touch the same lines. */
static void insert_entry(cJSON *list, cJSON *entry)
{
    int position = 0;
    WT_JSON_EACH(other, list)
        position += strcmp(wt_json_text(other, "key"), wt_json_text(entry, "key")) < 0;
    cJSON_AddItemToArray(list, entry);
    for (int later = cJSON_GetArraySize(list) - 1 - position; later > 0; later--)
        cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(list, position));
}

cJSON *wt_intended_add(const WtProject *project, const char *typed, const char *reason, bool force,
                       GError **error)
{
    if (!check_key_text(typed, error))
        return NULL;
    g_autofree char *key = tidy_key(typed);
    g_autoptr(WtLock) lock = wt_project_lock(project, "health", error);
    g_autoptr(cJSON) intended = lock ? wt_intended_load(project, error) : NULL;
    if (!intended)
        return NULL;
    cJSON *entry = find_entry(intended, key);
    if (!entry) {
        g_autoptr(cJSON) finding = search_runs(project, key);
        if (!finding && !force) {
            wt_fail(error, WT_ERROR_USAGE,
                    "no recent run here has the finding %s; run health first, or add --force for "
                    "a key from another machine",
                    key);
            return NULL;
        }
        entry = wt_json_new("{key:%s,url?:%s,selector?:%s,measured?:%s}", key,
                            wt_json_string(finding, "url"), wt_json_string(finding, "selector"),
                            wt_json_string(finding, "measured"));
        insert_entry(wt_json_get(intended, "intended"), entry);
    }
    wt_json_set(entry, "{reason?:%s}", reason);
    return save(project, intended, error) ? cJSON_Duplicate(entry, true) : NULL;
}

cJSON *wt_intended_clear(const WtProject *project, const char *typed, GError **error)
{
    g_autofree char *key = tidy_key(typed);
    g_autoptr(WtLock) lock = wt_project_lock(project, "health", error);
    g_autoptr(cJSON) intended = lock ? wt_intended_load(project, error) : NULL;
    if (!intended)
        return NULL;
    cJSON *list = wt_json_get(intended, "intended");
    g_autoptr(cJSON) removed = NULL;
    /* A merge of two branches may have listed it twice. */
    for (cJSON *entry; (entry = find_entry(intended, key));) {
        cJSON_Delete(removed);
        removed = cJSON_DetachItemViaPointer(list, entry);
    }
    if (removed)
        return save(project, intended, error) ? g_steal_pointer(&removed) : NULL;
    g_autoptr(cJSON) keys = cJSON_CreateObject();
    WT_JSON_EACH(entry, list)
        cJSON_AddNullToObject(keys, wt_json_text(entry, "key"));
    g_autofree char *hint = wt_json_suggest_key(keys, key);
    wt_fail(error, WT_ERROR_USAGE, "%s is not marked as intended%s", key, hint);
    return NULL;
}
