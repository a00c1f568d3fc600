/* features/impact/push.h: what git tells a pre-push hook, and whether the work tree shows it. */
#pragma once
#include "base/json.h"
#include "source/git.h"

/* Reads git's lines from stdin. Returns [{ref, commit, old?}] for each ref that gets a commit,
 * where old is what the remote has now, if that is known here. *only_deletes says whether there
 * were lines, and none of them sends a commit. The caller frees. */
cJSON *wt_push_read(const WtGit *git, bool *only_deletes);

/* Checks run on the work tree, so this fails if that differs from a pushed commit in a file that
 * the push changes, or has a file that one of those names and the commit lacks. base, which may be
 * NULL, stands in for the remote's side of a new branch. */
bool wt_push_check_work_tree(const WtGit *git, const cJSON *push, const char *base, GError **error);

/* The remote's commit, if base is NULL or would hide a part of the push, as origin/main does for a
 * push to a second remote. Else NULL. Borrowed from push. */
const char *wt_push_find_older_base(const WtGit *git, const cJSON *push, const char *base);
