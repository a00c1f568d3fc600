#include "suite/crawl.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/network.h"
#include "browser/script.h"
#include "flow/route.h"
#include "suite/jobs.h"
#include "suite/pages.h"

#define URL_LIMIT 2000
#define SKIPS_LISTED 1000
#define FOLDER_SHARE 10
#define RISKY "might sign out or change data"

typedef struct Crawl Crawl;

/* An address that the crawl has heard of. */
typedef struct {
    Crawl *crawl;
    char *url;
    const char *from; /* the URL of the first page that linked to it */
    int depth;
    bool start;
    bool hidden;      /* a start that the filter drops, opened only for its links */
    const char *skip; /* why it is left alone */
    bool commanded;   /* some link to it reads as a command */
    bool named;       /* some link to it reads as the name of a page */
    int number;       /* from 1, once it is chosen */
    cJSON *page;
    cJSON *seen; /* from listLinks */
} Address;

struct Crawl {
    WtEngine *engine;
    const WtCrawlOptions *options;
    int limit, depth, per_template;
    GHashTable *addresses; /* by URL; owns them */
    GHashTable *templates; /* how many pages of each were chosen */
    GHashTable *folders;   /* the same for each parent path */
    GPtrArray *waiting;    /* for the next wave */
    GPtrArray *surplus;    /* for when nothing else waits */
    GPtrArray *wave;
    int chosen, listed, done, skips, past_limit;
    cJSON *result;
};

static void address_free(void *data)
{
    Address *address = data;
    g_free(address->url);
    cJSON_Delete(address->page);
    cJSON_Delete(address->seen);
    g_free(address);
}

static bool in_scope(const Crawl *crawl, const char *url)
{
    WT_EACH(const char, start, crawl->options->starts) {
        g_autofree char *clean = wt_route_clean(start);
        if (clean && wt_route_is_within(url, clean))
            return true;
    }
    return false;
}

static Address *add_address(Crawl *crawl, const char *url, const char *from, int depth)
{
    Address *address = g_new(Address, 1);
    *address = (Address){ .crawl = crawl, .url = g_strdup(url), .from = from, .depth = depth };
    g_hash_table_insert(crawl->addresses, address->url, address);
    g_ptr_array_add(crawl->waiting, address);
    return address;
}

static void judge_link(Address *address, const cJSON *link)
{
    WT_JSON_EACH(label, wt_json_get(link, "labels")) {
        address->commanded |= !wt_route_is_page_link(address->url, label->valuestring);
        address->named |= wt_route_is_named_by(address->url, label->valuestring);
    }
    if (wt_json_true(link, "asksFirst"))
        address->skip = RISKY;
    else if (wt_json_true(link, "download"))
        address->skip = "a file";
}

/* link is NULL for an address from a sitemap. */
static void hear_of(Crawl *crawl, const char *url, const char *from, int depth, const cJSON *link)
{
    Address *address = g_hash_table_lookup(crawl->addresses, url);
    if (!address) {
        if (depth > crawl->depth || strlen(url) > URL_LIMIT || !in_scope(crawl, url) ||
            !wt_page_filter_keeps(crawl->options->filter, url))
            return;
        address = add_address(crawl, url, from, depth);
        const char *query = strpbrk(url, "?#");
        address->skip = query && wt_mask_finds(query)       ? "holds a secret"
                        : !wt_route_is_page_link(url, NULL) ? RISKY
                        : wt_route_is_file(url)             ? "a file"
                                                            : NULL;
    }
    if (!address->number && !address->skip)
        judge_link(address, link);
}

static void follow_links(Crawl *crawl, Address *address)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cJSON *paths = wt_json_get(address->page, "internalLinks");
    WT_JSON_EACH(link, wt_json_get(address->seen, "links")) {
        g_autofree char *url = wt_route_clean(wt_json_text(link, "url"));
        if (!url)
            continue;
        hear_of(crawl, url, address->url, address->depth + 1, link);
        if (g_hash_table_add(listed, g_strdup(url)))
            wt_json_push(paths, "%s", wt_route_path(url));
    }
}

static void note_skip(Crawl *crawl, const Address *address)
{
    if (crawl->skips++ < SKIPS_LISTED)
        wt_json_push(wt_json_get(crawl->result, "skipped"), "{url:%s,reason:%s,linkedFrom?:%s}",
                     address->url, address->skip,
                     address->from ? wt_route_path(address->from) : NULL);
}

static int remoteness(const Address *address)
{
    const char *path = wt_route_path(address->url);
    int score = strchr(path, '?') ? 100 : 0;
    for (; *path && *path != '?'; path++)
        score += *path == '/' && path[1];
    return score;
}

static int by_remoteness(const void *left, const void *right)
{
    return remoteness(*(Address *const *)left) - remoteness(*(Address *const *)right);
}

/* Takes over key, and returns its count so far. */
static int tally(GHashTable *counts, char *key)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
    g_hash_table_insert(counts, key, GINT_TO_POINTER(count + 1));
    return count;
}

