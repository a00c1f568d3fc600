/* The scripts and style sheets of features/lines/repo.h: reading each once, and by the cheapest
 * way. The browser spends tens of milliseconds on each megabyte that it passes on, so large ones
 * come straight from a server on loopback where it gives them without a login. */
#include "features/lines/repo.h"

#include "base/url.h"
#include "browser/resource.h"
#include "net/http.h"
#include "source/bundles.h"

#define FETCH_LIMIT ((gsize)64 * 1024 * 1024)
#define DIRECT_MS 3000
#define LOOK_EVERY_MS 2

/* One attempt to read a resource. */
typedef struct {
    WtRepo *repo;
    WtRun *run; /* NULL for an attempt that asks the server and not the browser */
    const WtResource *resource;
    char *text; /* if it had to be fetched */
} Attempt;

static bool is_web(const char *url)
{
    return g_str_has_prefix(url, "http://") || g_str_has_prefix(url, "https://");
}

bool wt_run_may_own(WtRun *run, const char *url)
{
    if (wt_is_vendor(url))
        return false;
    if (!is_web(url))
        return g_str_has_prefix(url, "webpack") || g_str_has_prefix(url, "file:") ||
               g_str_has_prefix(url, "about://React/") || g_str_has_prefix(url, "rsc://React/");
    WtPage *page = wt_run_get_page(run);
    return wt_url_is_loopback(url) ||
           wt_url_same_origin(url, wt_engine_get_base_url(wt_run_get_engine(run))) ||
           wt_url_same_origin(url, wt_json_text(wt_run_get_result(run), "requestedUrl")) ||
           (page && wt_url_same_origin(url, wt_page_get_url(page)));
}

