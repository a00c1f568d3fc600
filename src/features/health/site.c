#include "features/health/site.h"

#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/network.h"
#include "browser/resource.h"
#include "flow/route.h"
#include "run/run.h"
#include "suite/jobs.h"
#include "suite/sitemap.h"

#define LINK_LIMIT 1000
#define LINKS_MS 60000
#define LINKS_PER_TAB 12
#define TAB_LIMIT 4
#define ROBOTS_BYTE_LIMIT ((gsize)500 * 1024) /* what crawlers read of it */
#define SITEMAPS_READ 3

typedef struct {
    const cJSON *link;
    const char *page, *viewport;
} Use;

typedef struct {
    const char *url;
    GArray *uses; /* Use */
    bool risky;
    int status; /* 0 until it has answered */
} Link;

struct WtSite {
    WtEngine *engine;
    GHashTable *loaded;
    GPtrArray *origins;
    GHashTable *by_url;
    GPtrArray *links;

    /* While it checks. Only the first tab adds to findings. */
    WtHealthFindings *findings;
    GPtrArray *queue;
    int next;
    WtDeadline deadline;
};

static void link_free(void *data)
{
    g_array_unref(((Link *)data)->uses);
    g_free(data);
}

WtSite *wt_site_new(WtEngine *engine)
{
    WtSite *site = g_new(WtSite, 1);
    *site = (WtSite){ .engine = engine,
                      .loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .origins = g_ptr_array_new_with_free_func(g_free),
                      .by_url = g_hash_table_new(g_str_hash, g_str_equal),
                      .links = g_ptr_array_new_with_free_func(link_free),
                      .queue = g_ptr_array_new() };
    return site;
}

void wt_site_free(WtSite *site)
{
    g_hash_table_unref(site->loaded);
    g_ptr_array_unref(site->origins);
    g_hash_table_unref(site->by_url);
    g_ptr_array_unref(site->links);
    g_ptr_array_unref(site->queue);
    g_free(site);
}

void wt_site_add_page(WtSite *site, const char *url)
{
    g_hash_table_add(site->loaded, g_strdup(url));
    g_autofree char *origin = wt_url_origin(url);
    if (origin && !g_ptr_array_find_with_equal_func(site->origins, origin, g_str_equal, NULL))
        g_ptr_array_add(site->origins, g_steal_pointer(&origin));
}

void wt_site_add_links(WtSite *site, const cJSON *links, const char *page, const char *viewport)
{
    WT_JSON_EACH(found, links) {
        const char *url = wt_json_text(found, "url");
        Link *link = g_hash_table_lookup(site->by_url, url);
        if (!link) {
            link = g_new(Link, 1);
            *link = (Link){ url, g_array_new(FALSE, FALSE, sizeof(Use)), false, 0 };
            g_ptr_array_add(site->links, link);
            g_hash_table_insert(site->by_url, (char *)url, link);
        }
        link->risky = link->risky || !wt_route_is_page_link(url, wt_json_text(found, "text"));
        WT_JSON_EACH(label, wt_json_get(found, "labels"))
            link->risky = link->risky || !wt_route_is_page_link(url, label->valuestring);
        g_array_append_vals(link->uses, &(Use){ found, page, viewport }, 1);
    }
}

static GBytes *fetch(WtRun *run, const char *url, gsize limit, int *status)
{
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->goto_ms);
    *status = 0;
    return wt_page_fetch(wt_run_get_page(run), url, limit, status, &deadline, NULL);
}

static void add_gap(WtSite *site, const char *check, const char *reason, int count)
{
    g_autoptr(cJSON) gap = wt_json_new("{check:%s,reason:%s,count:%d}", check, reason, count);
    wt_health_findings_add_unchecked(site->findings, gap, NULL, NULL);
}

static void add_file_fault(WtSite *site, const char *check, const char *severity, const char *url,
                           const char *cause, const char *fault)
{
    const char *shown = wt_health_finding_place(site->engine, url);
    g_autofree char *measured = g_strjoin(" ", shown, fault, NULL);
    g_autoptr(cJSON) sighting = wt_json_new("{check:%s,severity:%s,measured:%s,cause:%s}", check,
                                            severity, measured, cause);
    wt_health_findings_add(site->findings, sighting, shown, NULL);
}

