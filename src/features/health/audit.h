/* features/health/audit.h: the checks that run in a tab (features/health/health*.js). The run's
 * thread only. The caller frees each result. */
#pragma once
#include "run/run.h"

/* The source of the project's axe-core in *source, or NULL there if it has none. */
bool wt_audit_read_axe(const WtProject *project, char **source, GError **error);

/* {lcpMs, cls, longTasks[], devServer, isHtml, asksPassword}, before anything has scrolled. */
cJSON *wt_audit_measure_load(WtRun *run, GError **error);

typedef struct {
    const char *axe; /* its source, or NULL */
    bool still;      /* the page as it is: no scrolling, and nothing about its head or its load */
    /* Unless still: */
    double shift_budget;
    const char *robots_header;
} WtAuditOptions;

/* {findings[], unchecked[], links[]?, axeVersion?}, with the sightings of
 * features/health/findings.h and links of {url, text, selector}. Nothing is masked. */
cJSON *wt_audit_page(WtRun *run, const WtAuditOptions *options, GError **error);

/* Saves the screen as STEM.jpg, and as STEM-2.jpg and so on those with further findings of the last
 * audit. Returns [{screenshot, outlines[{finding, box}]}], where finding is a place in that audit's
 * findings, and box is [x, y, width, height] in percent. */
cJSON *wt_audit_take_pictures(WtRun *run, const char *stem, GError **error);
