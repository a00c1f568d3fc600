/* features/map/map.h: a crawl of the site, and the checks that follow from it. docs/map.md has the
 * JSON. */
#pragma once
#include "run/engine.h"
#include "suite/crawl.h"

#define WT_MAP_JOURNEYS 12

/* The strings are borrowed, and may be NULL. */
typedef struct {
    const char *base;    /* as typed; without it, the base URL */
    const char *sitemap; /* as typed; without it, one is looked for */
    bool no_sitemap, no_screenshots;
    WtCrawlLimits limits;

    /* For the draft journeys. */
    int max_journeys;
    bool force; /* replace journeys that have a draft's name */
    bool no_session;
    const char *account, *devices;
} WtMapRequest;

/* Maps what lies below the request's base. Sets *result once there is one, which is so even if a
 * later write fails. The caller frees it. */
bool wt_map_run(WtEngine *engine, const WtMapRequest *request, WtResult **result, GError **error);

/* Appends the terminal's lines. */
void wt_map_print(GString *text, const WtResult *result, const WtProject *project);
