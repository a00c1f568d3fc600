/* features/health/site.h: what is checked once for all pages: their links, robots.txt and the
 * sitemap. */
#pragma once
#include "features/health/findings.h"
#include "run/engine.h"

typedef struct WtSite WtSite;

/* engine must outlive it. */
WtSite *wt_site_new(WtEngine *engine);
void wt_site_free(WtSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtSite, wt_site_free)

/* A page that was loaded, by its full URL: its origin is checked, and links to it need not be. */
void wt_site_add_page(WtSite *site, const char *url);

/* links are those of features/health/audit.h, on the page shown as `page`. All three must outlive
 * site. */
void wt_site_add_links(WtSite *site, const cJSON *links, const char *page, const char *viewport);

/* Fetches through the browser, with the login and the headers. The error is wt_engine_run's. */
bool wt_site_check(WtSite *site, WtHealthFindings *findings, GError **error);
