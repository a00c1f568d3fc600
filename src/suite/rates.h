/* suite/rates.h: how often each journey passed under --repeat. */
#pragma once
#include "base/json.h"

/* Adds passRates[{name, device?, passed, runs}] to a suite whose entries have `repeat`. */
void wt_rates_add(cJSON *suite);
