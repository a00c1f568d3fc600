/* project/credentials.h: what {{login_email}} and {{login_password}} stand for. */
#pragma once
#include "flow/flow.h"
#include "project/project.h"

/* Whether flow has "session": false, or is the journey with which an account signs in. */
bool wt_credentials_starts_signed_out(const WtProject *project, const WtFlow *flow);

/* The account that a flow's placeholders mean: its own, else the one that signs in with it, else
 * WT_DEFAULT_ACCOUNT. Borrowed from one of the two. */
const char *wt_credentials_account(const WtProject *project, const WtFlow *flow);

/* LOGIN_PASSWORD for the default account's "login_password", LOGIN_EMAIL_ADMIN for admin's
 * "login_email", and so on; NULL for any other placeholder. The caller frees. */
char *wt_credentials_variable(const char *account, const char *placeholder);

/* The account's `email` in the config, or NULL. Borrowed. */
const char *wt_credentials_email(const WtProject *project, const char *account);

/* As WtLookup. One that is not set is WT_ERROR_USAGE. */
bool wt_credentials_get(const WtProject *project, const char *account, const char *placeholder,
                        char **value, GError **error);