/* The file, or NULL once its lack has been reported. Single-page apps answer with their page. */
static GBytes *fetch_file(WtSite *site, WtRun *run, const char *check, const char *url, gsize limit,
                          bool promised)
{
    int status;
    g_autoptr(GBytes) bytes = fetch(run, url, limit, &status);
    if (bytes && !wt_sitemap_is_web_page(bytes))
        return g_steal_pointer(&bytes);
    g_autofree char *answer = g_strdup_printf("answers %d", status);
    if (status >= 500)
        add_file_fault(site, check, "medium", url, "error", answer);
    else if (bytes || status == 404 || status == 410)
        add_file_fault(site, check, promised ? "medium" : "low", url, "missing",
                       promised ? "is named in robots.txt, but missing" : "is missing");
    else
        add_gap(site, check, status >= 300 ? answer : "did not arrive, or is too large", 0);
    return NULL;
}

/* Whether the rules for all crawlers shut out the whole site. Appends each Sitemap's value. */
static bool read_robots(GBytes *bytes, GPtrArray *sitemaps)
{
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_utf8_make_valid(size ? data : "", (gssize)size);
    const char *unmarked = wt_text_after(text, "\xef\xbb\xbf");
    g_auto(GStrv) lines = g_strsplit_set(unmarked ? unmarked : text, "\r\n", 0);
    bool for_all = false;
    bool in_agents = false;
    bool forbids = false;
    bool allows = false;
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        g_auto(GStrv) pair = g_strsplit(*line, ":", 2);
        if (g_strv_length(pair) < 2)
            continue;
        g_autofree char *field = g_ascii_strdown(g_strstrip(pair[0]), -1);
        const char *value = g_strstrip(pair[1]);
        bool names_agent = g_str_equal(field, "user-agent");
        if (names_agent)
            for_all = (in_agents && for_all) || g_str_equal(value, "*");
        else if (g_str_equal(field, "sitemap") && *value)
            g_ptr_array_add(sitemaps, g_strdup(value));
        else if (for_all && g_str_equal(field, "disallow"))
            forbids |= g_str_equal(value, "/") || g_str_equal(value, "/*");
        else if (for_all && g_str_equal(field, "allow"))
            allows |= *value != '\0';
        in_agents = names_agent;
    }
    return forbids && !allows;
}

static void check_sitemap(WtSite *site, WtRun *run, const char *url, bool promised)
{
    g_autoptr(GBytes) bytes =
        fetch_file(site, run, "sitemap", url, WT_SITEMAP_BYTE_LIMIT, promised);
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    if (bytes && !wt_sitemap_parse(bytes, "is not valid", listed, listed, &cause))
        add_file_fault(site, "sitemap", "medium", url, "invalid", cause->message);
}

static void check_files(WtSite *site, WtRun *run, const char *origin)
{
    g_autofree char *url = g_strconcat(origin, "/robots.txt", NULL);
    g_autoptr(GBytes) robots = fetch_file(site, run, "robots-txt", url, ROBOTS_BYTE_LIMIT, false);
    g_autoptr(GPtrArray) sitemaps = g_ptr_array_new_with_free_func(g_free);
    if (robots && read_robots(robots, sitemaps))
        add_file_fault(site, "robots-txt", "medium", url, "closed",
                       "shuts all crawlers out of the whole site");
    bool named = sitemaps->len > 0;
    if (!named)
        g_ptr_array_add(sitemaps, g_strdup("/sitemap.xml"));
    for (guint i = 0; i < MIN(sitemaps->len, SITEMAPS_READ); i++) {
        /* A sitemap on another host, such as the live site's, is looked for on this one. It may be
         * missing here only because it is not built in development. */
        const char *written = sitemaps->pdata[i];
        bool absolute = strstr(written, "://") != NULL;
        const char *path = absolute ? wt_route_path(written) : written;
        g_autofree char *here = g_strconcat(origin, *path == '/' ? "" : "/", path, NULL);
        check_sitemap(site, run, here, named && (!absolute || wt_url_same_origin(written, origin)));
    }
}

