#include "browser/internal.h"

/* A page that asks for one address this often, unprompted, is polling it. */
#define POLL_COUNT 4
#define POLL_SPAN_US ((gint64)1500 * 1000)
#define UNREAD_BODY_US ((gint64)250 * 1000)

typedef struct {
    int count;
    gint64 first;
    bool polled;
} Repeats;

struct WtNetwork {
    GHashTable *requests; /* a frame's document can start in one session and end in another */
    GHashTable *mocked;
    GHashTable *early_statuses;
    GHashTable *repeats; /* by method and path */
    GHashTable *sockets;
    int overdue_ms;
    WtRequestObserver observer;
    void *data;
};

static void request_free(void *data)
{
    WtRequest *request = data;
    g_free(request->id);
    g_free(request->loader_id);
    g_free(request->method);
    g_free(request->url);
    g_free(request->post_data);
    g_free(request->type);
    g_free(request->status_text);
    g_free(request->mime_type);
    g_free(request->failure);
    g_free(request);
}

struct WtNetwork *wt_network_new(void)
{
    struct WtNetwork *network = g_new0(struct WtNetwork, 1);
    network->requests = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, request_free);
    network->mocked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    network->early_statuses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    network->repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    network->sockets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return network;
}

void wt_network_free(struct WtNetwork *network)
{
    g_hash_table_unref(network->requests);
    g_hash_table_unref(network->mocked);
    g_hash_table_unref(network->early_statuses);
    g_hash_table_unref(network->repeats);
    g_hash_table_unref(network->sockets);
    g_free(network);
}

void wt_network_forget(WtContext *context)
{
    wt_network_free(context->network);
    context->network = wt_network_new();
}

void wt_network_observe(WtContext *context, int overdue_ms, WtRequestObserver observer, void *data)
{
    context->network->overdue_ms = overdue_ms;
    context->network->observer = observer;
    context->network->data = data;
}

void wt_network_mark_mocked(WtContext *context, const char *request_id)
{
    g_hash_table_add(context->network->mocked, g_strdup(request_id));
}

static void tell(WtRequest *request, WtRequestStage stage)
{
    struct WtNetwork *network = request->session->context->network;
    request->mocked |= g_hash_table_contains(network->mocked, request->id);
    if (network->observer)
        network->observer(request, stage, network->data);
}

static Repeats *find_repeats(const WtRequest *request)
{
    GHashTable *by_request = request->session->context->network->repeats;
    char *key =
        g_strdup_printf("%s %.*s", request->method, (int)strcspn(request->url, "?"), request->url);
    Repeats *repeats = g_hash_table_lookup(by_request, key);
    if (repeats)
        g_free(key);
    else
        g_hash_table_insert(by_request, key, repeats = g_new0(Repeats, 1));
    return repeats;
}

void wt_network_note_action(WtContext *context)
{
    g_hash_table_remove_all(context->network->repeats);
}

static bool is_type(const WtRequest *request, const char *type)
{
    return g_str_equal(request->type, type);
}

static WtAwait class_of(const WtRequest *request)
{
    if (request->excused || request->endless || request->long_poll ||
        is_type(request, "eventsource") || is_type(request, "media") ||
        is_type(request, "prefetch"))
        return 0;
    if (is_type(request, "document") || is_type(request, "script") ||
        is_type(request, "stylesheet"))
        return WT_AWAIT_CODE;
    bool scripted = is_type(request, "fetch") || is_type(request, "xhr");
    return scripted && !g_str_equal(request->method, "GET") ? WT_AWAIT_WRITES : WT_AWAIT_READS;
}

static void finish(WtRequest *request)
{
    WtContext *context = request->session->context;
    context->activity += class_of(request) != 0;
    tell(request, WT_REQUEST_ENDED);
    g_hash_table_remove(context->network->mocked, request->id);
    g_hash_table_remove(context->network->early_statuses, request->id);
    g_hash_table_remove(context->network->requests, request->id);
}

static const char *find_header(const cJSON *response, const char *name)
{
    const char *value =
        wt_response_get_header(&(WtResponse){ .headers = wt_json_get(response, "headers") }, name);
    return value ? value : "";
}

static void answer(WtRequest *request, const cJSON *response)
{
    request->status = wt_json_int(response, "status");
    wt_text_set(&request->status_text, wt_json_text(response, "statusText"));
    wt_text_set(&request->mime_type, wt_json_text(response, "mimeType"));
    request->from_cache |=
        wt_json_true(response, "fromDiskCache") || wt_json_true(response, "fromPrefetchCache");
    request->endless |= g_regex_match_simple(
        "event-stream|ndjson|jsonl|stream\\+json|mixed-replace", request->mime_type, 0, 0);
    /* Such a fetch never finishes unless its body is read. inpage/main-hook.js reads those that are
     * sure to end. */
    bool drained = request->frame &&
                   (strstr(request->mime_type, "json") || *find_header(response, "content-length"));
    if (is_type(request, "fetch") && strstr(find_header(response, "cache-control"), "no-store") &&
        !drained)
        request->unread_at = g_get_monotonic_time() + UNREAD_BODY_US;
    tell(request, WT_REQUEST_ANSWERED);
}

