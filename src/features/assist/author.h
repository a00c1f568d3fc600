/* features/assist/author.h: from a prompt to the steps and expectations of a journey. */
#pragma once
#include "run/engine.h"

/* Has the model explore from url, in a run of its own. brief may be NULL. Returns that run's result
 * as wt_engine_run does. After a pass, *draft is {description, steps[], expectations[]}, unmasked
 * and not yet replayed. The caller frees both. */
WtResult *wt_author_explore(WtEngine *engine, const char *url, const char *prompt,
                            const char *brief, cJSON **draft, GError **error);
