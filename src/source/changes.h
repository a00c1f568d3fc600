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
} WtChange;

typedef struct {
    char *commit;     /* the merge base */
    GPtrArray *files; /* of WtChange, sorted by path */
    /* private */
    const WtGit *git;
    GHashTable *by_path;
    GMutex lock;
} WtChanges;

/* Compares with the merge base of HEAD and base, and reads only names. git must outlive the
 * result, and have no other user meanwhile. */
WtChanges *wt_changes_new(const WtGit *git, const char *base, GError **error);
void wt_changes_free(WtChanges *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtChanges, wt_changes_free)

/* The change to path with its texts and hunks, or NULL if there is none. changes may be NULL. */
const WtChange *wt_changes_load(WtChanges *changes, const char *path);

/* "added", "deleted", "renamed" or "modified". */
const char *wt_change_status(const WtChange *change);

/* Whether it lies in a .web-tester folder, and so is no part of the app. */
bool wt_change_is_own(const WtChange *change);
