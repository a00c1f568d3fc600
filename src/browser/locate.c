#include "browser/locate.h"

#include <glob.h>

#ifdef __APPLE__
#define INSTALL "brew install --cask google-chrome"
#define INSTALL_HEADED INSTALL
#define PLAYWRIGHT_CACHE "Library/Caches/ms-playwright"
#else
#define INSTALL "sudo apt-get install chromium-headless-shell"
#define INSTALL_HEADED "sudo apt-get install chromium"
#define PLAYWRIGHT_CACHE ".cache/ms-playwright"
#endif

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

char *wt_browser_locate(const char *wanted, bool headed, GError **error)
{
    char *path = wanted ? g_find_program_in_path(wanted) : NULL;
    if (wanted && !path)
        wt_fail(error, WT_ERROR_TOOL,
                "WEB_TESTER_BROWSER names %s, which is not a program; unset it, or install a "
                "browser: " INSTALL,
                wanted);
    for (size_t i = 0; !wanted && !path && i < G_N_ELEMENTS(candidates); i++) {
        const Candidate *candidate = &candidates[i];
        if (!headed || !candidate->headless_only)
            path = (candidate->in_cache ? find_in_cache : g_find_program_in_path)(candidate->name);
    }
    if (!wanted && !path)
        wt_fail(error, WT_ERROR_TOOL, "no browser%s was found; install one: %s",
                headed ? " with a window" : "", headed ? INSTALL_HEADED : INSTALL);
    return path;
}