/* Slugs such as /blog/spring-sale fold into no route, yet a thousand must not fill the limit. */
static bool crowds_its_folder(Crawl *crawl, const char *template)
{
    const char *slash = strrchr(template, '/');
    return slash > template &&
           tally(crawl->folders, g_strndup(template, slash - template)) >= FOLDER_SHARE;
}

static void apply_labels(Address *address)
{
    if (address->commanded && !address->named && !address->skip)
        address->skip = RISKY;
}

static void admit(Crawl *crawl, Address *address)
{
    if (address->skip) {
        note_skip(crawl, address);
    } else if (crawl->listed == crawl->limit) {
        crawl->past_limit++;
    } else {
        crawl->listed += !address->hidden;
        address->number = ++crawl->chosen;
        g_ptr_array_add(crawl->wave, address);
    }
}

/* Short paths go first, so that a limit costs the site's leaves and not its sections. */
static void choose_wave(Crawl *crawl)
{
    g_ptr_array_set_size(crawl->wave, 0);
    g_ptr_array_sort(crawl->waiting, by_remoteness); /* stable */
    WT_EACH(Address, address, crawl->waiting) {
        apply_labels(address);
        g_autofree char *template = wt_route_template(address->url);
        int siblings = address->skip ? 0 : tally(crawl->templates, g_strdup(template));
        if (!address->start && siblings >= crawl->per_template)
            continue;
        if (!address->start && !address->skip && !siblings && crowds_its_folder(crawl, template))
            g_ptr_array_add(crawl->surplus, address);
        else
            admit(crawl, address);
    }
    g_ptr_array_set_size(crawl->waiting, 0);
    if (crawl->wave->len)
        return;
    WT_EACH(Address, address, crawl->surplus) {
        apply_labels(address);
        admit(crawl, address);
    }
    g_ptr_array_set_size(crawl->surplus, 0);
}

/* An address that looks harmless can redirect to one that does not. */
static void guard(WtRun *run, void *data)
{
    const Address *address = data;
    if (!wt_route_is_command(address->url))
        wt_intercept_refuse_documents(wt_run_get_context(run), wt_route_is_command);
}

static bool was_refused(const cJSON *result)
{
    WT_JSON_EACH(request, wt_json_get(result, "network.entries"))
        if (wt_json_true(request, "mocked"))
            return true;
    return false;
}

static bool look(WtRun *run, void *data, GError **error)
{
    Address *address = data;
    const WtCrawlOptions *options = address->crawl->options;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    address->seen = wt_frame_call(wt_run_get_page(run)->main, "suite/links.js", "listLinks",
                                  &deadline, error, "[]");
    if (!address->seen)
        return false;
    return !options->visit || options->visit(run, address->page, options->data, error);
}

static void take_result(Address *address, const WtResult *sealed)
{
    const cJSON *result = wt_result_get_json(sealed);
    const char *landed = wt_json_string(address->seen, "url");
    g_autofree char *final = landed ? wt_route_clean(landed) : NULL;
    const char *final_url = final ? final : address->url;
    int status = wt_json_int(result, "status");
    g_autofree char *template = wt_route_template(address->url);
    const WtFinding *problem = wt_result_get_cause(sealed);
    wt_json_set(address->page,
                "{finalUrl:%s,finalPath:%s,status:%J,title:%s,ok:%b,depth:%d,template:%s,"
                "linkedFrom?:%s,internalLinks:[],consoleErrors:%d,pageErrors:%d,error?:%s,"
                "screenshot?:%s}",
                final_url, wt_route_path(final_url),
                status ? cJSON_CreateNumber(status) : cJSON_CreateNull(),
                wt_json_text(result, "title"), wt_json_true(result, "ok"), address->depth, template,
                address->from ? wt_route_path(address->from) : NULL,
                wt_json_int(result, "console.totals.error"),
                cJSON_GetArraySize(wt_json_get(result, "pageErrors")),
                problem ? problem->message : NULL, wt_json_string(result, "final.screenshot"));
    if (!wt_url_same_origin(final_url, address->url))
        address->skip = "leads to another site";
    else if (!address->seen && was_refused(result))
        address->skip = RISKY;
    else if (address->seen ? status < 400 && !wt_json_true(address->seen, "isHtml")
                           : problem && problem->cause == WT_CAUSE_DOWNLOAD)
        address->skip = "a file";
}

