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

struct WtIntercept {
    char *origin;
    cJSON *headers;
    GPtrArray *mocks;
    bool (*refuses)(const char *url);
    bool refuses_any_type; /* and not only documents */
    bool cut_off;
};

static void mock_free(void *data)
{
    Mock *mock = data;
    g_free(mock->glob);
    g_free(mock->content_type);
    g_free(mock->body);
    g_free(mock);
}

struct WtIntercept *wt_intercept_new(void)
{
    struct WtIntercept *intercept = g_new0(struct WtIntercept, 1);
    intercept->mocks = g_ptr_array_new_with_free_func(mock_free);
    return intercept;
}

void wt_intercept_free(struct WtIntercept *intercept)
{
    g_free(intercept->origin);
    cJSON_Delete(intercept->headers);
    g_ptr_array_unref(intercept->mocks);
    g_free(intercept);
}

void wt_intercept_apply(WtSession *session, bool fresh)
{
    const struct WtIntercept *intercept = session->context->intercept;
    bool all = intercept->cut_off || intercept->mocks->len || intercept->refuses_any_type ||
               wt_guard_is_armed(session->context) ||
               (session->page && session->page->state->stub_url);
    g_autofree char *pattern =
        all ? g_strdup("*")
            : (intercept->headers ? g_strconcat(intercept->origin, "/*", NULL) : NULL);
    g_autoptr(cJSON) patterns = cJSON_CreateArray();
    if (pattern)
        wt_json_push(patterns, "{urlPattern:%s}", pattern);
    if (intercept->refuses || session->context->guarding)
        wt_json_push(patterns, "{resourceType:'Document'}");
    if (patterns->child)
        wt_session_send(session, "Fetch.enable", "{patterns:%j}", patterns);
    else if (!fresh)
        wt_session_send(session, "Fetch.disable", NULL);
    if (intercept->mocks->len)
        wt_session_send(session, "Network.setCacheDisabled", "{cacheDisabled:true}");
}

static void apply_everywhere(WtContext *context)
{
    WT_EACH(WtSession, session, context->sessions)
        if (!session->gone)
            wt_intercept_apply(session, false);
}

void wt_intercept_set_headers(WtContext *context, const char *origin, const cJSON *headers)
{
    bool had_any = context->intercept->cut_off || context->intercept->headers ||
                   context->intercept->mocks->len || context->intercept->refuses;
    wt_intercept_free(context->intercept);
    context->intercept = wt_intercept_new();
    if (origin && wt_json_first(headers)) {
        context->intercept->origin = g_strdup(origin);
        context->intercept->headers = cJSON_Duplicate(headers, true);
    }
    if (had_any || context->intercept->headers)
        apply_everywhere(context);
}

const cJSON *wt_intercept_get_headers(const WtContext *context, const char *url)
{
    const struct WtIntercept *intercept = context->intercept;
    return intercept->headers && wt_url_same_origin(url, intercept->origin) ? intercept->headers
                                                                            : NULL;
}

void wt_intercept_add_mock(WtContext *context, const char *glob, int status,
                           const char *content_type, GBytes *body)
{
    gsize size = 0;
    const guchar *bytes = body ? g_bytes_get_data(body, &size) : NULL;
    Mock mock = { g_strdup(glob), status, g_strdup(content_type), g_base64_encode(bytes, size) };
    g_ptr_array_insert(context->intercept->mocks, 0, g_memdup2(&mock, sizeof mock));
    apply_everywhere(context);
}

void wt_intercept_refuse_documents(WtContext *context, bool (*refuses)(const char *url))
{
    context->intercept->refuses = refuses;
    apply_everywhere(context);
}

void wt_intercept_refuse_requests(WtContext *context, bool (*refuses)(const char *url))
{
    context->intercept->refuses_any_type = true;
    wt_intercept_refuse_documents(context, refuses);
}

bool wt_intercept_cut_off(WtContext *context, bool cut_off, const WtDeadline *deadline)
{
    context->intercept->cut_off = cut_off;
    apply_everywhere(context);
    /* Calls are carried out in order, so an answer means that the requests are being held. */
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    g_ptr_array_extend(sessions, context->sessions, NULL, NULL);
    WT_EACH(WtSession, session, sessions)
        if (!session->gone && session->has_frames &&
            !wt_context_confirm(context, wt_session_start(session, "Runtime.getIsolateId", NULL),
                                deadline, NULL))
            return false;
    return true;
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
    WT_EACH(const Mock, mock, context->intercept->mocks)
        if (matches(mock->glob, url))
            return mock;
    return NULL;
}

bool wt_intercept_mocks(const WtContext *context, const char *url)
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

void wt_intercept_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (!g_str_equal(method, "Fetch.requestPaused"))
        return;
    const char *url = wt_json_text(params, "request.url");
    if (session->page && !g_strcmp0(url, session->page->state->stub_url)) {
        answer(session, params,
               &(Mock){ .status = 200, .content_type = "text/html", .body = "IA==" });
        return;
    }
    const struct WtIntercept *intercept = session->context->intercept;
    if (intercept->cut_off) {
        /* An aborted navigation leaves the page where it is. */
        wt_session_send(session, "Fetch.failRequest", "{requestId:%s,errorReason:'Aborted'}",
                        wt_json_text(params, "requestId"));
        return;
    }
    if (intercept->refuses &&
        (intercept->refuses_any_type || wt_json_is(params, "resourceType", "Document")) &&
        intercept->refuses(url)) {
        answer(session, params, &(Mock){ 0 });
        return;
    }
    const Mock *mock = find_mock(session->context, url);
    if (mock) {
        answer(session, params, mock);
        return;
    }
    if (wt_guard_stops(session, params))
        return;
    /* The browser does not carry these along a redirect. */
    const cJSON *added = wt_intercept_get_headers(session->context, url);
    wt_session_send(session, "Fetch.continueRequest", "{requestId:%s,headers?:%J}",
                    wt_json_text(params, "requestId"),
                    added ? merge_headers(wt_json_get(params, "request.headers"), added) : NULL);
}
