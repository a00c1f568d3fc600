/* Requests that are held, to get headers or an answer of ours. */
#include "base/glob.h"
#include "base/url.h"
#include "browser/internal.h"

typedef struct {
    char *glob;
    int status;
    char *content_type;
    char *body; /* base64 */
} Mock;

struct WtRoutes {
    char *origin;
    cJSON *headers;
    GPtrArray *mocks;
    bool (*refuses)(const char *url);
};

static void mock_free(void *data)
{
    Mock *mock = data;
    g_free(mock->glob);
    g_free(mock->content_type);
    g_free(mock->body);
    g_free(mock);
}

struct WtRoutes *wt_routes_new(void)
{
    struct WtRoutes *routes = g_new0(struct WtRoutes, 1);
    routes->mocks = g_ptr_array_new_with_free_func(mock_free);
    return routes;
}

void wt_routes_free(struct WtRoutes *routes)
{
    g_free(routes->origin);
    cJSON_Delete(routes->headers);
    g_ptr_array_unref(routes->mocks);
    g_free(routes);
}

void wt_routes_apply(WtSession *session, bool fresh)
{
    const struct WtRoutes *routes = session->context->routes;
    bool all = routes->mocks->len || (session->page && session->page->state->stub_url);
    g_autofree char *pattern =
        all ? g_strdup("*") : (routes->headers ? g_strconcat(routes->origin, "/*", NULL) : NULL);
    g_autoptr(cJSON) patterns = cJSON_CreateArray();
    if (pattern)
        wt_json_push(patterns, "{urlPattern:%s}", pattern);
    if (routes->refuses)
        wt_json_push(patterns, "{resourceType:'Document'}");
    if (patterns->child)
        wt_session_send(session, "Fetch.enable", "{patterns:%j}", patterns);
    else if (!fresh)
        wt_session_send(session, "Fetch.disable", NULL);
    if (routes->mocks->len)
        wt_session_send(session, "Network.setCacheDisabled", "{cacheDisabled:true}");
}

static void apply_everywhere(WtContext *context)
{
    WT_EACH(WtSession, session, context->sessions)
        if (!session->gone)
            wt_routes_apply(session, false);
}

void wt_routes_set_headers(WtContext *context, const char *origin, const cJSON *headers)
{
    bool had_any =
        context->routes->headers || context->routes->mocks->len || context->routes->refuses;
    wt_routes_free(context->routes);
    context->routes = wt_routes_new();
    if (origin && wt_json_first(headers)) {
        context->routes->origin = g_strdup(origin);
        context->routes->headers = cJSON_Duplicate(headers, true);
    }
    if (had_any || context->routes->headers)
        apply_everywhere(context);
}

const cJSON *wt_routes_get_headers(const WtContext *context, const char *url)
{
    const struct WtRoutes *routes = context->routes;
    return routes->headers && wt_url_same_origin(url, routes->origin) ? routes->headers : NULL;
}

void wt_routes_add_mock(WtContext *context, const char *glob, int status, const char *content_type,
                        GBytes *body)
{
    gsize size = 0;
    const guchar *bytes = body ? g_bytes_get_data(body, &size) : NULL;
    Mock mock = { g_strdup(glob), status, g_strdup(content_type), g_base64_encode(bytes, size) };
    g_ptr_array_insert(context->routes->mocks, 0, g_memdup2(&mock, sizeof mock));
    apply_everywhere(context);
}

void wt_routes_refuse_documents(WtContext *context, bool (*refuses)(const char *url))
{
    context->routes->refuses = refuses;
    apply_everywhere(context);
}

/* A glob may name the whole URL or its path, with or without the query. */
static bool matches(const char *glob, const char *url)
{
    const char *path = wt_url_shorten(url, url);
    const char *const forms[] = { url, path, path + (*path == '/') };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *bare = g_strndup(forms[i], strcspn(forms[i], "?"));
        if (wt_glob_match(glob, forms[i]) || wt_glob_match(glob, bare))
            return true;
    }
    return false;
}

static const Mock *find_mock(const WtContext *context, const char *url)
{
    WT_EACH(const Mock, mock, context->routes->mocks)
        if (matches(mock->glob, url))
            return mock;
    return NULL;
}

bool wt_routes_mocks(const WtContext *context, const char *url)
{
    return find_mock(context, url) != NULL;
}

static void answer(WtSession *session, const cJSON *params, const Mock *mock)
{
    const char *id = wt_json_text(params, "requestId");
    const char *origin = wt_json_string(params, "request.headers.Origin");
    const char *asked_method =
        wt_json_string(params, "request.headers.Access-Control-Request-Method");
    wt_network_mark_mocked(session->context, wt_json_text(params, "networkId"));
    if (!mock->status && !asked_method) {
        wt_session_send(session, "Fetch.failRequest", "{requestId:%s,errorReason:'Failed'}", id);
        return;
    }
    wt_session_send(session, "Fetch.fulfillRequest",
                    "{requestId:%s,responseCode:%d,body:%s,responseHeaders:["
                    "{name:'Content-Type',value:%s},{name:'Access-Control-Allow-Origin',value:%s},"
                    "{name:'Access-Control-Allow-Credentials',value:'true'},"
                    "{name:'Access-Control-Allow-Methods',value:%s},"
                    "{name:'Access-Control-Allow-Headers',value:%s}]}",
                    id, asked_method ? 204 : mock->status, asked_method ? "" : mock->body,
                    mock->content_type, origin ? origin : "*", asked_method ? asked_method : "GET",
                    wt_json_text(params, "request.headers.Access-Control-Request-Headers"));
}

static cJSON *merge_headers(const cJSON *own, const cJSON *added)
{
    cJSON *merged = cJSON_CreateArray();
    WT_JSON_EACH(header, own)
        if (!cJSON_GetObjectItem(added, header->string))
            wt_json_push(merged, "{name:%s,value:%j}", header->string, header);
    WT_JSON_EACH(header, added)
        wt_json_push(merged, "{name:%s,value:%j}", header->string, header);
    return merged;
}

void wt_routes_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (!g_str_equal(method, "Fetch.requestPaused"))
        return;
    const char *url = wt_json_text(params, "request.url");
    if (session->page && !g_strcmp0(url, session->page->state->stub_url)) {
        answer(session, params,
               &(Mock){ .status = 200, .content_type = "text/html", .body = "IA==" });
        return;
    }
    const struct WtRoutes *routes = session->context->routes;
    if (routes->refuses && wt_json_is(params, "resourceType", "Document") && routes->refuses(url)) {
        answer(session, params, &(Mock){ 0 });
        return;
    }
    const Mock *mock = find_mock(session->context, url);
    if (mock) {
        answer(session, params, mock);
        return;
    }
    /* The browser does not carry these along a redirect. */
    const cJSON *added = wt_routes_get_headers(session->context, url);
    wt_session_send(session, "Fetch.continueRequest", "{requestId:%s,headers?:%J}",
                    wt_json_text(params, "requestId"),
                    added ? merge_headers(wt_json_get(params, "request.headers"), added) : NULL);
}