static void start(WtSession *session, const cJSON *params)
{
    WtContext *context = session->context;
    const char *id = wt_json_text(params, "requestId");
    WtRequest *request = g_hash_table_lookup(context->network->requests, id);
    if (request && !wt_json_get(params, "redirectResponse"))
        return;
    if (request) {
        request->redirected = true;
        answer(request, wt_json_get(params, "redirectResponse"));
        finish(request);
    }
    const char *url = wt_json_text(params, "request.url");
    if ((session->page && session->page->muted) ||
        !(g_str_has_prefix(url, "http") || g_str_has_prefix(url, "file:")))
        return;
    request = g_new0(WtRequest, 1);
    request->id = g_strdup(id);
    request->session = session;
    request->frame = session->has_frames
                         ? wt_context_find_frame(context, wt_json_string(params, "frameId"))
                         : NULL;
    request->loader_id = g_strdup(wt_json_text(params, "loaderId"));
    request->method = g_strdup(wt_json_text(params, "request.method"));
    request->url = g_strdup(url);
    request->post_data = g_strdup(wt_json_string(params, "request.postData"));
    request->type = g_ascii_strdown(wt_json_text(params, "type"), -1);
    request->started_ms = wt_now_ms();
    request->sent_at = wt_json_number(params, "timestamp") * 1000;
    request->has_unread_body = wt_json_true(params, "request.hasPostData") && !request->post_data;
    /* A service worker may pass it on under another id. */
    request->mocked = wt_intercept_mocks(context, url);
    request->offline = wt_session_is_offline(session);
    request->main_document =
        is_type(request, "document") && request->frame && !request->frame->parent;
    if (is_type(request, "document") && request->frame) {
        request->frame->navigating = true;
        request->frame->state->requested_at = 0;
    }
    if (is_type(request, "fetch") || is_type(request, "xhr")) {
        Repeats *repeats = find_repeats(request);
        gint64 now = g_get_monotonic_time();
        repeats->first = repeats->count++ ? repeats->first : now;
        request->endless = repeats->polled ||
                           (repeats->count > POLL_COUNT && now - repeats->first > POLL_SPAN_US &&
                            class_of(request) == WT_AWAIT_READS);
    }
    g_hash_table_insert(context->network->requests, request->id, request);
    tell(request, WT_REQUEST_STARTED);
    context->activity += class_of(request) != 0;
}

static void fail(WtRequest *request, const cJSON *params)
{
    struct WtNetwork *network = request->session->context->network;
    /* A reply that CORS or the like withholds from the page still has its status. */
    int status = GPOINTER_TO_INT(g_hash_table_lookup(network->early_statuses, request->id));
    if (status && !request->status) {
        request->status = status;
        tell(request, WT_REQUEST_ANSWERED);
    }
    request->answered_at = wt_json_number(params, "timestamp") * 1000;
    const char *cors = wt_json_string(params, "corsErrorStatus.corsError");
    const char *blocked = wt_json_string(params, "blockedReason");
    request->failure = cors      ? g_strconcat("blocked by CORS: ", cors, NULL)
                       : blocked ? g_strconcat("blocked: ", blocked, NULL)
                                 : g_strdup(wt_json_text(params, "errorText"));
    /* The news of it may come only after the connection is back. */
    request->offline |= wt_session_is_offline(request->session) ||
                        (request->session->context->was_offline &&
                         g_str_has_suffix(request->failure, "ERR_INTERNET_DISCONNECTED"));
    request->canceled = wt_json_true(params, "canceled") && !blocked;
    WtFrame *stays = request->canceled && is_type(request, "document") ? request->frame : NULL;
    finish(request);
    if (stays && !stays->state->requested_at && !wt_network_loads_document(stays))
        wt_frame_end_navigation(stays);
}

static void track_socket(WtSession *session, const char *event, const cJSON *params)
{
    GHashTable *sockets = session->context->network->sockets;
    const char *id = wt_json_text(params, "requestId");
    const char *protocol = wt_json_text(params, "request.headers.Sec-WebSocket-Protocol");
    /* A dev server's socket speaks only when a file is saved. */
    if (g_str_equal(event, "webSocketClosed") || g_str_equal(protocol, "vite-hmr"))
        g_hash_table_remove(sockets, id);
    else if (g_str_has_suffix(event, "Created") &&
             !g_regex_match_simple("/_next/(webpack-)?hmr", wt_json_text(params, "url"), 0, 0))
        g_hash_table_add(sockets, g_strdup(id));
}

