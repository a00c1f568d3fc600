/* features/beryl/withhold.h: keeping passwords and secrets out of what goes to the cloud. */
#pragma once
#include "project/project.h"

/* Replaces each string of json that holds a password or a secret, and appends a line about it to
 * found. What `known` holds already (the cloud's own plan, or NULL) is no secret from it. */
bool wt_withhold_secrets(const WtProject *project, cJSON *json, const cJSON *known, GString *found,
                         GError **error);
