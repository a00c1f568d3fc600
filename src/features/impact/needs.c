#include "features/impact/needs.h"

#include "base/file.h"
#include "base/list.h"
#include "source/kind.h"

/* A quoted path, without an alias such as @/ or $lib/ before it. */
#define PATH                                                                                       \
    "[\"'(](?|(?:[@~#]|\\$lib)/([\\w.\\[\\]+/-]+)|/?([\\w.\\[\\]+/-]*[./][\\w\\[\\]+-]+))[\"')?#]"
#define PYTHON_IMPORT "^[ \\t]*(?:from +\\.*([\\w.]*) +)?import +(\\([^)]*|.*)"

/* Code may name a file by any end of its path, and may leave out its extension or its /index.js.
 * The whole path is also there after a slash. */
static void add_names(GHashTable *names, const char *path)
{
    g_autofree char *whole = g_strconcat("/", path, NULL);
    g_autofree char *bare = g_strdup(whole);
    char *base = strrchr(bare, '/');
    char *dot = strrchr(base, '.');
    if (dot && dot > base + 1)
        *dot = '\0';
    bool is_index = g_str_equal(base, "/index") || g_str_equal(base, "/__init__");
    g_autofree char *folder = g_strndup(bare, is_index ? base - bare : 0);
    for (char **form = (char *[]){ whole, bare, folder, NULL }; *form && **form; form++) {
        g_hash_table_insert(names, g_strdup(*form), (char *)path);
        for (const char *slash = *form; slash; slash = strchr(slash + 1, '/'))
            g_hash_table_insert(names, g_strdup(slash + 1), (char *)path);
    }
}

static void add_paths(GPtrArray *names, const char *file, const char *text)
{
    g_autofree char *inside = g_strconcat("/", file, "/..", NULL);
    g_autofree char *folder = g_canonicalize_filename(inside, "/");
    g_autoptr(GRegex) regex = g_regex_new(PATH, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        bool is_relative = g_str_has_prefix(name, "./") || g_str_has_prefix(name, "../");
        char *found = is_relative ? g_canonicalize_filename(name, folder) : g_strdup(name);
        g_ptr_array_add(names, found);
        /* TypeScript imports a.ts as ./a.js. */
        if (is_relative && g_str_has_suffix(found, ".js"))
            g_ptr_array_add(names, g_strdup_printf("%.*sts", (int)strlen(found) - 2, found));
    }
}

/* In `from a import b`, either of a and a.b may be a file. */
static void add_modules(GPtrArray *names, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(PYTHON_IMPORT, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *package = g_strdelimit(g_match_info_fetch(match, 1), ".", '/');
        g_autofree char *list = g_strdelimit(g_match_info_fetch(match, 2), ".", '/');
        g_ptr_array_add(names, g_strconcat(package, ".py", NULL));
        g_ptr_array_add(names, g_strconcat(package, "/__init__.py", NULL));
        g_auto(GStrv) items = g_strsplit(list, ",", 0);
        for (char **item = items; *item; item++) {
            const char *word = *item + strspn(*item, "( \t\r\n");
            int size = (int)strcspn(word, " \t\r\n#");
            const char *slash = *package ? "/" : "";
            g_ptr_array_add(names, g_strdup_printf("%s%s%.*s.py", package, slash, size, word));
            g_ptr_array_add(names,
                            g_strdup_printf("%s%s%.*s/__init__.py", package, slash, size, word));
        }
    }
}

static GPtrArray *list_named_files(const WtGit *git, const char *file)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    bool is_python = g_str_has_suffix(file, ".py");
    g_autofree char *path = g_build_filename(git->root, file, NULL);
    g_autofree char *text = is_python || wt_file_kind(file) ? wt_file_read_text(path, NULL) : NULL;
    if (text)
        add_paths(names, file, text);
    if (text && is_python)
        add_modules(names, text);
    return names;
}

const char *wt_push_find_uncommitted(const WtGit *git, const char *pushed, const char *committed,
                                     const WtChanges *drift, const char **user)
{
    g_autoptr(GHashTable) extra = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_EACH(const WtChange, change, drift->files)
        if (!change->deleted && g_strcmp0(change->path, change->old_path) &&
            !wt_change_is_own(change))
            add_names(extra, change->path);
    if (!g_hash_table_size(extra))
        return NULL;
    /* A name that also fits a committed file proves nothing. */
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *path = committed; *path; path += strlen(path) + 1)
        add_names(known, path);
    for (*user = pushed; **user; *user += strlen(*user) + 1) {
        g_autoptr(GPtrArray) names = list_named_files(git, *user);
        WT_EACH(const char, name, names)
            if (g_hash_table_contains(extra, name) && !g_hash_table_contains(known, name))
                return g_hash_table_lookup(extra, name);
    }
    return NULL;
}
