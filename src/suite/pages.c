#include "suite/pages.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "flow/route.h"
#include "project/presets.h"
#include "suite/crawl.h"
#include "suite/jobs.h"
#include "suite/sitemap.h"

const WtOption wt_page_options[] = {
    { .name = "url", .type = WT_OPT_LIST, .metavar = "URL", .help = "A page to check" },
    { .name = "urls-file",
      .type = WT_OPT_LIST,
      .metavar = "FILE",
      .help = "Read URLs from a file, one to a line" },
    { .name = "preset",
      .type = WT_OPT_LIST,
      .metavar = "NAME",
      .complete = "preset",
      .common = true,
      .help = "Read URLs from .web-tester/urls-NAME.txt" },
    { .name = "sitemap",
      .type = WT_OPT_LIST,
      .metavar = "URL",
      .value_prefix = "http",
      .common = true,
      .help = "Read URLs from the site's sitemap, or from this one" },
    { .name = "crawl", .help = "Find more pages by following links, as map does" },
    { .name = "depth",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = WT_PAGE_LIMIT,
      .help = "With --crawl, follow at most N links in a row (3)" },
    { .name = "per-template",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = WT_PAGE_LIMIT,
      .help = "With --crawl, open at most N pages of one route (3)" },
    { .name = "filter",
      .type = WT_OPT_LIST,
      .metavar = "REGEX",
      .help = "Keep only the paths that match" },
    { .name = "exclude",
      .type = WT_OPT_LIST,
      .metavar = "REGEX",
      .help = "Drop the paths that match" },
    { .name = "limit",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = WT_PAGE_LIMIT,
      .common = true,
      .help = "Take only the first N pages" },
    { .name = "concurrency",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = 1000,
      .help = "Pages open at once, at most 32" },
    { 0 },
};

static void page_free(void *data)
{
    WtListedPage *page = data;
    g_free(page->target);
    g_free(page->url);
    g_ptr_array_unref(page->packs);
    cJSON_Delete(page->fields);
    g_free(page);
}

WtPageList *wt_page_list_new(WtEngine *engine, GError **error)
{
    WtPacks *packs = wt_packs_load(wt_engine_get_project(engine), error);
    if (!packs)
        return NULL;
    WtPageList *list = g_new(WtPageList, 1);
    *list = (WtPageList){ .engine = engine,
                          .packs = packs,
                          .pages = g_ptr_array_new_with_free_func(page_free),
                          .warnings = wt_finding_list_new(),
                          .by_url = g_hash_table_new(g_str_hash, g_str_equal) };
    return list;
}

void wt_page_list_free(WtPageList *list)
{
    g_hash_table_unref(list->by_url);
    g_ptr_array_unref(list->pages);
    g_ptr_array_unref(list->warnings);
    wt_packs_free(list->packs);
    g_free(list);
}

static char *resolve(WtPageList *list, const char *target, GError **error)
{
    /* An unset shell variable must not stand for the home page. */
    if (!*target) {
        wt_fail(error, WT_ERROR_USAGE, "a URL is empty; the home page is /");
        return NULL;
    }
    g_autofree char *url = wt_engine_resolve(list->engine, target, error);
    return url ? g_strconcat(url, *wt_route_path(url) ? "" : "/", NULL) : NULL;
}

WtListedPage *wt_page_list_add(WtPageList *list, const char *target, GError **error)
{
    g_autofree char *typed = g_strstrip(g_utf8_make_valid(target, -1));
    g_autofree char *url = resolve(list, typed, error);
    WtListedPage *page = url ? g_hash_table_lookup(list->by_url, url) : NULL;
    if (page || !url)
        return page;
    if (list->pages->len == WT_PAGE_LIMIT) {
        wt_fail(error, WT_ERROR_USAGE,
                "more than the limit of 50,000 URLs; narrow them with --filter or --limit");
        return NULL;
    }
    page = g_new(WtListedPage, 1);
    *page = (WtListedPage){ .target = g_steal_pointer(&typed),
                            .url = g_steal_pointer(&url),
                            .packs = g_ptr_array_new_with_free_func(g_free) };
    g_ptr_array_add(list->pages, page);
    g_hash_table_insert(list->by_url, page->url, page);
    return page;
}

bool wt_page_list_add_pack(WtPageList *list, WtListedPage *page, const char *pack, GError **error)
{
    const cJSON *found = wt_packs_find(list->packs, pack, error);
    if (found && !g_ptr_array_find_with_equal_func(page->packs, found->string, g_str_equal, NULL))
        g_ptr_array_add(page->packs, g_strdup(found->string));
    return found != NULL;
}

static bool add_line(WtPageList *list, const cJSON *line, GError **error)
{
    WtListedPage *page = wt_page_list_add(list, wt_json_text(line, "url"), error);
    if (!page)
        return false;
    const cJSON *packs = wt_json_get(line, "packs");
    if (wt_json_first(packs))
        g_ptr_array_set_size(page->packs, 0);
    WT_JSON_EACH(pack, packs)
        if (!wt_page_list_add_pack(list, page, pack->valuestring, error))
            return false;
    return true;
}

