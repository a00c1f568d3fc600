/* features/impact/needs.h: a file that pushed code names, but that was never committed. */
#pragma once
#include "source/changes.h"

/* pushed and committed are lists of paths made with -z: what the push changes, and all that its
 * commit has. drift is how the work tree differs from that commit. Returns such a file, borrowed
 * from drift, and sets *user to the one of pushed that names it; else NULL. */
const char *wt_push_find_uncommitted(const WtGit *git, const char *pushed, const char *committed,
                                     const WtChanges *drift, const char **user);
