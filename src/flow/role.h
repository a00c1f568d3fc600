/* flow/role.h: the body of a role= selector, such as button[name="Save"][pressed]. */
#pragma once
#include "base/json.h"

/* Adds role, name, states and includeHidden to part. */
bool wt_role_parse(const char *body, cJSON *part, GError **error);
