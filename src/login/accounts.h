/* login/accounts.h: signing in as the accounts of the config. Any thread. */
#pragma once
#include "run/run.h"

/* With no browser: whether the account exists, and its login journey and probe can run.
 * WT_DEFAULT_ACCOUNT needs no entry in the config, if --save-session has saved a login. */
bool wt_accounts_check(WtEngine *engine, const char *name, GError **error);

/* The account's storage state, for use in run; the caller frees. Its saved login is probed, and if
 * that fails, its journey signs in again. WT_ERROR_FAILED means that the app did not let it in. */
cJSON *wt_accounts_sign_in(WtRun *run, const char *name, GError **error);

/* Something that a login journey may have to wait for, such as the mail port. A flow can hold it
 * while it waits for an account, so it is always taken before the account's lock: in the other
 * order two commands would wait for each other. take leaves *held NULL if login has no need of it.
 */
typedef struct {
    bool (*take)(WtEngine *engine, const WtFlow *login, void **held, GError **error);
    void (*release)(void *held);
} WtLoginNeed;

/* For a feature's engine_start. need must outlive the engine. */
void wt_accounts_set_need(WtEngine *engine, const WtLoginNeed *need);
