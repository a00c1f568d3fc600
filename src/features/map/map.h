/* features/map/map.h: a crawl of the site, and the checks that follow from it. docs/map.md has the
 * JSON. */
#pragma once
#include "run/engine.h"

/* Maps what lies below the engine's operand, or else its base URL. Sets *result
 * once there is one, which is so even if a later write fails. The caller frees it. */
bool wt_map_run(WtEngine *engine, WtResult **result, GError **error);

/* Appends the terminal's lines. */
void wt_map_print(GString *text, const WtResult *result, const WtProject *project);
