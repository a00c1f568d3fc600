/* features/lines/repo.h: what all the runs of one command know of the project's source. Any thread.
 */
#pragma once
#include "run/run.h"
#include "source/coverage.h"

typedef struct {
    WtTree *tree;
    char *git_root; /* NULL outside a repository */
    /* Valid after wt_repo_await. Each may be NULL. */
    char *commit, *branch;
    char *base;
    WtChanges *changes;
    GHashTable *changed_names; /* the changed files' last segments */
    WtFileKind changed_kinds;
    /* What wt_repo_refresh has found: for each edited file's path, a double with the time. */
    GHashTable *edited;
    double latest_edit_ms;
    double latest_save_ms; /* the same, or a later save that put a file's known text back */
    /* private */
    double refreshed_ms;
    GThread *reader;
    GMutex lock;
    WtGit *git;
    WtChanges *own_changes;
    GError *error;
    const WtProject *project;
    GHashTable *served;  /* by key */
    GHashTable *reading; /* the keys of large resources that somebody is reading */
    GThreadPool *read_ahead;
    int server_stalls; /* it left a direct request unanswered */
} WtRepo;

/* Starts to read the changes against base, or with NULL only the commit, on another thread. */
WtRepo *wt_repo_new(const WtEngine *engine, const char *base);
void wt_repo_free(WtRepo *repo);

/* The error says why there are no changes. */
bool wt_repo_await(WtRepo *repo, GError **error);

/* For a page that stays open, while no other run is under way. The first notes how the changed
 * files stand. The second looks for edits since, and if there are any, or a commit, replaces
 * `changes` and returns true. */
void wt_repo_watch_edits(WtRepo *repo);
bool wt_repo_refresh(WtRepo *repo);

/* Replaces the changes, which must outlive repo. */
void wt_repo_set_changes(WtRepo *repo, WtChanges *changes, const char *base);

/* Whether url may be the app's own code, and so is worth reading. */
bool wt_run_may_own(WtRun *run, const char *url);

/* From this many bytes on, a resource is worth keeping out of the browser's pipe. */
#define WT_LARGE_RESOURCE 65536

/* A script or style sheet as the browser describes it. */
typedef struct {
    const char *url;
    const char *text;    /* NULL if it is read only when it is needed */
    const char *map_url; /* or NULL */
    bool is_inline;
    const char *key; /* the same for the same text at that url; NULL keeps it from other runs */
    bool is_large;
    /* For a script whose counts are wanted. */
    const char *hash;               /* see WtParsedScript */
    char *(*read_text)(void *data); /* may wait, and return NULL; the caller frees */
    void *data;
} WtResource;

/* False where its address alone shows that it is not the project's. */
bool wt_repo_may_have(WtRepo *repo, const WtResource *resource);

/* Starts to read a large script on another thread, where that needs no browser. Does not wait. */
void wt_repo_read_ahead(WtRepo *repo, WtRun *run, const WtResource *resource);

/* Waits for that thread, which uses the tree. No other run may be under way. */
void wt_repo_finish_reading(WtRepo *repo);

/* Whether another run has loaded the resource of that key. *served, which may be NULL for one that
 * is not the project's, is the caller's to unref. */
bool wt_repo_recall(WtRepo *repo, const char *key, WtServed **served);

/* Fetches any map. NULL if it is not the project's. */
WtServed *wt_repo_load(WtRepo *repo, WtRun *run, const WtResource *resource);

/* What the run's browser answers for url, or NULL. The caller frees. */
char *wt_run_fetch_text(WtRun *run, const char *url);

/* A place in the project. Lines and columns count from 1; the column may be 0. */
typedef struct {
    const char *path;
    int line, column;
    const char *function; /* or NULL */
    bool stale;
} WtSourcePlace;

/* Gives finding its `source`, and puts the place and its text first in its `details`. lead, if not
 * NULL, comes before the place. */
void wt_repo_blame(WtRepo *repo, cJSON *finding, const char *lead, const WtSourcePlace *place);
