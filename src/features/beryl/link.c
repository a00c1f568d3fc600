#include "features/beryl/link.h"

#include "base/list.h"

#define DIGEST_LENGTH 16

WtBerylReply *wt_cloud_call(const WtCloud *cloud, const char *const *words, const char *input,
                            GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    wt_beryl_add_flag(builder, "--workspace", cloud->workspace_id);
    wt_beryl_add_flag(builder, "--project", cloud->project_id);
    g_strv_builder_add(builder, "--json");
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return wt_beryl_call(cloud->project, (const char *const *)all, input, error);
}

bool wt_cloud_fail(const char *const *words, const WtBerylReply *reply, GError **error)
{
    WtErrorCode code = reply->status == WT_EXIT_FAIL    ? WT_ERROR_FAILED
                       : reply->status == WT_EXIT_USAGE ? WT_ERROR_USAGE
                                                        : WT_ERROR_TOOL;
    if (reply->status == 0)
        return wt_fail(error, code, "beryl %s %s did not print the JSON that was expected:\n%s",
                       words[0], words[1], reply->said);
    return wt_fail(error, code, "beryl %s %s exited with %d:\n%s%s", words[0], words[1],
                   reply->status, reply->said,
                   reply->status == 3 ? "\nSign in with: web-tester remote login" : "");
}

cJSON *wt_cloud_ask(const WtCloud *cloud, const char *const *words, const char *input,
                    GError **error)
{
    g_autoptr(WtBerylReply) reply = wt_cloud_call(cloud, words, input, error);
    cJSON *json = reply && reply->status == 0 ? wt_json_parse(reply->out, "", NULL) : NULL;
    if (reply && !json)
        wt_cloud_fail(words, reply, error);
    return json;
}

cJSON *wt_cloud_list(const WtCloud *cloud, const char *const *words, GError **error)
{
    g_autoptr(cJSON) reply = wt_cloud_ask(cloud, words, NULL, error);
    if (!reply || cJSON_IsArray(reply))
        return g_steal_pointer(&reply);
    const char *const keys[] = { words[0], "items", "data" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (cJSON_IsArray(wt_json_get(reply, keys[i])))
            return cJSON_DetachItemFromObjectCaseSensitive(reply, keys[i]);
    wt_fail(error, WT_ERROR_TOOL, "beryl %s list printed no list of %s", words[0], words[0]);
    return NULL;
}

cJSON *wt_cloud_read_plan(const WtCloud *cloud, const char *id, GError **error)
{
    g_autoptr(cJSON) reply =
        wt_cloud_ask(cloud, (const char *[]){ "tests", "plan", id, NULL }, NULL, error);
    const cJSON *wrapped = wt_json_get(reply, "json_plan");
    const cJSON *plan = wrapped ? wrapped : reply;
    if (cJSON_IsArray(wt_json_get(plan, "steps")))
        return cJSON_Duplicate(plan, true);
    if (reply)
        wt_fail(error, WT_ERROR_TOOL, "beryl tests plan %s printed no \"steps\"", id);
    return NULL;
}

bool wt_link_is_local_key(const char *key)
{
    static const char *const keys[] = { "remote", "description", "groups", "quarantined",
                                        "allow",  "failOn",      NULL };
    return g_strv_contains(keys, key) || *key == '$' || *key == '_' || g_str_has_prefix(key, "//");
}

static int compare_keys(const void *left, const void *right)
{
    return g_strcmp0((*(cJSON *const *)left)->string, (*(cJSON *const *)right)->string);
}

static void add_to_digest(GChecksum *sum, const cJSON *value, bool top)
{
    if (!cJSON_IsObject(value) && !cJSON_IsArray(value)) {
        g_autofree char *text = wt_json_print(value);
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
        return;
    }
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    WT_JSON_EACH(member, value)
        if (!member->string ||
            !(cJSON_IsNull(member) || (top && wt_link_is_local_key(member->string))))
            g_ptr_array_add(members, member);
    g_ptr_array_sort(members, compare_keys); /* stable, so an array keeps its order */
    g_checksum_update(sum, (const guchar *)"(", 1);
    WT_EACH(const cJSON, member, members) {
        const char *key = member->string ? member->string : "";
        g_checksum_update(sum, (const guchar *)key, (gssize)strlen(key) + 1);
        add_to_digest(sum, member, false);
    }
    g_checksum_update(sum, (const guchar *)")", 1);
}

static char *digest(const cJSON *json)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_to_digest(sum, json, true);
    return g_strndup(g_checksum_get_string(sum), DIGEST_LENGTH);
}

void wt_link_set(cJSON *journey, const char *id, const cJSON *plan)
{
    g_autofree char *cloud = digest(plan);
    g_autofree char *local = digest(journey);
    wt_json_set(journey, "{remote:{id:%s,cloud:%s,local:%s}}", id, cloud, local);
}

bool wt_link_journey_changed(const cJSON *journey)
{
    g_autofree char *now = digest(journey);
    return !wt_json_is(journey, "remote.local", now);
}

bool wt_link_cloud_changed(const cJSON *journey, const cJSON *plan)
{
    g_autofree char *now = digest(plan);
    return !wt_json_is(journey, "remote.cloud", now);
}
