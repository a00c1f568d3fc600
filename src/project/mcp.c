#include "project/mcp.h"

#include "base/file.h"
#include "base/self.h"
#include "project/jsonc.h"

#define NAME "web-tester"

typedef enum {
    ENTRY_USUAL,    /* a command and its args */
    ENTRY_TYPED,    /* the same, with the type "stdio" */
    ENTRY_ONE_LIST, /* all the words as the command */
    ENTRY_TOML,
} EntryForm;

typedef struct {
    const char *agent;
    const char *file;
    const char *key;
    EntryForm form;
    bool has_comments;      /* the agent allows them in its JSON */
    const char *other_file; /* used in place of file where it exists */
} Registry;

static const Registry registries[] = {
    { "claude", ".mcp.json", "mcpServers", .form = ENTRY_USUAL },
    { "cursor", ".cursor/mcp.json", "mcpServers", .form = ENTRY_USUAL },
    { "vscode", ".vscode/mcp.json", "servers", ENTRY_TYPED, .has_comments = true },
    { "opencode", "opencode.json", "mcp", ENTRY_ONE_LIST, .has_comments = true,
      .other_file = "opencode.jsonc" },
    { "codex", ".codex/config.toml", "mcp_servers", .form = ENTRY_TOML },
    { "gemini", ".gemini/settings.json", "mcpServers", ENTRY_USUAL, .has_comments = true },
};

static cJSON *make_entry(EntryForm form)
{
    g_autofree char *line = g_strconcat(wt_self_get_command(), " mcp", NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    cJSON *list = cJSON_CreateArray();
    for (char **word = form == ENTRY_ONE_LIST ? words : words + 1; *word; word++)
        wt_json_push(list, "%s", *word);
    if (form == ENTRY_ONE_LIST)
        return wt_json_new("{type:'local',command:%J,enabled:true}", list);
    return wt_json_new("{type?:%s,command:%s,args:%J}", form == ENTRY_TYPED ? "stdio" : NULL,
                       words[0], list);
}

/* JSON's strings and lists are also TOML's. */
static char *print_toml_entry(const char *separator)
{
    g_autoptr(cJSON) entry = make_entry(ENTRY_TOML);
    g_autofree char *args = wt_json_print(wt_json_get(entry, "args"));
    return g_strdup_printf("command = \"%s\"%sargs = %s", wt_json_text(entry, "command"), separator,
                           args);
}

static char *add_to_json(const char *text, const char *path, const Registry *row, GError **error)
{
    g_autoptr(cJSON) entry = make_entry(row->form);
    g_autofree char *shown = wt_json_print(entry);
    g_autoptr(GError) cause = NULL;
    char *merged = wt_jsonc_add(text, path, !row->has_comments, row->key, NAME, entry, &cause);
    if (!merged)
        wt_fail(error, WT_ERROR_USAGE,
                "%s\nIt was left as it is. Add this to its \"%s\": \"" NAME "\": %s",
                cause->message, row->key, shown);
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
        g_autofree char *members = print_toml_entry(", ");
        wt_fail(error, WT_ERROR_USAGE,
                "%s: mcp_servers is an inline table\nIt was left as it is. Add this to it: " NAME
                " = { %s }",
                path, members);
        return NULL;
    }
    g_autoptr(GString) table = g_string_new(!*text                         ? ""
                                            : g_str_has_suffix(text, "\n") ? "\n"
                                                                           : "\n\n");
    g_autofree char *members = print_toml_entry("\n");
    g_string_append_printf(table, "[mcp_servers." NAME "]\n%s\n", members);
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
        return row->form == ENTRY_TOML ? add_to_toml(text, *path, error)
                                       : add_to_json(text, *path, row, error);
    }
    wt_fail(error, WT_ERROR_USAGE, "cannot register an MCP server with \"%s\"", agent);
    return NULL;
}
