/* suite/causes.h: findings that are one fault seen several times. Any thread. */
#pragma once
#include "base/json.h"

/* Sets a suite's `failureCauses` and `warningCauses`, the most widespread first. Each is the first
 * such finding, with `entries`: the positions, from 0, of the entries that have it. */
void wt_causes_group(cJSON *suite);
