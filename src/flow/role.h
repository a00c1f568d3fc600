/* flow/role.h: the body of a role= selector, such as button[name="Save"][pressed]. */
#pragma once
#include "base/json.h"

/* Adds role, name, states and includeHidden to part. */
bool wt_role_parse(const char *body, cJSON *part, GError **error);

/* Adds [name OP value] to a part that wt_role_parse filled. value is as typed, or "" for true. */
bool wt_role_set_attribute(cJSON *part, const char *name, const char *op, const char *value,
                           GError **error);
