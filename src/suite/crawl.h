/* suite/crawl.h: a site's pages, found by opening its links. Nothing is clicked or submitted. */
#pragma once
#include "run/run.h"
#include "suite/filter.h"

typedef struct {
    int pages;
    int depth;        /* links in a row */
    int per_template; /* pages of one route */
} WtCrawlLimits;

/* For a command that offers --limit, --depth and --per-template. */
WtCrawlLimits wt_crawl_limits_from_args(const WtArgs *args);

/* All are borrowed. The engine's --concurrency applies. */
typedef struct {
    WtCrawlLimits limits;
    const GPtrArray *starts; /* full URLs. The crawl keeps to what lies below them */
    const GPtrArray *seeds;  /* more, such as a sitemap's; may be NULL */
    const WtPageFilter *filter;
    const char *folder; /* for a picture of each page; may be NULL */
    /* Optional: adds members to page, from the quiet page. Several run at once. */
    bool (*visit)(WtRun *run, cJSON *page, void *data, GError **error);
    void *data;
} WtCrawlOptions;

/* Breadth first, and in the same order each time. The caller frees the result, which is not masked:
 *   pages[]      url, path, finalUrl, finalPath, status (or null), title, ok, depth, template,
 *                linkedFrom?, internalLinks[], consoleErrors, pageErrors, error?, screenshot?
 *   skipped[]    {url, reason, linkedFrom?}: what was not opened, or is no page of the site
 *   pastLimit    how many more pages --limit left unopened
 * A start that cannot be reached, or that leads to another site, is an error. After Ctrl-C the
 * result has the pages so far. */
cJSON *wt_crawl(WtEngine *engine, const WtCrawlOptions *options, GError **error);

/* A full URL as the crawl would write it, if one can start there. The caller frees. */
char *wt_crawl_check_start(const char *url, GError **error);
