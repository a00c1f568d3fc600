/* project/login_places.h: which file holds a saved login. All worktrees share one for each account.
 * A worktree that signs in to a server of its own keeps that login apart, since the browser would
 * take it for the same site and the others would lose theirs. */
#pragma once
#include "project/lock.h"
#include "project/project.h"

/* Outside the project. account may be WT_DEFAULT_ACCOUNT. The caller frees. */
char *wt_login_path(const WtProject *project, const char *account);

/* Hold it to change any login. wt_login_path may take it, so ask for paths first. */
WtLock *wt_logins_lock(const WtProject *project, GError **error);

/* Whether the login at path is known to come from another worktree's server. */
bool wt_login_is_borrowed(const WtProject *project, const char *path);

/* With the lock held: where a new login goes, given its wt_login_path. The caller frees. */
char *wt_login_claim_path(const WtProject *project, const char *path, GError **error);
