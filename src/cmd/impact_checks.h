/* cmd/impact_checks.h: an impact plan's checks, each run by the feature that it belongs to. */
#pragma once
#include "features/impact/plan.h"
#include "run/engine.h"
#include "suite/suite.h"

#define WT_IMPACT_PAGES 20

typedef struct {
    WtGit *git;
    char *prefix; /* the project's folder: "" or such as "apps/web/" */
} WtPlaceInRepository;

bool wt_place_in_repository_find(const WtProject *project, WtPlaceInRepository *place,
                                 GError **error);
void wt_place_in_repository_clear(WtPlaceInRepository *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtPlaceInRepository, wt_place_in_repository_clear)

/* Reads the named file, or with NULL the project's. *rules stays NULL where it has none. */
bool wt_impact_read_rules(const WtProject *project, const char *named, WtJsonFile **rules,
                          GError **error);

/* Fills plan from rules, which may be NULL, and from what was learned. Returns how many flows it
 * knows of. */
int wt_impact_pick_checks(WtImpact *plan, const WtJsonFile *rules, int page_limit);

/* Loads and checks everything that plan names, with no browser. With a suite, it then runs and
 * records each check once; the caller finishes the suite. rules, which may be NULL, gives the line
 * of a faulty rule. */
bool wt_impact_run_checks(WtEngine *engine, const WtImpact *plan, const WtJsonFile *rules,
                          WtSuite *suite, GError **error);
