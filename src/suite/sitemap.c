#include "suite/sitemap.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/resource.h"
#include "flow/route.h"
#include "run/run.h"

#define ROBOTS_BYTE_LIMIT (512 * 1024)

typedef struct {
    const WtSitemapQuery *query;
    WtRun *run;
    GPtrArray *files; /* URLs to load, in order; it grows as indexes are read */
    GHashTable *known;
    bool enough;
    GError *error;
} Loader;

/* An address in the file at url, moved to that file's own origin. NULL if it is no web address. */
static char *confine(const char *url, const char *address)
{
    bool names_host = g_str_has_prefix(address, "//");
    g_autofree char *full = names_host                   ? g_strconcat("http:", address, NULL)
                            : g_uri_peek_scheme(address) ? g_strdup(address)
                                                         : wt_url_resolve(url, address, NULL);
    g_autofree char *clean = full ? wt_route_clean(full) : NULL;
    return clean ? wt_url_resolve(url, wt_route_path(clean), NULL) : NULL;
}

static bool queue_file(Loader *loader, const char *url, GError **error)
{
    if (!url || !g_hash_table_add(loader->known, g_strdup(url)))
        return true;
    g_ptr_array_add(loader->files, g_strdup(url));
    return loader->files->len <= WT_SITEMAP_FILE_LIMIT + 1 ||
           wt_fail(error, WT_ERROR_USAGE, "%s leads to more than the limit of 1,000 sitemaps",
                   (char *)loader->files->pdata[0]);
}

static GBytes *fetch(Loader *loader, const char *url, gsize limit, int *status, GError **error)
{
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(loader->run)->goto_ms);
    return wt_page_fetch(wt_run_get_page(loader->run), url, limit, status, &deadline, error);
}

static GBytes *fetch_sitemap(Loader *loader, const char *url, int *status, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = fetch(loader, url, WT_SITEMAP_BYTE_LIMIT, status, &cause);
    if (bytes && !wt_sitemap_is_web_page(bytes))
        return g_steal_pointer(&bytes);
    if (bytes)
        wt_fail(error, WT_ERROR_NAVIGATION, "no sitemap at %s: it is a web page", url);
    else if (*status >= 300)
        wt_fail(error, WT_ERROR_NAVIGATION, "no sitemap at %s: it answered %d", url, *status);
    else if (wt_error_is(cause, WT_ERROR_USAGE))
        wt_fail(error, WT_ERROR_USAGE, "%s: larger than a sitemap's limit of 50 MB", url);
    else if (wt_error_is(cause, WT_ERROR_TIMEOUT))
        wt_fail(error, WT_ERROR_TIMEOUT, "the sitemap %s did not arrive within GOTO_TIMEOUT_MS",
                url);
    else
        g_propagate_prefixed_error(error, g_steal_pointer(&cause), "cannot load the sitemap: ");
    return NULL;
}

static bool names_a_sitemap(const char *url)
{
    g_autofree char *path = g_strndup(url, strcspn(url, "?#"));
    return g_str_has_suffix(path, ".xml.gz") ||
           (g_str_has_suffix(path, ".xml") && strstr(wt_route_path(path), "sitemap"));
}

static bool read_file(Loader *loader, const char *url, GBytes *bytes, GError **error)
{
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sitemaps = g_ptr_array_new_with_free_func(g_free);
    if (!wt_sitemap_parse(bytes, url, pages, sitemaps, error))
        return false;
    WT_EACH(const char, address, sitemaps) {
        g_autofree char *child = confine(url, address);
        if (!queue_file(loader, child, error))
            return false;
    }
    WT_EACH(const char, address, pages) {
        g_autofree char *page = confine(url, address);
        /* Some generators list their other sitemaps as if they were pages. */
        if (page && names_a_sitemap(page)) {
            if (!queue_file(loader, page, error))
                return false;
        } else if (page && !loader->query->found(wt_route_path(page), loader->query->data)) {
            loader->enough = true;
            break;
        }
    }
    return wt_interrupt_check(error);
}

static bool queue_from_robots(Loader *loader, GError **error)
{
    g_autofree char *url = wt_url_resolve(loader->query->url, "/robots.txt", NULL);
    g_autoptr(GBytes) bytes = fetch(loader, url, ROBOTS_BYTE_LIMIT, NULL, NULL);
    if (!bytes || !g_bytes_get_size(bytes))
        return true;
    g_autofree char *text =
        g_utf8_make_valid(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    g_autoptr(GRegex) line = g_regex_new("^\\x{feff}?[ \\t]*sitemap[ \\t]*:[ \\t]*([^\\s#]+)",
                                         G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *address = g_match_info_fetch(match, 1);
        g_autofree char *child = confine(url, address);
        if (!queue_file(loader, child, error))
            return false;
    }
    return true;
}

static bool load_all(Loader *loader, GError **error)
{
    const WtSitemapQuery *query = loader->query;
    for (guint i = 0; i < loader->files->len && !loader->enough; i++) {
        const char *url = loader->files->pdata[i];
        int status = 0;
        g_autoptr(GError) cause = NULL;
        g_autoptr(GBytes) bytes = fetch_sitemap(loader, url, &status, &cause);
        if (bytes) {
            if (!read_file(loader, url, bytes, error))
                return false;
            continue;
        }
        bool absent = wt_error_is(cause, WT_ERROR_NAVIGATION) && status && status < 500;
        if (i > 0 || !query->search || !absent)
            return wt_fail_with(error, &cause);
        if (!queue_from_robots(loader, error))
            return false;
        if (loader->files->len == 1 && !query->optional)
            return wt_fail(error, WT_ERROR_NAVIGATION,
                           "%s, and robots.txt names no other; give --sitemap URL, or try --crawl",
                           cause->message);
    }
    return true;
}

static bool visit(WtRun *run, void *data, G_GNUC_UNUSED GError **error)
{
    Loader *loader = data;
    loader->run = run;
    load_all(loader, &loader->error);
    return true;
}

bool wt_sitemap_load(WtEngine *engine, const WtSitemapQuery *query, GError **error)
{
    g_autofree char *first =
        wt_url_resolve(query->url, query->search ? "/sitemap.xml" : query->url, error);
    if (!first)
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Loader loader = { .query = query, .files = files, .known = known };
    queue_file(&loader, first, NULL);

    /* The headers are for the site under test, even where its sitemap lives elsewhere. */
    g_autoptr(WtFlow) flow = wt_flow_new(query->search ? first : wt_engine_get_base_url(engine));
    const WtRunOptions options = { .purpose = WT_PURPOSE_FETCH, .visit = visit, .data = &loader };
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtResult) result = wt_engine_run(engine, flow, &options, &cause);
    if (result && !wt_result_check_conclusive(result, error))
        return false;
    if (loader.error)
        return wt_fail_with(error, &loader.error);
    if (!result)
        return wt_fail_with(error, &cause);
    if (loader.run)
        return true;
    return wt_fail(error, WT_ERROR_FAILED, "cannot load the sitemap %s: %s", first,
                   wt_result_get_cause(result)->message);
}
