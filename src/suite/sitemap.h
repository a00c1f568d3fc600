/* suite/sitemap.h: the pages that a site's sitemaps list. Any thread. */
#pragma once
#include "run/engine.h"

#define WT_SITEMAP_URL_LIMIT 50000
#define WT_SITEMAP_FILE_LIMIT 1000 /* below one index */
#define WT_SITEMAP_BYTE_LIMIT (50 * 1024 * 1024)

/* Reads one sitemap or index, as XML or plain text, gzipped or not. Appends each address as
 * written to pages or to sitemaps, which take them over. name is for messages. What is no sitemap
 * is WT_ERROR_FAILED, and one past a limit WT_ERROR_USAGE. */
bool wt_sitemap_parse(GBytes *bytes, const char *name, GPtrArray *pages, GPtrArray *sitemaps,
                      GError **error);

/* Whether it is HTML, which a single-page app's server gives for any address. */
bool wt_sitemap_is_web_page(GBytes *bytes);

typedef struct {
    /* A sitemap's URL; or a site's, to try its /sitemap.xml and then those of its robots.txt. */
    const char *url;
    bool search;   /* url is a site's */
    bool optional; /* and the site need not have a sitemap */
    /* Gets each page's path and query, whatever host the sitemap gave it, as wt_route_clean leaves
     * them. False ends the reading. */
    bool (*found)(const char *path, void *data);
    void *data;
} WtSitemapQuery;

/* Loads through the browser, with the login and headers. An index's sitemaps are loaded from the
 * index's own origin. One that cannot be had is WT_ERROR_NAVIGATION. */
bool wt_sitemap_load(WtEngine *engine, const WtSitemapQuery *query, GError **error);
