/* features/journey/url_secrets.h: keeps the passwords and tokens of URLs out of a saved journey. */
#pragma once
#include "project/project.h"

/* Moves those in flow's URL and its `goto` and `api` steps to the project's store, under a name
 * that starts with wanted, and leaves placeholders. Appends to note what it did. */
bool wt_move_url_secrets(const WtProject *project, cJSON *flow, const char *wanted, GString *note,
                         GError **error);
