#include "features/verify/sources.h"

#include "base/list.h"
#include "source/kind.h"

#include <glib/gstdio.h>

#define LARGEST_FILE (300 * 1024)
#define MOST_BYTES (24 * 1024 * 1024)

/* Where Next, SvelteKit, Nuxt and Astro keep their routes. The first group is the address. */
static const struct {
    const char *pattern;
    bool is_page, is_endpoint;
    bool needs_nuxt;
} route_files[] = {
    { "(?:^|/)app(/.*|)/page\\.[jt]sx?$", .is_page = true },
    { "(?:^|/)app(/.*|)/route\\.[jt]s$", .is_endpoint = true },
    { "(?:^|/)app(/.*|)/(?:layout|template|loading)\\.[jt]sx?$", .is_page = false },
    { "(?:^|/)routes(/.*|)/\\+page[\\w@.]*\\.(?:svelte|[jt]s)$", .is_page = true },
    { "(?:^|/)routes(/.*|)/\\+server\\.[jt]s$", .is_endpoint = true },
    { "(?:^|/)routes(/.*|)/\\+layout[\\w@.]*\\.(?:svelte|[jt]s)$", .is_page = false },
    { "(?:^|/)(?:pages|server)(/api/.*?)(?:/index)?(?:\\.(?:get|post|put|patch|delete))?\\.[jt]s$",
      .is_endpoint = true },
    /* Other apps have a folder of that name too, whose files are components with capitals. */
    { "(?:^|/)pages((?:/[a-z0-9\\[(][^/]*)*?)(?:/index)?\\.(?:[jt]sx?|vue|astro)$",
      .is_page = true },
    { "(?:^|/)pages((?:/[^_/][^/]*)*?)(?:/index)?\\.astro$", .is_page = true },
    { "(?:^|/)pages((?:/[^-/][^/]*)*?)(?:/index)?\\.vue$", .is_page = true, .needs_nuxt = true },
    { "(?:^|/)server/routes(/.*?|)(?:/index)?(?:\\.(?:get|post|put|patch|delete))?\\.[jt]s$",
      .is_endpoint = true, .needs_nuxt = true },
};

static void free_file(void *data)
{
    WtSourceFile *file = data;
    wt_lines_free(file->lines);
    g_free(file->path);
    g_free(file->lower);
    g_free(file->route);
    g_free(file);
}

/* A group such as (shop) and a slot such as @modal are no part of an address. */
static char *join_segments(const char *folders)
{
    g_auto(GStrv) segments = g_strsplit(folders, "/", 0);
    GString *route = g_string_new(NULL);
    for (char **segment = segments; *segment; segment++)
        if (**segment && !strchr("(@", **segment))
            g_string_append_printf(route, "/%s", *segment);
    return g_string_free(route->len ? route : g_string_append_c(route, '/'), FALSE);
}

static void find_route(WtSourceFile *file, const GPtrArray *patterns, bool is_nuxt)
{
    for (guint i = 0; i < patterns->len && !file->route; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if ((route_files[i].needs_nuxt && !is_nuxt) ||
            !g_regex_match(patterns->pdata[i], file->path, 0, &match))
            continue;
        g_autofree char *folders = g_match_info_fetch(match, 1);
        file->route = join_segments(folders);
        file->is_page = route_files[i].is_page;
        file->is_endpoint = route_files[i].is_endpoint;
    }
}

static bool is_source(const char *path)
{
    bool is_code = wt_file_kind(path) & ~WT_FILE_STYLE || g_str_has_suffix(path, ".py");
    return is_code && !wt_is_vendor(path) && !strstr(path, ".min.") &&
           !strstr(path, ".web-tester/") && !wt_file_is_test(path);
}

/* list is git's, with a zero byte after each path. */
static bool has_nuxt_config(const char *list, const char *prefix)
{
    for (const char *path = list; path && *path; path += strlen(path) + 1)
        if (wt_code_starts_with(path, prefix) &&
            g_str_has_prefix(wt_path_base(path), "nuxt.config."))
            return true;
    return false;
}

GPtrArray *wt_sources_read(const WtGit *git, const char *prefix)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(route_files); i++)
        g_ptr_array_add(patterns, g_regex_new(route_files[i].pattern, G_REGEX_RAW, 0, NULL));
    g_autofree char *list = wt_git_run(git, NULL, "ls-files", "-coz", "--exclude-standard", NULL);
    bool is_nuxt = has_nuxt_config(list, prefix);
    gint64 room = MOST_BYTES;
    /* In a large repository, the project's own folder must fit before the others. */
    for (int own = 1; own >= 0; own--) {
        for (const char *path = list; path && *path && room > 0; path += strlen(path) + 1) {
            if (wt_code_starts_with(path, prefix) != own || !is_source(path))
                continue;
            g_autofree char *full = g_build_filename(git->root, path, NULL);
            GStatBuf status;
            bool fits = g_stat(full, &status) == 0 && status.st_size <= LARGEST_FILE;
            WtLines *lines = fits ? wt_lines_read(full) : NULL;
            if (!lines)
                continue;
            room -= status.st_size;
            WtSourceFile file = { g_strdup(path), lines,
                                  .lower = g_ascii_strdown(lines->text, -1) };
            if (own)
                find_route(&file, patterns, is_nuxt);
            g_ptr_array_add(files, g_memdup2(&file, sizeof file));
        }
    }
    return files;
}

bool wt_source_route_matches(const char *route, const char *path, bool below)
{
    while (true) {
        route += strspn(route, "/");
        path += strspn(path, "/");
        size_t wanted = strcspn(route, "/");
        size_t given = strcspn(path, "/?#");
        if (!wanted)
            return below || !given;
        if (g_str_has_prefix(route, "[[") && wt_source_route_matches(route + wanted, path, below))
            return true;
        if (given && g_strstr_len(route, (gssize)wanted, "[..."))
            return true;
        bool is_parameter = memchr(route, '[', wanted) != NULL;
        if (!given || (!is_parameter && (wanted != given || strncmp(route, path, given) != 0)))
            return false;
        route += wanted;
        path += given;
    }
}

char *wt_source_name_module(const char *path)
{
    const char *base = wt_path_base(path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (wt_file_kind(path) == WT_FILE_PAGE)
        return g_strdup(base);
    return g_str_has_prefix(base, "index.") || g_str_has_prefix(base, "__init__.")
               ? g_path_get_basename(folder)
               : g_strndup(base, strcspn(base, "."));
}
