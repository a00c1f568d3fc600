/* project/folders.h: the folders that git ignores, runs/ and cache/. The caller frees each path. */
#pragma once
#include "project/lock.h"
#include "project/project.h"

/* Absolute: WEB_TESTER_RUNS_DIR, else .web-tester/runs. It need not exist. */
char *wt_project_runs_path(const WtProject *project);

/* Makes a folder there that no other run has, and returns its path. Its name, the run's id, is
 * prefix ("" or such as "sweep-") and the local time, then "-2", "-3" on repeats. */
char *wt_project_make_run_folder(const WtProject *project, const char *prefix, GError **error);

/* The path of name in .web-tester/cache/. To read, wt_project_path(project, "cache/…") will do;
 * this also makes the folder, ready for writing. */
char *wt_project_make_cache_path(const WtProject *project, const char *name, GError **error);

/* Waits for the project's lock of that name. Hold it to read, change and write a shared file. */
WtLock *wt_project_lock(const WtProject *project, const char *name, GError **error);
