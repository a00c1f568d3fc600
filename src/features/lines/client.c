#include "features/lines/client.h"

#include "source/kind.h"
#include "source/memory.h"

static bool is_jsx(const char *path)
{
    return g_str_has_suffix(path, ".jsx") || g_str_has_suffix(path, ".tsx");
}

void wt_client_note(GHashTable *neighbours, const char *url, const char *path)
{
    g_autofree char *name = wt_name_to_path(url);
    /* Only a dev server for single-page apps serves JSX by its own name. */
    if (is_jsx(name) && g_str_has_prefix(url, "http"))
        g_hash_table_add(neighbours, g_strdup("*.jsx"));
    /* A folder of static files, unless it is the top one, which holds the server too. */
    if (path && strchr(path, '/'))
        g_hash_table_add(neighbours, g_path_get_dirname(path));
}

bool wt_client_is_known(GHashTable *neighbours, const WtProject *project, WtChanges *changes,
                        const char *path)
{
    WtFileKind kind = wt_file_kind(path);
    if (!(kind & ~WT_FILE_PAGE) ||
        g_regex_match_simple("(^|[/._-])(server|tests?|spec|stories|story|cy|config|mocks?|e2e|"
                             "emails?|api)[/._-]",
                             path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_str_has_suffix(path, ".vue") || g_str_has_suffix(path, ".svelte") ||
        (is_jsx(path) && g_hash_table_contains(neighbours, "*.jsx")) ||
        (g_str_has_suffix(path, ".js") && g_hash_table_contains(neighbours, folder)))
        return true;
    return kind == WT_FILE_SCRIPT &&
           (g_regex_match_simple("^[\"']use client[\"']", wt_changes_load(changes, path)->new->text,
                                 G_REGEX_MULTILINE, 0) ||
            wt_memory_knows(project, path));
}
