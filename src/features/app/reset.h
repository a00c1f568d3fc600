/* features/app/reset.h: the config's `app.reset`, a command that puts the app's data back.
 *
 * The feature wt_feature_reset runs it before each journey, and before any other flow that has
 * `reset: true` in its `extra`. It then has started the app first, and keeps other resets away
 * until the run is over. */
#pragma once
#include "run/engine.h"

/* Whether there is such a command, and the engine's base URL is a server on loopback. */
bool wt_app_resets(const WtEngine *engine);
