#include "project/mcp.h"

#include "base/file.h"
#include "project/schema.h"

typedef struct {
    const char *agent;
    const char *file;
    const char *key;
    const char *entry; /* as JSON */
} Registry;

static const Registry registries[] = {
    { "claude", ".mcp.json", "mcpServers", "{\"command\":\"web-tester\",\"args\":[\"mcp\"]}" },
    { "cursor", ".cursor/mcp.json", "mcpServers",
      "{\"command\":\"web-tester\",\"args\":[\"mcp\"]}" },
    { "vscode", ".vscode/mcp.json", "servers",
      "{\"type\":\"stdio\",\"command\":\"web-tester\",\"args\":[\"mcp\"]}" },
    { "opencode", "opencode.json", "mcp",
      "{\"type\":\"local\",\"command\":[\"web-tester\",\"mcp\"],\"enabled\":true}" },
};

static WtJsonFile *read_settings(const char *path, const char *key, GError **error)
{
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *text = exists ? wt_file_read_text(path, error) : g_strdup("");
    if (!text)
        return NULL;
    g_autoptr(WtJsonFile) file =
        wt_json_file_parse(*g_strchomp(text) ? text : "{}", path, NULL, error);
    if (!file)
        return NULL;
    const cJSON *servers = wt_json_get(file->json, key);
    if (cJSON_IsObject(file->json) && (!servers || cJSON_IsObject(servers)))
        return g_steal_pointer(&file);
    wt_fail(error, WT_ERROR_USAGE, "%s: \"%s\" is not an object of servers", path, key);
    return NULL;
}

/* A double cannot hold a number such as 12345678901234567890, so each is printed as it was written.
 */
static void keep_numbers(const WtJsonFile *file, const cJSON *node, cJSON *copy)
{
    const char *written = cJSON_IsNumber(node) ? wt_json_file_locate(file, node) : NULL;
    if (written) {
        size_t length = strspn(written, "0123456789+-.eE");
        copy->type = cJSON_Raw;
        copy->valuestring = cJSON_malloc(length + 1);
        g_strlcpy(copy->valuestring, written, length + 1);
    }
    cJSON *twin = copy->child;
    WT_JSON_EACH(child, node) {
        keep_numbers(file, child, twin);
        twin = twin->next;
    }
}

static bool add_entry(const char *path, const Registry *registry, bool *changed, GError **error)
{
    g_autoptr(cJSON) entry = wt_json_parse(registry->entry, registry->file, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtJsonFile) file = read_settings(path, registry->key, &cause);
    if (!file) {
        g_autofree char *text = wt_json_print(entry);
        return wt_fail(error, WT_ERROR_USAGE,
                       "%s\nIt was left as it is. Add this to its \"%s\": \"web-tester\": %s",
                       cause ? cause->message : path, registry->key, text);
    }
    g_autoptr(cJSON) settings = cJSON_Duplicate(file->json, true);
    cJSON *servers = wt_json_get(settings, registry->key);
    *changed = !wt_json_get(servers, "web-tester");
    if (!*changed)
        return true;
    keep_numbers(file, file->json, settings);
    wt_json_set(servers ? servers : cJSON_AddObjectToObject(settings, registry->key),
                "{web-tester:%j}", entry);
    return wt_json_write(path, settings, error);
}

const char *wt_mcp_register(const char *root, const char *agent, bool *changed, GError **error)
{
    for (const Registry *row = registries; row < registries + G_N_ELEMENTS(registries); row++) {
        if (!g_str_equal(row->agent, agent))
            continue;
        g_autofree char *path = g_build_filename(root, row->file, NULL);
        return add_entry(path, row, changed, error) ? row->file : NULL;
    }
    wt_fail(error, WT_ERROR_USAGE, "cannot register an MCP server with \"%s\"", agent);
    return NULL;
}