void wt_network_handle(WtSession *session, const char *method, const cJSON *params)
{
    struct WtNetwork *network = session->context->network;
    const char *event = wt_text_after(method, "Network.");
    if (!event)
        return;
    const char *id = wt_json_text(params, "requestId");
    WtRequest *request = g_hash_table_lookup(network->requests, id);
    if (g_str_equal(event, "requestWillBeSent")) {
        start(session, params);
    } else if (g_str_equal(event, "responseReceivedExtraInfo")) {
        if (wt_json_int(params, "statusCode") >= 400)
            g_hash_table_insert(network->early_statuses, g_strdup(id),
                                GINT_TO_POINTER(wt_json_int(params, "statusCode")));
    } else if (g_str_has_prefix(event, "webSocket")) {
        track_socket(session, event, params);
    } else if (!request) {
        return;
    } else if (g_str_equal(event, "responseReceived")) {
        request->session = session;
        request->answered_at = wt_json_number(params, "timestamp") * 1000;
        request->server_ms = wt_json_number(params, "response.timing.receiveHeadersEnd") -
                             wt_json_number(params, "response.timing.sendEnd");
        answer(request, wt_json_get(params, "response"));
    } else if (g_str_equal(event, "dataReceived")) {
        request->unread_at = 0;
        request->size += wt_json_number(params, "dataLength");
    } else if (g_str_equal(event, "requestServedFromCache")) {
        request->from_cache = true;
    } else if (g_str_equal(event, "loadingFinished")) {
        finish(request);
    } else if (g_str_equal(event, "loadingFailed")) {
        fail(request, params);
    }
}

static void drop(WtRequest *request)
{
    request->canceled = true;
    request->failure = request->status ? NULL : g_strdup("net::ERR_ABORTED");
    finish(request);
}

void wt_network_drop_frame(WtFrame *frame)
{
    g_autoptr(GList) requests = g_hash_table_get_values(frame->page->context->network->requests);
    for (GList *link = requests; link; link = link->next) {
        WtRequest *request = link->data;
        if (request->frame == frame &&
            (frame->detached || !g_str_equal(request->loader_id, frame->loader_id)))
            drop(request);
    }
}

void wt_network_drop_session(WtSession *session)
{
    g_autoptr(GList) requests = g_hash_table_get_values(session->context->network->requests);
    for (GList *link = requests; link; link = link->next) {
        WtRequest *request = link->data;
        /* A frame that moves back into its parent's process takes its document's request along. */
        bool moves = is_type(request, "document") && !request->main_document && !session->crashed;
        if ((request->session == session && !moves) ||
            (!session->has_frames && g_str_equal(request->id, session->target_id)))
            drop(request);
    }
}

bool wt_network_loads_document(const WtFrame *frame)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, frame->page->context->network->requests);
    for (WtRequest *request; g_hash_table_iter_next(&iterator, NULL, (void **)&request);)
        if (request->frame == frame && is_type(request, "document") &&
            g_strcmp0(request->loader_id, frame->loader_id))
            return true;
    return false;
}

/* A worker's own script has the worker's id, and its end is not always reported. */
static bool feeds_a_worker(const WtContext *context, const WtRequest *request)
{
    WT_EACH(const WtSession, session, context->sessions)
        if (!session->has_frames && g_str_equal(session->target_id, request->id))
            return request->status || !g_str_equal(session->type, "worker");
    return false;
}

GPtrArray *wt_network_list_awaited(WtContext *context, WtAwait classes)
{
    GPtrArray *awaited = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, context->network->requests);
    for (WtRequest *request; g_hash_table_iter_next(&iterator, NULL, (void **)&request);) {
        WtAwait class = class_of(request);
        if (!(class & classes) ||
            (request->unread_at && g_get_monotonic_time() > request->unread_at) ||
            feeds_a_worker(context, request))
            continue;
        /* A write that has been answered, but goes on sending, is a stream too. */
        bool bounded = class == WT_AWAIT_READS || (class == WT_AWAIT_WRITES && request->status);
        double age = wt_now_ms() - request->started_ms;
        if (bounded && age > WT_LONG_POLL_MS) {
            request->long_poll = true;
            find_repeats(request)->polled = class == WT_AWAIT_READS;
            tell(request, WT_REQUEST_LONG_POLL);
        } else if (!bounded && age > context->network->overdue_ms) {
            request->excused = true;
            tell(request, WT_REQUEST_OVERDUE);
        } else {
            g_ptr_array_add(awaited, request);
        }
    }
    return awaited;
}

bool wt_network_is_open(const WtContext *context)
{
    return g_hash_table_size(context->network->requests) ||
           g_hash_table_size(context->network->sockets);
}
