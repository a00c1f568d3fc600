#include "features/impact/lefthook.h"

#include "base/file.h"

/* lefthook skips a command where it finds no pushed files, but always runs a script. */
#define ENTRY "pre-push:\n  scripts:\n    web-tester.sh:\n      runner: sh\n      use_stdin: true\n"

/* The name, from the root, of the settings whose stem ends in variant; else NULL. */
static char *find_settings(const WtGit *git, const char *variant)
{
    static const char *const stems[] = { "lefthook", ".lefthook", ".config/lefthook" };
    static const char *const types[] = { "yml", "yaml", "toml", "json", "jsonc" };
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(types); j++) {
            g_autofree char *name = g_strconcat(stems[i], variant, ".", types[j], NULL);
            g_autofree char *path = g_build_filename(git->root, name, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&name);
        }
    }
    return NULL;
}

bool wt_lefthook_is_used(const WtGit *git)
{
    g_autofree char *shared = find_settings(git, "");
    g_autofree char *local = find_settings(git, "-local");
    return shared || local;
}

static char *read_or_empty(const char *path, GError **error)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) ? wt_file_read_text(path, error) : g_strdup("");
}

static bool append_once(const char *path, const char *lines, GError **error)
{
    g_autofree char *old = read_or_empty(path, error);
    if (!old || strstr(old, lines))
        return old != NULL;
    bool ended = !*old || g_str_has_suffix(old, "\n");
    g_autofree char *text = g_strconcat(old, ended ? "" : "\n", lines, NULL);
    return wt_file_write(path, text, -1, error);
}

static bool exclude(const WtGit *git, const char *settings, GError **error)
{
    g_autofree char *named =
        wt_git_run(git, error, "rev-parse", "--git-path", "info/exclude", NULL);
    g_autofree char *path = named ? g_canonicalize_filename(g_strchomp(named), git->root) : NULL;
    g_autofree char *lines = g_strdup_printf("/%s\n/" WT_LEFTHOOK_SCRIPT "\n", settings);
    return path && append_once(path, lines, error);
}

bool wt_lefthook_register(const WtGit *git, GError **error)
{
    g_autofree char *shared = find_settings(git, "");
    g_autofree char *name = find_settings(git, "-local");
    if (!name) /* Older versions look only for the name that matches the shared file's. */
        name = g_strdup_printf("%.*s-local.%s", (int)(strrchr(shared, '.') - shared), shared,
                               g_str_has_suffix(shared, ".yaml") ? "yaml" : "yml");
    g_autofree char *path = g_build_filename(git->root, name, NULL);
    g_autofree char *text = read_or_empty(path, error);
    if (!text)
        return false;
    if (strstr(text, "web-tester.sh"))
        return exclude(git, name, error);
    if (strstr(text, "pre-push") || !g_str_has_suffix(name, "ml") ||
        g_str_has_suffix(name, ".toml"))
        return wt_fail(error, WT_ERROR_USAGE,
                       "lefthook runs this repository's hooks, and %s was left as it is. Add this "
                       "to it, and install again:\n" ENTRY,
                       path);
    return append_once(path, ENTRY, error) && exclude(git, name, error);
}
