#include "features/map/map.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/script.h"
#include "features/map/kit.h"
#include "features/map/routes.h"
#include "flow/route.h"
#include "project/folders.h"
#include "report/document.h"
#include "suite/crawl.h"
#include "suite/pages.h"
#include "suite/sitemap.h"

typedef struct {
    WtEngine *engine;
    const WtMapRequest *request;
    const WtArgs *args; /* for the commands that it prints */
    const WtPacks *packs;
    const WtPageFilter *filter;
    const char *start;
    GPtrArray *seeds;
    WtDraft *draft;
    cJSON *json; /* the draft's */
} Map;

/* Asks the pack's own expectations, so that the sweep will agree. */
static bool pack_holds(WtRun *run, const WtPacks *packs, const char *name)
{
    WT_JSON_EACH(text, wt_packs_find(packs, name, NULL)) {
        g_autoptr(WtExpectation) expectation = wt_expectation_parse(text->valuestring, NULL);
        WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
        g_autoptr(GError) miss = NULL;
        if (!expectation->kind->check(run, expectation->fields, &deadline, &miss))
            return false;
    }
    return true;
}

static bool describe_page(WtRun *run, cJSON *page, void *data, GError **error)
{
    const Map *map = data;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    cJSON *facts = wt_frame_call(wt_run_get_page(run)->main,
                                 "inpage/name.js inpage/samples.js features/map/map.js", "mapPage",
                                 &deadline, error, "[]");
    if (!facts)
        return false;
    wt_json_set(page, "%J", facts);

    bool framed = wt_json_true(page, "hasHeader") && wt_json_true(page, "hasFooter");
    g_autofree char *template = wt_route_template(wt_json_text(page, "url"));
    g_autofree char *root = wt_route_template(wt_engine_get_base_url(map->engine));
    const struct {
        const char *name;
        bool likely;
    } packs[] = {
        { "homepage", framed && (g_str_equal(template, "/") || g_str_equal(template, root)) },
        { "category", framed && wt_json_int(page, "cardLinkCount") },
        { "has-main", wt_json_true(page, "hasMain") },
        { "has-h1", wt_json_string(page, "h1") != NULL },
        { "static", framed },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(packs) && !wt_json_get(page, "pack"); i++)
        if (packs[i].likely && pack_holds(run, map->packs, packs[i].name))
            wt_json_set(page, "{pack:%s}", packs[i].name);
    return true;
}

static bool take_seed(const char *path, void *data)
{
    Map *map = data;
    g_autofree char *url = wt_url_resolve(map->start, path, NULL);
    if (url && wt_route_is_within(url, map->start) && wt_page_filter_keeps(map->filter, url))
        g_ptr_array_add(map->seeds, g_steal_pointer(&url));
    return map->seeds->len < WT_PAGE_LIMIT;
}

static bool load_seeds(Map *map, GError **error)
{
    if (map->request->no_sitemap)
        return true;
    const char *typed = map->request->sitemap;
    g_autofree char *url = wt_url_resolve(map->start, typed ? typed : map->start, error);
    if (!url)
        return false;
    const WtSitemapQuery query = {
        .url = url, .search = !typed, .optional = true, .found = take_seed, .data = map
    };
    g_autoptr(GError) cause = NULL;
    if (wt_sitemap_load(map->engine, &query, &cause))
        return true;
    WtExit status = wt_error_exit_status(cause);
    if (typed || status == WT_EXIT_TOOL || status == WT_EXIT_INTERRUPTED)
        return wt_fail_with(error, &cause);
    wt_draft_add(map->draft, WT_WARNING, "sitemap", "%s", cause->message);
    return true;
}

/* A page that never loaded has the same members as any other. */
static void complete_page(cJSON *page, const char *home)
{
    if (!wt_json_get(page, "forms"))
        wt_json_set(page, "{hasHeader:false,hasFooter:false,hasMain:false,hasNav:false,h1:null,"
                          "headingCount:0,forms:[],imageCount:0,cardLinkCount:0,passwordFields:0,"
                          "searchInputs:0,attrCount:0}");
    wt_json_set(page, "{type:%s}", wt_map_classify(page, home));
    if (wt_json_is(page, "type", "error"))
        cJSON_DeleteItemFromObjectCaseSensitive(page, "pack");
}

static void add_rerun(const Map *map, cJSON *page)
{
    g_autoptr(WtRerun) rerun = wt_rerun_new("inspect");
    wt_rerun_add_text(
        rerun, wt_url_shorten(wt_json_text(page, "url"), wt_engine_get_base_url(map->engine)));
    wt_rerun_add_settings(rerun, map->args);
    g_autofree char *command = wt_rerun_print(rerun);
    wt_json_set(page, "{rerun:%s}", command);
}

static void warn_of_pages(WtDraft *draft, const cJSON *pages, int past_limit)
{
    int locked = 0;
    WT_JSON_EACH(page, pages)
        locked += wt_route_met_sign_in(wt_json_text(page, "url"), wt_json_text(page, "finalUrl"));
    if (locked)
        wt_draft_add(draft, WT_WARNING, "sign-in",
                     "%d page%s led to the sign-in page; to map what is behind it, give --account "
                     "NAME or save a login with --save-session",
                     locked, wt_plural(locked));
    if (past_limit)
        wt_draft_add(draft, WT_WARNING, "limit", "stopped at --limit, with %d more page%s in sight",
                     past_limit, wt_plural(past_limit));
}

