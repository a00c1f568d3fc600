/* flow/app_origin.h: a journey that was saved with full addresses notes which origin was the app's,
 * as "appOrigin", so that those addresses can follow the base URL. */
#pragma once
#include "flow/flow.h"

/* That of the journey which holds the step with this scope (see flow/vars.h), or NULL. */
const char *wt_app_origin_of(const WtFlow *flow, const cJSON *scope);

/* A copy of text, with `to` wherever it names the origin `from`. The caller frees. */
char *wt_app_origin_move(const char *text, const char *from, const char *to);

/* The same for each string in json. Returns whether any changed. */
bool wt_app_origin_move_all(cJSON *json, const char *from, const char *to);