bool wt_page_list_add_file(WtPageList *list, const char *path, GError **error)
{
    g_autoptr(cJSON) lines = wt_preset_read(path, error);
    WT_JSON_EACH(line, lines) {
        if (!add_line(list, line, error)) {
            g_prefix_error(error, "%s:%d: ", path, wt_json_int(line, "line"));
            return false;
        }
    }
    return lines != NULL;
}

bool wt_page_list_add_preset(WtPageList *list, const char *name, GError **error)
{
    g_autofree char *path = wt_preset_find(wt_engine_get_project(list->engine), name, error);
    return path && wt_page_list_add_file(list, path, error);
}

typedef struct {
    WtPageList *list;
    const WtArgs *args;
    const WtPageFilter *filter;
    guint limit;
    bool filtered;    /* whether the filter has dropped anything */
    int files;        /* how many of a sitemap's entries were no pages */
    GPtrArray *seeds; /* with --crawl, where a sitemap's pages go */
    GError *error;    /* from a sitemap's callback */
} Choice;

G_GNUC_PRINTF(3, 4)
static void warn(WtPageList *list, const char *kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(list->warnings, wt_finding_new(WT_WARNING, kind, message));
}

void wt_page_list_copy_warnings(const WtPageList *list, WtDraft *draft)
{
    WT_EACH(const WtFinding, warning, list->warnings)
        wt_draft_add(draft, WT_WARNING, warning->kind, "%s", warning->message);
}

static bool add_named(Choice *choice, GError **error)
{
    WtPageList *list = choice->list;
    for (const char *const *target = wt_args_operands(choice->args); *target; target++)
        if (!wt_page_list_add(list, *target, error))
            return false;
    WT_EACH(const WtFlag, flag, wt_args_flags(choice->args)) {
        const char *name = flag->option->name;
        if ((g_str_equal(name, "url") && !wt_page_list_add(list, flag->value, error)) ||
            (g_str_equal(name, "urls-file") && !wt_page_list_add_file(list, flag->value, error)) ||
            (g_str_equal(name, "preset") && !wt_page_list_add_preset(list, flag->value, error)))
            return false;
    }
    return true;
}

/* Keeps those that the filter and the limit allow. */
static void narrow(Choice *choice)
{
    WtPageList *list = choice->list;
    gsize count;
    g_autofree WtListedPage **pages = (WtListedPage **)g_ptr_array_steal(list->pages, &count);
    for (gsize i = 0; i < count; i++) {
        bool wanted = wt_page_filter_keeps(choice->filter, pages[i]->url);
        choice->filtered |= !wanted;
        if (wanted && list->pages->len < choice->limit) {
            g_ptr_array_add(list->pages, pages[i]);
        } else {
            g_hash_table_remove(list->by_url, pages[i]->url);
            page_free(pages[i]);
        }
    }
}

static bool take_from_sitemap(const char *path, void *data)
{
    Choice *choice = data;
    WtPageList *list = choice->list;
    if (!wt_page_filter_keeps(choice->filter, path)) {
        choice->filtered = true;
        return true;
    }
    if (wt_route_is_file(path)) {
        choice->files++;
        return true;
    }
    g_autofree char *url =
        wt_url_resolve(wt_engine_get_base_url(list->engine), path, &choice->error);
    if (!url)
        return false;
    if (choice->seeds) {
        g_ptr_array_add(choice->seeds, g_steal_pointer(&url));
        return choice->seeds->len < WT_PAGE_LIMIT;
    }
    return wt_page_list_add(list, wt_pages_target(list->engine, url), &choice->error) &&
           list->pages->len < choice->limit;
}

static bool add_sitemaps(Choice *choice, GError **error)
{
    WtEngine *engine = choice->list->engine;
    const char *base = wt_engine_get_base_url(engine);
    for (const char *const *typed = wt_args_list(choice->args, "sitemap"); *typed; typed++) {
        if (!choice->seeds && choice->list->pages->len >= choice->limit)
            break;
        g_autofree char *url = wt_url_resolve(base, **typed ? *typed : base, error);
        const WtSitemapQuery query = {
            .url = url, .search = !**typed, .found = take_from_sitemap, .data = choice
        };
        bool loaded = url && wt_sitemap_load(engine, &query, error);
        if (loaded && choice->error)
            return wt_fail_with(error, &choice->error);
        g_clear_error(&choice->error);
        if (!loaded)
            return false;
    }
    if (choice->files)
        warn(choice->list, "sitemap", "not checked: %d file%s of the sitemap, such as PDFs",
             choice->files, wt_plural(choice->files));
    return true;
}

