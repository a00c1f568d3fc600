/* source/changes.h: how the work tree differs from a commit: committed, staged, unstaged and
 * untracked files alike. Any thread. */
#pragma once
#include "source/diff.h"
#include "source/git.h"

typedef struct {
    char *path;     /* from the repository's root */
    char *old_path; /* the same unless the file was renamed; NULL if it is new */
    bool deleted;
    /* Set by wt_changes_load. A side that is absent, binary or too large is empty. */
    WtLines *old, *new;
    GArray *hunks;
    bool is_submodule; /* its changed files are listed too */
    /* private: for a file in a submodule, the changes there and its path among them */
    struct WtChanges *inner;
    const char *inner_path;
} WtChange;

typedef struct WtChanges {
    char *commit;        /* the merge base */
    GPtrArray *files;    /* of WtChange, sorted by path */
    GPtrArray *followed; /* the paths that wt_changes_follow has added */
    /* private */
    const WtGit *git;
    GHashTable *by_path;
    GMutex lock;
    GPtrArray *submodules; /* of WtChanges, each of which owns its git */
} WtChanges;

/* Compares with the merge base of HEAD and base, and reads only names. git must outlive the
 * result, and have no other user meanwhile. */
WtChanges *wt_changes_new(const WtGit *git, const char *base, GError **error);

/* The same against that very commit, given by its id. */
WtChanges *wt_changes_since(const WtGit *git, const char *commit, GError **error);
void wt_changes_free(WtChanges *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtChanges, wt_changes_free)

/* The change to path with its texts and hunks, or NULL if there is none. changes may be NULL. */
const WtChange *wt_changes_load(WtChanges *changes, const char *path);

/* Has the lines of an unchanged file counted too, though no report lists them. Before any run. */
void wt_changes_follow(WtChanges *changes, const char *path);

/* Whether a file is changed or followed. changes may be NULL. */
bool wt_changes_counts_lines(const WtChanges *changes, const char *path);

/* "added", "deleted", "renamed" or "modified". */
const char *wt_change_status(const WtChange *change);

/* Whether it lies in a .web-tester folder, and so is no part of the app. */
bool wt_change_is_own(const WtChange *change);
