/* project/logins.h: saved logins, as Playwright's storage states:
 * {cookies[], origins[{origin, localStorage[{name, value}]}]}. Any thread or process. */
#pragma once
#include "project/login_places.h"

/* Checks the file, and has its tokens masked from now on. The caller frees. */
cJSON *wt_login_read(const char *path, GError **error);

bool wt_login_is_empty(const cJSON *state);

/* Makes state the account's login. Of the old one, only what belongs to other sites than those in
 * state stays, so that signing in to staging keeps the login for localhost. url is a page of
 * the server that gave it, or NULL for the base URL. */
bool wt_login_save(const WtProject *project, const char *account, const char *url,
                   const cJSON *state, GError **error);

/* Carries over the values that the app rotated during a run that began with `before` and ended
 * with `after`. It adds and removes nothing, and leaves what another run has changed since. */
bool wt_login_refresh(const WtProject *project, const char *account, const char *url,
                      const cJSON *before, const cJSON *after, GError **error);
