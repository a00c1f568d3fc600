#include "browser/storage.h"

#include "base/url.h"
#include "browser/internal.h"
#include "browser/script.h"

#define READ "inpage/read.js"
#define DATABASES "browser/indexed-db.js"

static GHashTable *origins_of(const WtPage *page)
{
    return wt_context_find_profile(page->context, page->profile)->origins;
}

/* An open tab that shows origin, else NULL. */
static WtPage *find_tab(const WtPage *page, const char *origin)
{
    WT_EACH(WtPage, other, page->context->pages)
        if (!other->closed && other->profile == page->profile && !other->main->unreachable_url &&
            wt_url_same_origin(other->main->url, origin))
            return other;
    return NULL;
}

/* With no helper, an origin that no tab shows is left out. */
static bool save_origin(WtPage *page, WtPage **helper, const char *origin, cJSON *origins,
                        const WtDeadline *deadline, GError **error)
{
    WtPage *tab = find_tab(page, origin);
    if (!tab && !helper)
        return true;
    if (!tab) {
        tab = *helper = *helper ? *helper : wt_page_open(page->context, page, deadline, error);
        if (!tab)
            return false;
        tab->muted = true;
        if (!wt_page_goto_stub(tab, origin, deadline, error))
            return false;
    }
    g_autoptr(cJSON) store =
        wt_frame_call(tab->main, READ, "readStore", deadline, error, "['localStorage']");
    g_autoptr(cJSON) databases =
        store ? wt_frame_call(tab->main, DATABASES, "readDatabases", deadline, error, "[]") : NULL;
    if (!wt_json_first(store) && !wt_json_first(databases))
        return databases != NULL;
    cJSON *entry = wt_json_push(origins, "{origin:%s,localStorage:[],indexedDB?:%j}", origin,
                                wt_json_first(databases) ? databases : NULL);
    cJSON *items = wt_json_get(entry, "localStorage");
    WT_JSON_EACH(item, store)
        wt_json_push(items, "{name:%s,value:%j}", item->string, item);
    return databases != NULL;
}

static cJSON *copy_cookie(const cJSON *cookie)
{
    const char *same_site = wt_json_string(cookie, "sameSite");
    const cJSON *expires = wt_json_get(cookie, "expires");
    return wt_json_new(
        "{name:%s,value:%s,domain:%s,path:%s,expires:%f,httpOnly:%b,secure:%b,sameSite:%s}",
        wt_json_text(cookie, "name"), wt_json_text(cookie, "value"), wt_json_text(cookie, "domain"),
        wt_json_text(cookie, "path"), cJSON_IsNumber(expires) ? expires->valuedouble : -1.0,
        wt_json_true(cookie, "httpOnly"), wt_json_true(cookie, "secure"),
        same_site ? same_site : "Lax");
}

cJSON *wt_storage_list_cookies(WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) jar =
        wt_session_call(page->context->root, deadline, error, "Storage.getCookies",
                        "{browserContextId:%s}", page->profile);
    cJSON *cookies = jar ? cJSON_CreateArray() : NULL;
    WT_JSON_EACH(cookie, wt_json_get(jar, "cookies"))
        wt_json_push(cookies, "%J", copy_cookie(cookie));
    return cookies;
}

static cJSON *read_state(WtPage *page, bool opens_tab, const WtDeadline *deadline, GError **error)
{
    cJSON *cookies = wt_storage_list_cookies(page, deadline, error);
    if (!cookies)
        return NULL;
    g_autoptr(cJSON) state = wt_json_new("{cookies:%J,origins:[]}", cookies);
    g_autofree void *keys = g_hash_table_get_keys_as_array(origins_of(page), NULL);
    g_auto(GStrv) origins = g_strdupv(keys);
    WtPage *helper = NULL;
    bool saved = true;
    for (char **origin = origins; saved && *origin; origin++)
        saved = save_origin(page, opens_tab ? &helper : NULL, *origin,
                            wt_json_get(state, "origins"), deadline, error);
    if (helper)
        wt_page_close(helper);
    return saved ? g_steal_pointer(&state) : NULL;
}

