/* login/accounts.h: signing in as the accounts of the config. Any thread. */
#pragma once
#include "run/run.h"

/* With no browser: whether the account exists, and its login journey and probe can run.
 * WT_DEFAULT_ACCOUNT needs no entry in the config, if --save-session has saved a login. */
bool wt_accounts_check(WtEngine *engine, const char *name, GError **error);

/* The account's storage state, for use in run; the caller frees. Its saved login is probed, and if
 * that fails, its journey signs in again. WT_ERROR_FAILED means that the app did not let it in. */
cJSON *wt_accounts_sign_in(WtRun *run, const char *name, GError **error);

/* Whether flow is the journey with which an account signs in. */
bool wt_accounts_is_login(const WtProject *project, const WtFlow *flow);