char *wt_run_fetch_text(WtRun *run, const char *url)
{
    WtPage *page = wt_run_get_page(run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    GBytes *bytes =
        page && is_web(url) ? wt_page_fetch(page, url, FETCH_LIMIT, NULL, &deadline, NULL) : NULL;
    gsize size = 0;
    g_autofree char *text = bytes ? g_bytes_unref_to_data(bytes, &size) : NULL;
    if (!text || !g_utf8_validate_len(text, size, NULL))
        return text ? g_utf8_make_valid(text, (gssize)size) : NULL;
    text = g_realloc(text, size + 1);
    text[size] = '\0';
    return g_steal_pointer(&text);
}

static char *fetch_directly(WtRepo *repo, const char *url)
{
    if (g_atomic_int_get(&repo->server_stalls))
        return NULL;
    WtDeadline deadline = wt_deadline_in(DIRECT_MS);
    g_autoptr(GError) error = NULL;
    g_autoptr(WtHttpReply) reply = wt_http_send(&(WtHttpRequest){ .url = url }, &deadline, &error);
    /* A server with one thread may be waiting on the browser's connection. */
    if (wt_error_is(error, WT_ERROR_TIMEOUT))
        g_atomic_int_set(&repo->server_stalls, true);
    if (!reply || reply->status != 200)
        return NULL;
    GString *body = reply->body;
    reply->body = g_string_new(NULL);
    return g_string_free(body, FALSE);
}

/* Another machine's browser has a loopback of its own. */
static bool may_fetch_directly(WtRun *run, const char *url)
{
    return is_web(url) && wt_url_is_loopback(url) &&
           wt_browser_is_own(wt_context_get_browser(wt_run_get_context(run)));
}

/* Borrowed, or NULL. What a server gives counts only if it is the very text that the page ran. */
static const char *get_text(Attempt *attempt)
{
    const WtResource *resource = attempt->resource;
    if (resource->text || attempt->text)
        return resource->text ? resource->text : attempt->text;
    if (attempt->run)
        return attempt->text = resource->read_text(resource->data);
    g_autofree char *text = fetch_directly(attempt->repo, resource->url);
    g_autofree char *hash =
        text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
    if (hash && !g_strcmp0(hash, resource->hash))
        attempt->text = g_steal_pointer(&text);
    return attempt->text;
}

/* *base becomes the address that the map's names are relative to. The caller frees both. */
static char *fetch_map(const Attempt *attempt, char **base)
{
    const WtResource *resource = attempt->resource;
    char *json = wt_source_map_decode_data_url(resource->map_url);
    if (json) {
        *base = g_strdup(resource->url);
        return json;
    }
    *base = is_web(resource->map_url)
                ? g_strdup(resource->map_url)
                : g_uri_resolve_relative(resource->url, resource->map_url,
                                         G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (!*base)
        return NULL;
    if (attempt->run)
        return wt_run_may_own(attempt->run, *base) ? wt_run_fetch_text(attempt->run, *base) : NULL;
    return wt_url_same_origin(*base, resource->url) ? fetch_directly(attempt->repo, *base) : NULL;
}

static bool has_map(const WtResource *resource)
{
    return resource->map_url && *resource->map_url;
}

bool wt_repo_may_have(WtRepo *repo, const WtResource *resource)
{
    /* Next's chunks have the names of source files. */
    return has_map(resource) || resource->is_inline ||
           (!strstr(resource->url, "/_next/") && wt_tree_may_have(repo->tree, resource->url));
}

/* Each of these three is false if something that it needs did not come. *served stays NULL for a
 * resource that is not the project's. */

static bool read_unmapped(Attempt *attempt, WtServed **served)
{
    WtResource bare = *attempt->resource;
    bare.map_url = NULL;
    if (!wt_repo_may_have(attempt->repo, &bare))
        return true;
    WtTree *tree = attempt->repo->tree;
    const char *text = get_text(attempt);
    if (text && bare.is_inline)
        *served = wt_served_new_inline(tree, bare.url, text);
    else if (text && bare.hash)
        *served = wt_served_new_coarse(tree, bare.url, text);
    else if (text)
        *served = wt_served_new_plain(tree, bare.url, text);
    return text != NULL;
}

static bool read_kept(Attempt *attempt, WtServed **served)
{
    const WtResource *resource = attempt->resource;
    g_autoptr(WtBundle) bundle = wt_bundle_recall(attempt->repo->project, attempt->repo->tree,
                                                  resource->url, resource->hash);
    if (!bundle || !wt_bundle_has_own_code(bundle))
        return bundle != NULL;
    const char *text = get_text(attempt);
    *served = text ? wt_bundle_restore(bundle, text) : NULL;
    return *served != NULL;
}

static char *fetch_again(const Attempt *attempt)
{
    const char *url = attempt->resource->url;
    return attempt->run ? wt_run_fetch_text(attempt->run, url) : fetch_directly(attempt->repo, url);
}

/* What a server with a fallback or a login gives for any address. */
static bool is_page(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '<';
}

/* A watcher may end its build between the page's request and ours, and the new map would then
 * vouch for the old code. */
static bool was_replaced(const Attempt *attempt, const WtServed *served)
{
    const WtResource *resource = attempt->resource;
    /* Such a text was fetched after its map, and has the hash of the one that ran. */
    bool is_proved = !attempt->run && !resource->text;
    if (is_proved || !resource->key || resource->is_inline ||
        g_str_has_prefix(resource->map_url, "data:") || !wt_served_has_changed_file(served))
        return false;
    g_autofree char *now = fetch_again(attempt);
    if (!now || wt_served_has_text(served, now) || is_page(now))
        return false;
    /* A text that differs at each request, as by a time stamp, has not been built again. */
    g_autofree char *next = fetch_again(attempt);
    return !g_strcmp0(now, next);
}

static bool read_mapped(Attempt *attempt, WtServed **served)
{
    const WtResource *resource = attempt->resource;
    WtTree *tree = attempt->repo->tree;
    bool is_kept = resource->hash && resource->is_large && attempt->repo->git_root;
    if (is_kept && read_kept(attempt, served))
        return true;
    g_autofree char *base = NULL;
    g_autofree char *json = fetch_map(attempt, &base);
    g_autoptr(WtSourceMap) map =
        json ? wt_source_map_parse(json, wt_original_source_is_vendor, NULL) : NULL;
    if (!map)
        return false;
    wt_source_map_own_json(map, g_steal_pointer(&json));
    if (wt_served_may_map(tree, map, base)) {
        if (!get_text(attempt))
            return false;
        char *text = attempt->text ? g_steal_pointer(&attempt->text) : g_strdup(resource->text);
        *served = wt_served_new_mapped(tree, resource->url, text, map, base);
    }
    if (*served && was_replaced(attempt, *served))
        wt_served_mark_replaced(*served);
    else if (is_kept)
        wt_bundle_keep(attempt->repo->project, tree,
                       &(WtBundleSource){ resource->url, resource->hash, map, base, *served });
    return true;
}

/* Whether the outcome is final, and so has been noted for the other runs. */
static bool try_reading(WtRepo *repo, WtRun *run, const WtResource *resource, WtServed **served)
{
    Attempt attempt = { repo, run, resource, NULL };
    bool is_final =
        has_map(resource) ? read_mapped(&attempt, served) : read_unmapped(&attempt, served);
    /* A map that is missing now may be there for the next run. */
    if (!is_final && has_map(resource) && run)
        read_unmapped(&attempt, served);
    g_free(attempt.text);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repo->lock);
    if (is_final && resource->key && !resource->is_inline)
        g_hash_table_insert(repo->served, g_strdup(resource->key), wt_served_ref(*served));
    return is_final;
}

bool wt_repo_recall(WtRepo *repo, const char *key, WtServed **served)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repo->lock);
    *served = wt_served_ref(g_hash_table_lookup(repo->served, key));
    return g_hash_table_contains(repo->served, key);
}

