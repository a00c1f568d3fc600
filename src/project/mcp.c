#include "project/mcp.h"

#include "base/file.h"
#include "base/json.h"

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

static cJSON *read_settings(const char *path, const char *key, GError **error)
{
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *text = exists ? wt_file_read_text(path, error) : g_strdup("");
    if (!text)
        return NULL;
    g_autoptr(cJSON) settings = wt_json_parse(*g_strchomp(text) ? text : "{}", path, error);
    if (!settings)
        return NULL;
    const cJSON *servers = wt_json_get(settings, key);
    if (cJSON_IsObject(settings) && (!servers || cJSON_IsObject(servers)))
        return g_steal_pointer(&settings);
    wt_fail(error, WT_ERROR_USAGE, "%s: \"%s\" is not an object of servers", path, key);
    return NULL;
}

static bool add_entry(const char *path, const Registry *registry, bool *changed, GError **error)
{
    g_autoptr(cJSON) entry = wt_json_parse(registry->entry, registry->file, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) settings = read_settings(path, registry->key, &cause);
    if (!settings) {
        g_autofree char *text = wt_json_print(entry);
        return wt_fail(error, WT_ERROR_USAGE,
                       "%s\nIt was left as it is. Add this to its \"%s\": \"web-tester\": %s",
                       cause ? cause->message : path, registry->key, text);
    }
    cJSON *servers = wt_json_get(settings, registry->key);
    *changed = !wt_json_get(servers, "web-tester");
    if (!*changed)
        return true;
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