cJSON *wt_storage_save(WtPage *page, const WtDeadline *deadline, GError **error)
{
    const WtProfile *profile = wt_context_find_profile(page->context, page->profile);
    if (profile->backup && wt_browser_is_lost(page->context->browser))
        return cJSON_Duplicate(profile->backup, true);
    return read_state(page, true, deadline, error);
}

void wt_storage_back_up(WtPage *page, const WtDeadline *deadline)
{
    WtProfile *profile = wt_context_find_profile(page->context, page->profile);
    cJSON *state = read_state(page, false, deadline, NULL);
    if (!state)
        return;
    cJSON_Delete(profile->backup);
    profile->backup = state;
}

static bool write_list(WtPage *page, const char *module, const char *function, const cJSON *list,
                       const WtDeadline *deadline, GError **error)
{
    if (!wt_json_first(list))
        return true;
    g_autoptr(cJSON) written =
        wt_frame_call(page->main, module, function, deadline, error, "[%j]", list);
    return written != NULL;
}

static bool load_origin(WtPage *page, const cJSON *entry, const WtDeadline *deadline,
                        GError **error)
{
    g_autofree char *origin = wt_url_origin(wt_json_text(entry, "origin"));
    const cJSON *items = wt_json_get(entry, "localStorage");
    const cJSON *databases = wt_json_get(entry, "indexedDB");
    if (!origin || (!wt_json_first(items) && !wt_json_first(databases)))
        return true;
    return wt_page_goto_stub(page, origin, deadline, error) &&
           write_list(page, READ, "writeStore", items, deadline, error) &&
           write_list(page, DATABASES, "writeDatabases", databases, deadline, error);
}

bool wt_storage_load(WtPage *page, const cJSON *state, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) cookies = cJSON_CreateArray();
    WT_JSON_EACH(cookie, wt_json_get(state, "cookies"))
        wt_json_push(cookies, "%J", copy_cookie(cookie));
    bool loaded = !cookies->child ||
                  wt_context_confirm(page->context,
                                     wt_session_start(page->context->root, "Storage.setCookies",
                                                      "{browserContextId:%s,cookies:%j}",
                                                      page->profile, cookies),
                                     deadline, error);
    page->muted = true;
    WT_JSON_EACH(entry, wt_json_get(state, "origins"))
        loaded = loaded && load_origin(page, entry, deadline, error);
    page->muted = false;
    return loaded;
}

bool wt_storage_clear(WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_copy(page->frames, NULL, NULL);
    WT_EACH(WtFrame, frame, frames)
        cJSON_Delete(wt_frame_call(frame, READ, "clearTabStore", deadline, NULL, NULL));
    g_autofree void *keys = g_hash_table_get_keys_as_array(origins_of(page), NULL);
    g_auto(GStrv) origins = g_strdupv(keys);
    for (char **origin = origins; *origin; origin++)
        if (!wt_context_confirm(
                page->context,
                wt_session_start(page->session, "Storage.clearDataForOrigin",
                                 "{origin:%s,storageTypes:'local_storage,indexeddb,cache_storage,"
                                 "service_workers,file_systems,storage_buckets'}",
                                 *origin),
                deadline, error))
            return false;
    return wt_context_confirm(page->context,
                              wt_session_start(page->context->root, "Storage.clearCookies",
                                               "{browserContextId:%s}", page->profile),
                              deadline, error);
}

bool wt_storage_wipe_tab(WtPage *page, const WtDeadline *deadline)
{
    /* Other tabs, other origins' frames and workers that outlive a page can keep what is out of
     * reach from here. */
    const WtContext *context = page->context;
    WT_EACH(const WtSession, session, context->sessions)
        if (!session->gone && session != page->session && !g_str_equal(session->type, "worker"))
            return false;
    g_autofree char *origin = wt_url_origin(page->main->url);
    if (!origin || context->altered || page->closed || page->session->crashed ||
        page->main->unreachable_url || context->profiles->len > 1 ||
        g_hash_table_size(origins_of(page)) != 1 ||
        !g_hash_table_contains(origins_of(page), origin))
        return false;
    /* The page must have gone first, since it can write as it leaves. */
    page->muted = true;
    bool wiped =
        wt_page_goto_stub(page, origin, deadline, NULL) && wt_storage_clear(page, deadline, NULL);
    wt_session_send(page->session, "Page.resetNavigationHistory", NULL);
    page->muted = false;
    return wiped;
}
