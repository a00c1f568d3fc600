/* features/health/findings.h: what was seen on each page at each size, merged into one finding for
 * each cause. One thread at a time.
 *
 * A sighting is {check, severity, measured, cause, sitewide?, selectors[]?, count?,
 * recommendation?, indicative?, details[]?, source?}. Its cause names the fault in a way that lasts
 * from run to run, and with `sitewide` from page to page. */
#pragma once
#include "features/health/checks.h"
#include "run/engine.h"

typedef struct WtHealthFindings WtHealthFindings;

WtHealthFindings *wt_health_findings_new(void);
void wt_health_findings_free(WtHealthFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtHealthFindings, wt_health_findings_free)

/* url is the page as it is to be shown. viewport is NULL for a fault of the whole site. The text
 * is masked here. Lends the finding's key. */
const char *wt_health_findings_add(WtHealthFindings *findings, const cJSON *sighting,
                                   const char *url, const char *viewport);

/* gap is {check, reason, count?}. url and viewport may be NULL. */
void wt_health_findings_add_unchecked(WtHealthFindings *findings, const cJSON *gap, const char *url,
                                      const char *viewport);

/* Moves them into json as `findings`, the worst first, and `unchecked`. Call it once. */
void wt_health_findings_finish(WtHealthFindings *findings, cJSON *json);

/* A page's full URL as findings show it: its path, or a local file's from the project's root, so
 * that keys are the same on every machine. Borrowed from url. */
const char *wt_health_finding_place(const WtEngine *engine, const char *url);

/* Whether the array at key in object has that string. */
bool wt_health_finding_lists(const cJSON *object, const char *key, const char *text);

/* A finding as a result's problem or warning. Its sizes are named unless it has all size_count of
 * them. The terminal shows no details of a warning, so a warning has its place in its message. The
 * caller frees. */
WtFinding *wt_health_finding_describe(const cJSON *finding, int size_count, WtLevel level);