static bool add_crawled(Choice *choice, GError **error)
{
    WtPageList *list = choice->list;
    const char *base = wt_engine_get_base_url(list->engine);
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    WT_EACH(WtListedPage, page, list->pages)
        g_ptr_array_add(starts, page->url);
    if (!starts->len)
        g_ptr_array_add(starts, (char *)base);
    const WtCrawlOptions options = { .limits = wt_crawl_limits_from_args(choice->args),
                                     .starts = starts,
                                     .seeds = choice->seeds,
                                     .filter = choice->filter };
    g_autoptr(cJSON) crawl = wt_crawl(list->engine, &options, error);
    if (!crawl || !wt_interrupt_check(error))
        return false;
    WT_JSON_EACH(page, wt_json_get(crawl, "pages"))
        if (!wt_page_list_add(list, wt_pages_target(list->engine, wt_json_text(page, "url")),
                              error))
            return false;
    int left = wt_json_int(crawl, "pastLimit");
    if (left)
        warn(list, "limit", "the crawl stopped at --limit, with %d more page%s in sight", left,
             wt_plural(left));
    return true;
}

static bool names_pages(const WtArgs *args)
{
    static const char *const flags[] = { "url", "urls-file", "preset", "sitemap", "crawl" };
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (wt_args_has(args, flags[i]))
            return true;
    return *wt_args_operands(args) != NULL;
}

static bool check_flags(const WtArgs *args, const WtProject *project, bool has_fallback,
                        GError **error)
{
    if (!wt_args_has(args, "crawl") &&
        (wt_args_has(args, "depth") || wt_args_has(args, "per-template")))
        return wt_fail(error, WT_ERROR_USAGE, "--depth and --per-template need --crawl");
    /* Else that word would be swept as a page, beside all of /sitemap.xml. */
    if (g_strv_contains(wt_args_list(args, "sitemap"), ""))
        for (const char *const *word = wt_args_operands(args); *word; word++)
            if (g_str_has_suffix(*word, ".xml") || g_str_has_suffix(*word, ".xml.gz"))
                return wt_fail(error, WT_ERROR_USAGE, "to read that sitemap, write --sitemap=%s",
                               *word);
    if (has_fallback || names_pages(args))
        return true;
    g_auto(GStrv) presets = wt_preset_list(project);
    g_autofree char *all = g_strjoinv(", ", presets);
    return wt_fail(error, WT_ERROR_USAGE,
                   "no pages: give URLs, --preset NAME, --urls-file FILE, --sitemap or --crawl%s%s",
                   *all ? "; the presets are: " : "", all);
}

static bool fill(Choice *choice, const char *fallback, GError **error)
{
    WtPageList *list = choice->list;
    if (!add_named(choice, error) ||
        (!names_pages(choice->args) && !wt_page_list_add(list, fallback, error)))
        return false;
    if (!choice->seeds)
        narrow(choice);
    if (!add_sitemaps(choice, error) || (choice->seeds && !add_crawled(choice, error)))
        return false;
    if (choice->seeds)
        narrow(choice);
    return list->pages->len ||
           wt_fail(error, WT_ERROR_USAGE,
                   choice->filtered || (choice->seeds && wt_args_has(choice->args, "filter"))
                       ? "no page is left after --filter and --exclude, which match against paths "
                         "such as /docs/intro"
                       : "no pages: the lists that were given are empty");
}

WtPageList *wt_page_list_choose(WtEngine *engine, const char *fallback, GError **error)
{
    const WtArgs *args = wt_engine_get_args(engine);
    if (!check_flags(args, wt_engine_get_project(engine), fallback != NULL, error))
        return NULL;
    g_autoptr(WtPageFilter) filter = wt_page_filter_new(args, error);
    g_autoptr(WtPageList) list = filter ? wt_page_list_new(engine, error) : NULL;
    g_autoptr(GPtrArray) seeds =
        wt_args_has(args, "crawl") ? g_ptr_array_new_with_free_func(g_free) : NULL;
    Choice choice = { .list = list,
                      .args = args,
                      .filter = filter,
                      .limit = (guint)wt_args_int(args, "limit", G_MAXINT),
                      .seeds = seeds };
    return list && fill(&choice, fallback, error) ? g_steal_pointer(&list) : NULL;
}

const char *wt_pages_target(WtEngine *engine, const char *url)
{
    /* "//a" would lose a slash, and "/srv/a.html" may also be a file on this machine. */
    const char *path = wt_route_path(url);
    g_autofree char *meant = wt_engine_resolve(engine, path, NULL);
    return wt_url_same_origin(meant, url) && g_str_equal(wt_route_path(meant), path) ? path : url;
}

int wt_pages_concurrency(const WtEngine *engine, int count)
{
    int usual = wt_url_is_loopback(wt_engine_get_base_url(engine)) ? CLAMP(count, 2, 8)
                : count >= 50                                      ? 2
                : count >= 20                                      ? 3
                                                                   : 4;
    return MIN(wt_args_int(wt_engine_get_args(engine), "concurrency", usual), WT_CONCURRENCY_LIMIT);
}
