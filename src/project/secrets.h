/* project/secrets.h: {{secret.NAME}}, and the store under ~/.web-tester/ that a project's worktrees
 * share. Any thread or process. The caller frees each result. */
#pragma once
#include "project/project.h"

/* From the real environment, .env, then the store. Unset or empty is WT_ERROR_USAGE, and the
 * message says how to set it. */
char *wt_secret_get(const WtProject *project, const char *name, GError **error);

/* The store's names, sorted. */
GStrv wt_secret_list(const WtProject *project, GError **error);

bool wt_secret_check_name(const char *name, GError **error);
bool wt_secret_set(const WtProject *project, const char *name, const char *value, GError **error);
bool wt_secret_delete(const WtProject *project, const char *name, GError **error);

/* Returns a name whose secret is value: wanted, or wanted_2 and so on if that has another value.
 * It is stored under that name unless it is there already. */
char *wt_secret_keep(const WtProject *project, const char *wanted, const char *value,
                     GError **error);
