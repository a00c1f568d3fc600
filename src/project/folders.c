#include "project/folders.h"

#include "base/file.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool make_ignored_folder(const char *path, GError **error)
{
    g_autofree char *ignore = g_build_filename(path, ".gitignore", NULL);
    return g_file_test(ignore, G_FILE_TEST_EXISTS) || wt_file_write(ignore, "*\n", -1, error);
}

char *wt_project_runs_path(const WtProject *project)
{
    const char *chosen = wt_project_get_setting(project, "WEB_TESTER_RUNS_DIR");
    if (!chosen)
        return wt_project_path(project, "runs");
    if (g_str_has_prefix(chosen, "~/"))
        return g_canonicalize_filename(chosen + 2, g_get_home_dir());
    /* A path from a file means the same in every subfolder. */
    bool typed = chosen == g_getenv("WEB_TESTER_RUNS_DIR");
    return g_canonicalize_filename(chosen, typed ? NULL : wt_project_get_root(project));
}

char *wt_project_make_run_folder(const WtProject *project, const char *prefix, GError **error)
{
    g_autofree char *runs = wt_project_runs_path(project);
    g_autofree char *usual = wt_project_path(project, "runs");
    /* In a folder that the user already had, "*" would hide their own files from git. */
    bool ours = g_str_equal(runs, usual) || !g_file_test(runs, G_FILE_TEST_EXISTS);
    if (ours && !make_ignored_folder(runs, error)) {
        g_prefix_error(error, "no place for this run (WEB_TESTER_RUNS_DIR names another): ");
        return NULL;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%dT%H-%M-%S");
    for (int repeat = 1;; repeat++) {
        g_autofree char *path = repeat == 1
                                    ? g_strdup_printf("%s/%s%s", runs, prefix, time)
                                    : g_strdup_printf("%s/%s%s-%d", runs, prefix, time, repeat);
        if (g_mkdir(path, 0777) == 0)
            return ours || make_ignored_folder(path, error) ? g_steal_pointer(&path) : NULL;
        if (errno != EEXIST) {
            wt_fail(error, WT_ERROR_TOOL,
                    "no place for this run (WEB_TESTER_RUNS_DIR names another): cannot create "
                    "%s: %s",
                    path, g_strerror(errno));
            return NULL;
        }
    }
}

char *wt_project_make_cache_path(const WtProject *project, const char *name, GError **error)
{
    g_autofree char *cache = wt_project_path(project, "cache");
    return make_ignored_folder(cache, error) ? g_build_filename(cache, name, NULL) : NULL;
}

WtLock *wt_project_lock(const WtProject *project, const char *name, GError **error)
{
    g_autofree char *file = g_strconcat(name, ".lock", NULL);
    g_autofree char *path = wt_project_make_cache_path(project, file, error);
    return path ? wt_lock_await(path, path, error) : NULL;
}
