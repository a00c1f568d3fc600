/* features/assist/heal.h: journey --heal. A failed run proposes new selectors, and a later run
 * proves them.
 *
 *     for (const WtFlow *flow; (flow = wt_heal_next(engine));)
 *         run flow;
 *
 * The last run's result is the verdict. If it is a pass, the file has been rewritten by then. */
#pragma once
#include "project/journey.h"
#include "run/engine.h"

/* Checks the device and the model. journey must outlive its runs. */
bool wt_heal_begin(WtEngine *engine, const WtJourney *journey, GError **error);

/* The journey's flow, then one for each proposal, then NULL. Borrowed until the next call. */
const WtFlow *wt_heal_next(WtEngine *engine);
