/* cmd/impact_checks.h: an impact plan's checks, each run by the feature that it belongs to. */
#pragma once
#include "features/impact/plan.h"
#include "run/engine.h"
#include "suite/suite.h"

/* Loads and checks everything that plan names, with no browser. With a suite, it then runs and
 * records each check once; the caller finishes the suite. rules, which may be NULL, gives the line
 * of a faulty rule. */
bool wt_impact_run_checks(WtEngine *engine, const WtImpact *plan, const WtJsonFile *rules,
                          WtSuite *suite, GError **error);
