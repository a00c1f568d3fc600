#include "project/mcp.h"

#include "base/file.h"
#include "project/jsonc.h"

#define NAME "web-tester"
#define USUAL_ENTRY "{\"command\":\"web-tester\",\"args\":[\"mcp\"]}"

typedef struct {
    const char *agent;
    const char *file;
    const char *key;
    const char *entry;      /* as JSON; NULL where the file is TOML */
    bool has_comments;      /* the agent allows them in its JSON */
    const char *other_file; /* used in place of file where it exists */
} Registry;

static const Registry registries[] = {
    { "claude", ".mcp.json", "mcpServers", .entry = USUAL_ENTRY },
    { "cursor", ".cursor/mcp.json", "mcpServers", .entry = USUAL_ENTRY },
    { "vscode", ".vscode/mcp.json", "servers",
      "{\"type\":\"stdio\",\"command\":\"web-tester\",\"args\":[\"mcp\"]}", .has_comments = true },
    { "opencode", "opencode.json", "mcp",
      "{\"type\":\"local\",\"command\":[\"web-tester\",\"mcp\"],\"enabled\":true}",
      .has_comments = true, .other_file = "opencode.jsonc" },
    { "codex", ".codex/config.toml", .key = "mcp_servers" },
    { "gemini", ".gemini/settings.json", "mcpServers", USUAL_ENTRY, .has_comments = true },
};

static char *add_to_json(const char *text, const char *path, const Registry *row, GError **error)
{
    g_autoptr(cJSON) entry = wt_json_parse(row->entry, row->file, NULL);
    g_autoptr(GError) cause = NULL;
    char *merged = wt_jsonc_add(text, path, !row->has_comments, row->key, NAME, entry, &cause);
    if (!merged)
        wt_fail(error, WT_ERROR_USAGE,
                "%s\nIt was left as it is. Add this to its \"%s\": \"" NAME "\": %s",
                cause->message, row->key, row->entry);
    return merged;
}

static bool has_line(const char *text, const char *start)
{
    g_autofree char *pattern = g_strconcat("^\\x{feff}?[ \\t]*", start, NULL);
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

/* A new table may follow anything in TOML, except a parent that was written inline. */
static char *add_to_toml(const char *text, const char *path, GError **error)
{
    if (has_line(text,
                 "(\\[? *[\"']?mcp_servers\\W+|mcp_servers *=.*\\W|[\"']?)" NAME "[\"']? *[].=]"))
        return g_strdup(text);
    if (has_line(text, "[\"']?mcp_servers[\"']? *=")) {
        wt_fail(error, WT_ERROR_USAGE,
                "%s: mcp_servers is an inline table\nIt was left as it is. Add this to it: " NAME
                " = { command = \"web-tester\", args = [\"mcp\"] }",
                path);
        return NULL;
    }
    g_autoptr(GString) table = g_string_new(!*text                         ? ""
                                            : g_str_has_suffix(text, "\n") ? "\n"
                                                                           : "\n\n");
    g_string_append(table, "[mcp_servers." NAME "]\ncommand = \"web-tester\"\nargs = [\"mcp\"]\n");
    if (strstr(text, "\r\n"))
        g_string_replace(table, "\n", "\r\n", 0);
    return g_strconcat(text, table->str, NULL);
}

static char *find_file(const char *root, const Registry *row)
{
    g_autofree char *other = g_build_filename(root, row->other_file, NULL);
    if (row->other_file && g_file_test(other, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&other);
    return g_build_filename(root, row->file, NULL);
}

char *wt_mcp_merge(const char *root, const char *agent, char **path, GError **error)
{
    for (const Registry *row = registries; row < registries + G_N_ELEMENTS(registries); row++) {
        if (!g_str_equal(row->agent, agent))
            continue;
        *path = find_file(root, row);
        g_autofree char *text = g_file_test(*path, G_FILE_TEST_EXISTS)
                                    ? wt_file_read_as_saved(*path, error)
                                    : g_strdup("");
        if (!text)
            return NULL;
        return row->entry ? add_to_json(text, *path, row, error) : add_to_toml(text, *path, error);
    }
    wt_fail(error, WT_ERROR_USAGE, "cannot register an MCP server with \"%s\"", agent);
    return NULL;
}
