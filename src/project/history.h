/* project/history.h: the runs that a project has kept. The caller frees each result. */
#pragma once
#include "project/project.h"

typedef struct {
    char *id;
    char *folder;
    const char *kind; /* static: "run", "suite", "sweep", "impact", "verify", "map" or "health" */
    gint64 started;   /* microseconds since the epoch */
    bool finished;    /* it has its JSON; else it is still running, or was killed */
} WtPastRun;

void wt_past_run_free(WtPastRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtPastRun, wt_past_run_free)

/* Every WtPastRun, newest first. Other folders and links in the runs folder are left out. */
GPtrArray *wt_history_list(const WtProject *project);

/* By "last" (the newest that finished), "last~N" (the Nth before it), an id or a part of just one,
 * or the path of a run's folder or of a file in it. No such run is WT_ERROR_USAGE. */
WtPastRun *wt_history_find(const WtProject *project, const char *name, GError **error);

/* The finished run in folder, wherever that is, or NULL. */
WtPastRun *wt_past_run_at(const char *folder);

/* Its result.json, sweep.json or the like, with `runDir` set to where it is now. */
cJSON *wt_past_run_read(const WtPastRun *run, GError **error);

/* The path of its HTML page, or NULL. */
char *wt_past_run_find_page(const WtPastRun *run);