static WtJobStatus open_address(int index, void *data, GError **error)
{
    Crawl *crawl = data;
    Address *address = crawl->wave->pdata[index];
    const char *path = wt_route_path(address->url);
    g_autofree char *shown = wt_mask_text(path);
    g_autofree char *slug = wt_text_slug(shown, "", 50);
    g_autofree char *picture = g_strdup_printf("%03d-%s", address->number, *slug ? slug : "home");
    const char *folder = address->hidden ? NULL : crawl->options->folder;
    const WtRunOptions options = { .folder = folder,
                                   .picture = folder ? picture : NULL,
                                   .purpose = WT_PURPOSE_CRAWL_PAGE,
                                   .prepare = guard,
                                   .visit = look,
                                   .data = address };
    address->page = wt_json_new("{url:%s,path:%s}", address->url, path);
    /* As a path, it keeps a user name and password that the base URL has. */
    g_autoptr(WtFlow) flow = wt_flow_new(wt_pages_target(crawl->engine, address->url));
    g_autoptr(WtResult) result = wt_engine_run(crawl->engine, flow, &options, error);
    if (!result || !wt_result_check_conclusive(result, error)) {
        g_clear_pointer(&address->page, cJSON_Delete);
        return WT_JOB_BROKEN;
    }
    take_result(address, result);
    /* The total is not known yet, and reaching it would end the bar. */
    wt_progress_update(g_atomic_int_add(&crawl->done, 1) + 1, crawl->chosen + 1, shown);
    return WT_JOB_PASSED;
}

static bool check_start(const Address *address, GError **error)
{
    const char *final_url = wt_json_text(address->page, "finalUrl");
    if (!wt_url_same_origin(final_url, address->url)) {
        g_autofree char *origin = wt_url_origin(final_url);
        return wt_fail(error, WT_ERROR_FAILED,
                       "%s leads to %s; if that is the site, give --base-url %s", address->url,
                       origin, origin);
    }
    return address->skip || wt_json_int(address->page, "status") ||
           wt_fail(error, WT_ERROR_NAVIGATION, "cannot crawl %s: %s", address->url,
                   wt_json_text(address->page, "error"));
}

static bool gather_wave(Crawl *crawl, GError **error)
{
    WT_EACH(Address, address, crawl->wave) {
        if (!address->page)
            continue;
        if (address->start && !check_start(address, error))
            return false;
        if (address->skip) {
            note_skip(crawl, address);
            crawl->listed -= !address->hidden;
            continue;
        }
        follow_links(crawl, address);
        g_clear_pointer(&address->seen, cJSON_Delete);
        if (!address->hidden)
            cJSON_AddItemToArray(wt_json_get(crawl->result, "pages"),
                                 g_steal_pointer(&address->page));
    }
    return true;
}

char *wt_crawl_check_start(const char *url, GError **error)
{
    char *clean = wt_route_clean(url);
    if (!clean)
        wt_fail(error, WT_ERROR_USAGE,
                "only an http(s) site can be crawled, not %s; for a folder use --serve DIR", url);
    return clean;
}

static bool add_starts(Crawl *crawl, GError **error)
{
    WT_EACH(const char, start, crawl->options->starts) {
        g_autofree char *url = wt_crawl_check_start(start, error);
        if (!url)
            return false;
        if (g_hash_table_contains(crawl->addresses, url))
            continue;
        Address *address = add_address(crawl, url, NULL, 0);
        address->start = true;
        address->hidden = !wt_page_filter_keeps(crawl->options->filter, url);
    }
    return true;
}

static bool run_waves(Crawl *crawl, GError **error)
{
    choose_wave(crawl);
    /* Seeds wait for the second wave, when the starts' links have shown which are risky. */
    WT_EACH(const char, seed, crawl->options->seeds) {
        g_autofree char *url = wt_route_clean(seed);
        if (url)
            hear_of(crawl, url, NULL, 0, NULL);
    }
    while (crawl->wave->len && !wt_interrupted()) {
        int count = (int)crawl->wave->len;
        WtJobs jobs = { count,
                        { .concurrency = wt_pages_concurrency(crawl->engine, count) },
                        open_address,
                        .data = crawl };
        if (!wt_jobs_run(&jobs, error) || !gather_wave(crawl, error))
            return false;
        choose_wave(crawl);
    }
    return true;
}

WtCrawlLimits wt_crawl_limits_from_args(const WtArgs *args)
{
    return (WtCrawlLimits){ .pages = wt_args_int(args, "limit", 50),
                            .depth = wt_args_int(args, "depth", 3),
                            .per_template = wt_args_int(args, "per-template", 3) };
}

cJSON *wt_crawl(WtEngine *engine, const WtCrawlOptions *options, GError **error)
{
    g_autoptr(GHashTable) addresses =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, address_free);
    g_autoptr(GHashTable) templates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) surplus = g_ptr_array_new();
    g_autoptr(GPtrArray) wave = g_ptr_array_new();
    g_autoptr(cJSON) result = wt_json_new("{pages:[],skipped:[]}");
    Crawl crawl = { .engine = engine,
                    .options = options,
                    .limit = options->limits.pages,
                    .depth = options->limits.depth,
                    .per_template = options->limits.per_template,
                    .addresses = addresses,
                    .templates = templates,
                    .folders = folders,
                    .waiting = waiting,
                    .surplus = surplus,
                    .wave = wave,
                    .result = result };
    bool ok = add_starts(&crawl, error) && run_waves(&crawl, error);
    wt_json_set(result, "{pastLimit:%d}", crawl.past_limit);
    if (crawl.done)
        wt_progress_update(crawl.done, crawl.done, "");
    return ok ? g_steal_pointer(&result) : NULL;
}
