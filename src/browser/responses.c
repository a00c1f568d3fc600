/* The headers and bodies of responses, and the messages of WebSockets. */
#include "browser/internal.h"

typedef struct {
    const WtResponseObserver *observer;
    void *data;
} Subscriber;

typedef struct {
    WtOnText on_body;
    void *data;
    GDestroyNotify destroy;
} BodyQuestion;

const char *wt_response_get_header(const WtResponse *response, const char *name)
{
    /* Unlike ours, this getter ignores the name's case. */
    return cJSON_GetStringValue(cJSON_GetObjectItem(response->headers, name));
}

static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    const Subscriber *subscriber = data;
    const WtResponseObserver *observer = subscriber->observer;
    const char *id = wt_json_text(params, "requestId");
    if (observer->response && g_str_equal(method, "Network.responseReceived")) {
        WtResponse response = {
            .session = session,
            .request_id = id,
            .url = wt_json_text(params, "response.url"),
            .frame_id = wt_json_string(params, "frameId"),
            .status = wt_json_int(params, "response.status"),
            .is_document = wt_json_is(params, "type", "Document"),
            .is_script = wt_json_is(params, "type", "Script"),
            .headers = wt_json_get(params, "response.headers"),
        };
        observer->response(&response, subscriber->data);
    } else if (observer->transferred && g_str_equal(method, "Network.loadingFinished")) {
        observer->transferred(wt_json_number(params, "encodedDataLength"), subscriber->data);
    } else if (observer->socket_created && g_str_equal(method, "Network.webSocketCreated")) {
        observer->socket_created(id, wt_json_text(params, "url"), subscriber->data);
    } else if (observer->socket_handshake &&
               g_str_equal(method, "Network.webSocketWillSendHandshakeRequest")) {
        observer->socket_handshake(
            id, wt_json_text(params, "request.headers.Sec-WebSocket-Protocol"), subscriber->data);
    } else if (observer->socket_message && g_str_equal(method, "Network.webSocketFrameReceived")) {
        observer->socket_message(id, wt_json_text(params, "response.payloadData"),
                                 subscriber->data);
    }
}

void wt_responses_observe(WtContext *context, const WtResponseObserver *observer, void *data)
{
    static const WtListener listener = { .event = on_event };
    Subscriber subscriber = { observer, data };
    wt_context_subscribe(context, &listener, &subscriber, sizeof subscriber);
}

static const char *get_body_text(const cJSON *reply)
{
    return wt_json_true(reply, "base64Encoded") ? NULL : wt_json_string(reply, "body");
}

static void on_body_reply(WtSession *session G_GNUC_UNUSED, const cJSON *reply, void *data)
{
    const BodyQuestion *question = data;
    question->on_body(get_body_text(reply), question->data);
}

static void free_question(void *data)
{
    BodyQuestion *question = data;
    if (question->destroy)
        question->destroy(question->data);
    g_free(question);
}

void wt_request_ask_body(const WtRequest *request, WtOnText on_body, void *data,
                         GDestroyNotify destroy)
{
    BodyQuestion question = { on_body, data, destroy };
    wt_session_ask(request->session, on_body_reply, g_memdup2(&question, sizeof question),
                   free_question, "Network.getResponseBody", "{requestId:%s}", request->id);
}

char *wt_network_read_body(WtSession *session, const char *request_id, const WtDeadline *deadline)
{
    g_autoptr(cJSON) reply = wt_session_call(session, deadline, NULL, "Network.getResponseBody",
                                             "{requestId:%s}", request_id);
    return g_strdup(get_body_text(reply));
}

char *wt_network_read_body_so_far(WtSession *session, const char *request_id,
                                  const WtDeadline *deadline)
{
    g_autoptr(cJSON) reply = wt_session_call(
        session, deadline, NULL, "Network.streamResourceContent", "{requestId:%s}", request_id);
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(wt_json_text(reply, "bufferedData"), &size);
    return size ? g_utf8_make_valid((const char *)bytes, (gssize)size) : NULL;
}
