/* features/health/visit.h: one page, loaded afresh at one size and checked. Any thread. */
#pragma once
#include "run/engine.h"

typedef struct {
    WtEngine *engine;
    const char *target; /* as typed */
    const WtDevice *device;
    const char *folder, *stem; /* its pictures are FOLDER/STEM.jpg and so on */
    const char *axe;           /* its source, or NULL */
} WtVisit;

/* The caller frees the result, in which only what came from the run is masked:
 *   checked          whether the checks ran; if not, `failure` says why, unless it is no web page
 *   finalUrl, title, git?, metrics?, axeVersion?
 *   findings[], unchecked[], links[], screens[]      as in features/health/audit.h
 * NULL is as for wt_engine_run. */
cJSON *wt_visit_run(const WtVisit *visit, GError **error);

/* Whether a time is over its budget by no more than other work on the machine may explain. */
bool wt_visit_needs_timing(const WtVisit *visit, const cJSON *seen);

/* Loads the page again for its figures. Returns whether the machine was quiet enough for that. */
bool wt_visit_time_again(const WtVisit *visit, cJSON *seen);

/* Adds a sighting for each figure that is over its budget. */
void wt_visit_judge_speed(const WtVisit *visit, cJSON *seen);

/* {lcpMs, cls, blockingMs, bytes}: the config's, else the usual ones. The caller frees. */
cJSON *wt_visit_list_budgets(const WtProject *project);
