#include "browser/locate.h"

#include "browser/installer.h"

#include <glob.h>

#ifdef __APPLE__
#define PLAYWRIGHT_CACHE "Library/Caches/ms-playwright"
#else
#define PLAYWRIGHT_CACHE ".cache/ms-playwright"
#endif

#define LONGEST_STUB 8192

typedef struct {
    const char *name;
    bool headless_only;
    bool in_cache; /* name is a pattern in Playwright's cache */
} Candidate;

static const Candidate candidates[] = {
    { "chromium-headless-shell", .headless_only = true },
    { "chrome-headless-shell", .headless_only = true },
    { .name = "chromium" },
    { .name = "chromium-browser" },
    { .name = "google-chrome" },
    { .name = "google-chrome-stable" },
    { .name = "microsoft-edge" },
    { .name = "/Applications/Chromium.app/Contents/MacOS/Chromium" },
    { .name = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" },
    { .name = "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge" },
    { "chromium_headless_shell-*/*/*headless[-_]shell", .headless_only = true, .in_cache = true },
    { "chromium-*/*/chrome", .in_cache = true },
    { "chromium-*/*/*.app/Contents/MacOS/*", .in_cache = true },
};

static char *find_in_cache(const char *name)
{
    const char *moved = g_getenv("PLAYWRIGHT_BROWSERS_PATH");
    g_autofree char *pattern =
        moved ? g_build_filename(moved, name, NULL)
              : g_build_filename(g_get_home_dir(), PLAYWRIGHT_CACHE, name, NULL);
    glob_t found = { 0 };
    char *newest =
        glob(pattern, 0, NULL, &found) == 0 ? g_strdup(found.gl_pathv[found.gl_pathc - 1]) : NULL;
    globfree(&found);
    return newest;
}

/* On Ubuntu "chromium" is a link to snap, and "chromium-browser" a short script that hands over to
 * it or asks for it to be installed. A snap starts slowly and cannot read most of our files. */
static bool is_snap(const char *path)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    if (g_str_has_prefix(path, "/snap/") || (target && g_str_has_suffix(target, "/snap")))
        return true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    gsize size = file ? MIN(g_mapped_file_get_length(file), LONGEST_STUB) : 0;
    return size && g_strstr_len(g_mapped_file_get_contents(file), (gssize)size, "/snap/bin/");
}

static GStrv list_installed(bool headed)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GStrvBuilder) snaps = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        const Candidate *candidate = &candidates[i];
        if (headed && candidate->headless_only)
            continue;
        g_autofree char *path =
            (candidate->in_cache ? find_in_cache : g_find_program_in_path)(candidate->name);
        if (path)
            g_strv_builder_add(is_snap(path) ? snaps : paths, path);
    }
    g_auto(GStrv) last = g_strv_builder_end(snaps);
    g_strv_builder_addv(paths, (const char **)last);
    return g_strv_builder_end(paths);
}

GStrv wt_browser_locate(const char *wanted, bool headed, GError **error)
{
    g_auto(GStrv) paths = wanted ? g_new0(char *, 2) : list_installed(headed);
    if (wanted)
        paths[0] = g_find_program_in_path(wanted);
    if (paths[0])
        return g_steal_pointer(&paths);

    g_autofree char *command = wt_browser_make_install_command(headed, NULL);
    const char *install = command ? command : WT_INSTALL_BY_PLAYWRIGHT;
    if (wanted)
        wt_fail(error, WT_ERROR_TOOL,
                "WEB_TESTER_BROWSER names %s, which is not a program; unset it, or install a "
                "browser: %s",
                wanted, install);
    else
        wt_fail(error, WT_ERROR_TOOL, "no browser%s was found; install one: %s",
                headed ? " with a window" : "", install);
    return NULL;
}