/* Whether nobody was reading that key, which the caller now does. */
static bool claim(WtRepo *repo, const char *key)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repo->lock);
    return g_hash_table_add(repo->reading, g_strdup(key));
}

static void release(WtRepo *repo, const char *key)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repo->lock);
    g_hash_table_remove(repo->reading, key);
}

typedef struct {
    char *url, *map_url, *key, *hash;
} Job;

static void do_job(void *data, void *repo)
{
    Job *job = data;
    WtResource resource = { job->url, .map_url = job->map_url, .key = job->key, .hash = job->hash,
                            .is_large = true };
    g_autoptr(WtServed) served = NULL;
    if (!wt_repo_recall(repo, job->key, &served))
        try_reading(repo, NULL, &resource, &served);
    release(repo, job->key);
    g_free(job->url);
    g_free(job->map_url);
    g_free(job->key);
    g_free(job->hash);
    g_free(job);
}

void wt_repo_read_ahead(WtRepo *repo, WtRun *run, const WtResource *resource)
{
    if (!may_fetch_directly(run, resource->url) || !claim(repo, resource->key))
        return;
    Job job = { g_strdup(resource->url), g_strdup(resource->map_url), g_strdup(resource->key),
                g_strdup(resource->hash) };
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repo->lock);
    /* With one thread, only one map is in memory at a time. */
    if (!repo->read_ahead)
        repo->read_ahead = g_thread_pool_new(do_job, repo, 1, TRUE, NULL);
    g_thread_pool_push(repo->read_ahead, g_memdup2(&job, sizeof job), NULL);
}

void wt_repo_finish_reading(WtRepo *repo)
{
    if (repo->read_ahead)
        g_thread_pool_free(g_steal_pointer(&repo->read_ahead), FALSE, TRUE);
}

/* False if the other reader took too long. The run's events are handled meanwhile. */
static bool await_claim(WtRepo *repo, WtRun *run, const char *key)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    while (!claim(repo, key)) {
        WtDeadline pause = wt_deadline_within(&deadline, LOOK_EVERY_MS);
        if (wt_deadline_passed(&deadline) ||
            !wt_context_pause(wt_run_get_context(run), &pause, NULL))
            return false;
    }
    return true;
}

WtServed *wt_repo_load(WtRepo *repo, WtRun *run, const WtResource *resource)
{
    bool is_shared = resource->key && resource->is_large;
    bool claimed = is_shared && await_claim(repo, run, resource->key);
    WtServed *served = NULL;
    bool is_read = is_shared && wt_repo_recall(repo, resource->key, &served);
    /* One with no text has had this attempt in wt_repo_read_ahead. */
    if (!is_read && resource->is_large && resource->text && may_fetch_directly(run, resource->url))
        is_read = try_reading(repo, NULL, resource, &served);
    if (!is_read)
        try_reading(repo, run, resource, &served);
    if (claimed)
        release(repo, resource->key);
    return served;
}