static bool fetch_links(WtRun *run, void *data, GError **error G_GNUC_UNUSED)
{
    WtSite *site = data;
    /* A link that looks harmless can redirect to one that does not. */
    wt_intercept_refuse_requests(wt_run_get_context(run), wt_route_is_command);
    for (int at; !wt_deadline_passed(&site->deadline) &&
                 (at = g_atomic_int_add(&site->next, 1)) < (int)site->queue->len;) {
        Link *link = site->queue->pdata[at];
        WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->goto_ms);
        link->status = wt_page_fetch_status(wt_run_get_page(run), link->url, &deadline);
    }
    return true;
}

static bool fetch_files_and_links(WtRun *run, void *data, GError **error)
{
    WtSite *site = data;
    WT_EACH(const char, origin, site->origins)
        check_files(site, run, origin);
    return fetch_links(run, site, error);
}

static WtJobStatus work_in_tab(int index, void *data, GError **error)
{
    WtSite *site = data;
    g_autoptr(WtFlow) flow = wt_flow_new(site->origins->pdata[0]);
    WtRunOptions options = { .purpose = WT_PURPOSE_FETCH,
                             .visit = index ? fetch_links : fetch_files_and_links,
                             .data = site };
    g_autoptr(WtResult) result = wt_engine_run(site->engine, flow, &options, error);
    if (!result || !wt_result_check_conclusive(result, error))
        return WT_JOB_BROKEN;
    if (!index && !wt_result_is_ok(result))
        add_gap(site, "robots-txt", "the browser could not fetch it", 0);
    return WT_JOB_PASSED;
}

/* Other errors, such as 401, 405 and 429, may only mean that the server refused our request. */
static bool is_broken(int status)
{
    return status == 404 || status == 410 || status == 500;
}

static void report_broken(WtSite *site, const Link *link)
{
    const char *path = wt_route_path(link->url);
    g_autofree char *route = wt_route_template(link->url);
    for (guint i = 0; i < link->uses->len; i++) {
        const Use *use = &g_array_index(link->uses, Use, i);
        const char *text = wt_json_text(use->link, "text");
        g_autofree char *measured =
            *text
                ? g_strdup_printf("\2%s\3 leads to %s, which answers %d", text, path, link->status)
                : g_strdup_printf("a link leads to %s, which answers %d", path, link->status);
        g_autoptr(cJSON) sighting =
            wt_json_new("{check:'broken-link',severity:'high',measured:%s,cause:%s,sitewide:true,"
                        "selectors:[%s]}",
                        measured, route, wt_json_text(use->link, "selector"));
        wt_health_findings_add(site->findings, sighting, use->page, use->viewport);
    }
}

bool wt_site_check(WtSite *site, WtHealthFindings *findings, GError **error)
{
    site->findings = findings;
    if (!site->origins->len) {
        if (g_hash_table_size(site->loaded))
            add_gap(site, "broken-link", "a local file's links; check it with --serve", 0);
        return true;
    }
    int risky = 0;
    int untried = 0;
    WT_EACH(Link, link, site->links) {
        if (g_hash_table_contains(site->loaded, link->url))
            continue;
        if (link->risky)
            risky++;
        else if (site->queue->len < LINK_LIMIT)
            g_ptr_array_add(site->queue, link);
        else
            untried++;
    }
    site->deadline = wt_deadline_in(LINKS_MS);
    int tabs = MIN(1 + (int)site->queue->len / LINKS_PER_TAB, TAB_LIMIT);
    if (!wt_jobs_run(&(WtJobs){ tabs, { .concurrency = tabs }, work_in_tab, .data = site }, error))
        return false;

    int unclear = 0;
    WT_EACH(const Link, link, site->queue) {
        if (is_broken(link->status))
            report_broken(site, link);
        else
            unclear += !link->status || link->status >= 400;
    }
    if (risky)
        add_gap(site, "broken-link", "links that might sign out or change data are not opened",
                risky);
    if (unclear)
        add_gap(site, "broken-link", "links that refused the request or did not answer", unclear);
    if (untried)
        add_gap(site, "broken-link", "links past the first 1,000", untried);
    return true;
}
