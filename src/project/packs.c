#include "project/packs.h"

#include "base/list.h"
#include "base/text.h"
#include "project/config.h"

struct WtPacks {
    cJSON *by_name;
};

static const WtField pack_field = {
    .types = WT_FIELD_ARRAY | WT_FIELD_OBJECT,
    .each = &wt_field_expectation,
};

static const WtField described_pack_field = {
    .types = WT_FIELD_OBJECT,
    .members =
        (const WtField[]){
            { "description", .types = WT_FIELD_STRING },
            { "expectations", WT_FIELD_ARRAY, .required = true, .each = &wt_field_expectation },
            { 0 },
        },
};

static cJSON *built_in_packs(void)
{
    return wt_json_new("{homepage:['selector=header','selector=footer'],"
                       "static:['selector=header','selector=footer'],"
                       "category:['selector=header','selector=footer',%s]}",
                       "selector=main a[href^='/']:has(img)");
}

static bool add_own_pack(WtPacks *packs, GHashTable *own, const WtJsonFile *file, const cJSON *pack,
                         GError **error)
{
    char *name = g_strstrip(g_ascii_strdown(pack->string, -1));
    if (!g_hash_table_add(own, name))
        return wt_json_file_fail(file, pack, error, "there are two packs named \"%s\"", name);
    if (!*name || strpbrk(name, " \t\n#,"))
        return wt_json_file_fail(file, pack, error,
                                 "a pack's name is one word, such as \"signed-in\"; not \"%s\"",
                                 pack->string);
    bool described = cJSON_IsObject(pack);
    if (!wt_json_file_check(file, pack, described ? &described_pack_field : &pack_field, error))
        return false;
    const cJSON *list = described ? wt_json_get(pack, "expectations") : pack;
    if (!wt_json_first(list))
        return wt_json_file_fail(file, pack, error,
                                 "the pack \"%s\" checks nothing; give it an expectation such as "
                                 "\"selector=main\"",
                                 name);
    cJSON_DeleteItemFromObject(packs->by_name, name);
    cJSON_AddItemToObject(packs->by_name, name, cJSON_Duplicate(list, true));
    return true;
}

/* Narrower than wt_json_is_comment, since "title" and "notes" are good names for a pack. */
static bool is_comment(const char *key)
{
    return *key == '$' || *key == '_' || g_str_has_prefix(key, "//");
}

WtPacks *wt_packs_load(const WtProject *project, GError **error)
{
    g_autoptr(WtPacks) packs = g_new(WtPacks, 1);
    packs->by_name = built_in_packs();
    cJSON_AddItemToObject(packs->by_name, "has-main", wt_json_new("['selector=main']"));
    cJSON_AddItemToObject(packs->by_name, "has-h1", wt_json_new("['selector=h1']"));

    g_autofree char *path = wt_project_path(project, "packs.json");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&packs);
    g_autoptr(WtJsonFile) file =
        wt_json_file_read(path, &(const WtField){ .types = WT_FIELD_OBJECT }, error);
    if (!file)
        return NULL;
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_JSON_EACH(pack, file->json) {
        if (is_comment(pack->string))
            continue;
        if (g_hash_table_size(own) == WT_PACK_LIMIT) {
            wt_json_file_fail(file, pack, error, "a project may have at most 1,000 packs");
            return NULL;
        }
        if (!add_own_pack(packs, own, file, pack, error))
            return NULL;
    }
    return g_steal_pointer(&packs);
}

void wt_packs_free(WtPacks *packs)
{
    cJSON_Delete(packs->by_name);
    g_free(packs);
}

const cJSON *wt_packs_get_all(const WtPacks *packs)
{
    return packs->by_name;
}

const cJSON *wt_packs_find(const WtPacks *packs, const char *name, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(name));
    const cJSON *pack = cJSON_GetObjectItem(packs->by_name, bare);
    if (!pack) {
        g_autofree char *shown = wt_text_line(bare, 80);
        g_autofree char *hint = wt_json_suggest_key(packs->by_name, bare);
        wt_fail(error, WT_ERROR_USAGE, "no pack \"%s\"%s", shown, hint);
    }
    return pack;
}

bool wt_packs_apply(const WtPacks *packs, const char *name, WtFlow *flow, GError **error)
{
    const cJSON *pack = wt_packs_find(packs, name, error);
    WT_JSON_EACH(item, pack) {
        bool present = false;
        WT_EACH(const WtExpectation, expectation, flow->expectations)
            present |= g_str_equal(expectation->text, item->valuestring);
        if (!present && !wt_flow_add_expectation(flow, item->valuestring, error))
            return false;
    }
    return pack != NULL;
}
