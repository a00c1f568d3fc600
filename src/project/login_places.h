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

/* With the lock held: where a new login goes, given its wt_login_path. url is a page of the server
 * that gave it, or NULL for the base URL. The caller frees. */
char *wt_login_claim_path(const WtProject *project, const char *path, const char *url,
                          GError **error);

/* The same for the login `state` at path, once that server has changed its values. Another
 * worktree's login is replaced only if it is known to come from the same server. */
char *wt_login_rotation_path(const WtProject *project, const char *path, const cJSON *state,
                             const char *url, GError **error);