static bool crawl_site(Map *map, GError **error)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_ptr_array_add(starts, (char *)map->start);
    const WtCrawlOptions options = {
        .limits = map->request->limits,
        .starts = starts,
        .seeds = map->seeds,
        .filter = map->filter,
        .folder = map->request->no_screenshots ? NULL : wt_json_text(map->json, "runDir"),
        .visit = describe_page,
        .data = map,
    };
    g_autoptr(cJSON) crawl = wt_crawl(map->engine, &options, error);
    if (!crawl)
        return false;
    cJSON *pages = cJSON_DetachItemFromObjectCaseSensitive(crawl, "pages");
    WT_JSON_EACH(page, pages) {
        complete_page(page, wt_engine_get_base_url(map->engine));
        if (!wt_json_true(page, "ok"))
            add_rerun(map, page);
    }
    warn_of_pages(map->draft, pages, wt_json_int(crawl, "pastLimit"));
    cJSON *groups = wt_map_group(pages);
    wt_json_set(map->json, "{pageCount:%d,routeCount:%d,groups:%J,pages:%J,skipped:%j}",
                cJSON_GetArraySize(pages), cJSON_GetArraySize(groups), groups, pages,
                wt_json_get(crawl, "skipped"));
    if (wt_json_first(pages) || wt_interrupted())
        return true;
    return wt_page_filter_keeps(map->filter, map->start)
               ? wt_fail(error, WT_ERROR_FAILED, "%s is a file, not a web page", map->start)
               : wt_fail(error, WT_ERROR_USAGE,
                         "no page is left after --filter and --exclude, which match against paths "
                         "such as /docs/intro");
}

/* A map of a site that is down, or half a map, must not replace a good one. */
static bool write_kit(Map *map, GError **error)
{
    const cJSON *best = wt_json_first(wt_json_get(map->json, "groups"));
    if (wt_interrupted())
        return true;
    if (wt_json_is(best, "type", "error")) {
        wt_draft_add(map->draft, WT_PROBLEM, wt_cause_get_kind(WT_CAUSE_UNREACHABLE),
                     "no page loaded");
        return true;
    }
    if (!wt_map_write_preset(map->engine, map->draft, error) ||
        !wt_map_write_recipes(map->engine, map->packs, map->draft, error) ||
        !wt_map_write_drafts(map->engine, map->request, map->draft, error))
        return false;
    g_autofree char *next = wt_map_sweep_command(map->args);
    wt_json_set(map->json, "{next:%s}", next);
    return true;
}

static bool write_report(const WtResult *result, GError **error)
{
    const cJSON *json = wt_result_get_json(result);
    const char *folder = wt_json_text(json, "runDir");
    g_autofree char *data = g_build_filename(folder, "map.json", NULL);
    g_autofree char *page = g_build_filename(folder, "map.html", NULL);
    g_autofree char *title = g_strconcat("Map of ", wt_json_text(json, "startUrl"), NULL);
    g_autoptr(WtDocument) document = wt_document_new("map", title, json);
    WT_JSON_EACH(each, wt_json_get(json, "pages"))
        wt_document_embed_thumbnail(document, folder, wt_json_string(each, "screenshot"));
    return wt_json_write(data, json, error) && wt_document_write(document, page, error);
}

static cJSON *begin_json(const Map *map, const char *folder)
{
    g_autofree char *id = g_path_get_basename(folder);
    g_autofree char *now = wt_now_iso();
    return wt_json_new("{schemaVersion:1,kind:'map',mapId:%s,runId:%s,runDir:%s,baseUrl:%s,"
                       "startUrl:%s,startedAt:%s,durationMs:0,ok:false,warnings:[],files:[]}",
                       id, id, folder, wt_engine_get_base_url(map->engine), map->start, now);
}

static char *choose_start(WtEngine *engine, const char *typed, GError **error)
{
    g_autofree char *url =
        wt_engine_resolve(engine, typed ? typed : wt_engine_get_base_url(engine), error);
    return url ? wt_crawl_check_start(url, error) : NULL;
}

bool wt_map_run(WtEngine *engine, const WtMapRequest *request, WtResult **result, GError **error)
{
    gint64 began = g_get_monotonic_time();
    const WtProject *project = wt_engine_get_project(engine);
    const WtArgs *args = wt_engine_get_args(engine);
    g_autofree char *start = choose_start(engine, request->base, error);
    g_autoptr(WtPageFilter) filter = start ? wt_page_filter_new(args, error) : NULL;
    g_autoptr(WtPacks) packs = filter ? wt_packs_load(project, error) : NULL;
    if (!packs || !wt_map_check_recipes(project, error))
        return false;
    g_autofree char *folder = wt_project_make_run_folder(project, "map-", error);
    if (!folder)
        return false;

    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func(g_free);
    Map map = { .engine = engine,
                .request = request,
                .args = args,
                .packs = packs,
                .filter = filter,
                .start = start,
                .seeds = seeds };
    map.json = begin_json(&map, folder);
    g_autoptr(WtDraft) draft = map.draft = wt_draft_new(map.json);
    if (!load_seeds(&map, error) || !crawl_site(&map, error)) {
        wt_file_remove_tree(folder);
        return false;
    }
    g_autoptr(GError) unwritten = NULL;
    if (!write_kit(&map, &unwritten))
        wt_draft_add(draft, WT_PROBLEM, wt_cause_get_kind(WT_CAUSE_TOOL), "%s", unwritten->message);
    wt_json_set(map.json, "{durationMs:%d}", (int)((g_get_monotonic_time() - began) / 1000));
    g_autoptr(WtResult) sealed = wt_draft_seal(g_steal_pointer(&draft), NULL);
    bool reported = write_report(sealed, unwritten ? NULL : error);
    *result = reported ? g_steal_pointer(&sealed) : NULL;
    return unwritten ? wt_fail_with(error, &unwritten) : reported;
}
