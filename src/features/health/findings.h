/* features/health/findings.h: what was seen on each page at each size, merged into one finding for
 * each cause. One thread at a time.
 *
 * A sighting is {check, severity, measured, cause, sitewide?, selectors[]?, count?,
 * recommendation?, indicative?, details[]?, source?}. Its cause names the fault in a way that lasts
 * from run to run, and with `sitewide` from page to page. */
#pragma once
#include "features/health/checks.h"
#include "run/engine.h"

typedef struct WtFindings WtFindings;

WtFindings *wt_findings_new(void);
void wt_findings_free(WtFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtFindings, wt_findings_free)

/* url is the page as it is to be shown. viewport is NULL for a fault of the whole site. The text
 * is masked here. Lends the finding's key. */
const char *wt_findings_add(WtFindings *findings, const cJSON *sighting, const char *url,
                            const char *viewport);

/* gap is {check, reason, count?}. url and viewport may be NULL. */
void wt_findings_add_unchecked(WtFindings *findings, const cJSON *gap, const char *url,
                               const char *viewport);

/* Moves them into json as `findings`, the worst first, and `unchecked`. Call it once. */
void wt_findings_finish(WtFindings *findings, cJSON *json);

/* A page's full URL as findings show it: its path, or a local file's from the project's root, so
 * that keys are the same on every machine. Borrowed from url. */
const char *wt_finding_place(const WtEngine *engine, const char *url);

/* Whether the array at key in object has that string. */
bool wt_finding_lists(const cJSON *object, const char *key, const char *text);

/* A finding as a run's problem or warning: {kind, message, count, details[], source?}. Its sizes
 * are named unless it has all size_count of them. The terminal shows no details of a warning, so
 * there its place is in the message. The caller frees. */
cJSON *wt_finding_describe(const cJSON *finding, int size_count, bool warning);
