/* browser/network.h: the requests of a context's tabs, frames and workers, and its say in them. */
#pragma once
#include "browser/page.h"

#define WT_LONG_POLL_MS 5000

/* One hop: a redirect ends a request and starts another. */
typedef struct {
    char *id;
    WtSession *session;
    WtFrame *frame; /* NULL in a worker */
    char *loader_id;
    char *method, *url, *post_data;
    char *type; /* "document", "fetch", "script", … */
    int status; /* 0 until the headers come */
    char *status_text, *mime_type;
    char *failure; /* Chromium's code, or NULL */
    double started_ms;
    double sent_at, answered_at; /* in ms by the browser's clock, which load here does not skew */
    double server_ms;            /* how long the server took to answer */
    double size;
    bool has_unread_body; /* it sends a file or a stream, which post_data lacks */
    bool from_cache, mocked, redirected;
    bool offline;       /* it began or failed while the flow had cut the connection */
    bool canceled;      /* by the page, or by leaving it */
    bool main_document; /* of a tab */
    bool excused;       /* set by the observer: never wait for it */
    bool long_poll;
    void *record; /* the observer's */

    bool endless;     /* private from here: a stream, or a script that a worker took over */
    gint64 unread_at; /* when a body that nobody reads stops counting */
} WtRequest;

typedef enum {
    WT_REQUEST_STARTED,
    WT_REQUEST_ANSWERED,  /* it has a status */
    WT_REQUEST_LONG_POLL, /* it is no longer awaited */
    WT_REQUEST_OVERDUE,   /* the same, for one that had to be answered */
    WT_REQUEST_ENDED,     /* it is about to be freed */
} WtRequestStage;

/* Until the listeners are forgotten. It may send but never wait. A write, or code, is overdue
 * after overdue_ms. */
typedef void (*WtRequestObserver)(WtRequest *request, WtRequestStage stage, void *data);
void wt_network_observe(WtContext *context, int overdue_ms, WtRequestObserver observer, void *data);

/* A response whose headers have come. That of a redirect is not reported. */
typedef struct {
    WtSession *session;
    const char *request_id, *url;
    const char *frame_id; /* NULL in a worker */
    int status;
    bool is_document, is_script;
    const cJSON *headers;
} WtResponse;

/* The value of a header, whatever the case of its name; else NULL. */
const char *wt_response_get_header(const WtResponse *response, const char *name);

/* Each callback is optional, borrows its arguments, and must not wait. */
typedef struct {
    void (*response)(const WtResponse *response, void *data);
    /* A request has ended well, and took this many bytes on the wire. */
    void (*transferred)(double bytes, void *data);
    void (*socket_created)(const char *socket_id, const char *url, void *data);
    /* A WebSocket is about to ask for these subprotocols; "" if it names none. */
    void (*socket_handshake)(const char *socket_id, const char *protocols, void *data);
    void (*socket_message)(const char *socket_id, const char *payload, void *data);
} WtResponseObserver;

/* A context may have many of these. observer must be static, and is called until the context
 * forgets its listeners. */
void wt_responses_observe(WtContext *context, const WtResponseObserver *observer, void *data);

/* Asks for the body of a request that has ended. on_body gets NULL for one that is binary, or that
 * the browser no longer has. destroy, if any, always runs. */
void wt_request_ask_body(const WtRequest *request, WtOnText on_body, void *data,
                         GDestroyNotify destroy);

/* Waits for such a body, and returns it or NULL. The caller frees. */
char *wt_network_read_body(WtSession *session, const char *request_id, const WtDeadline *deadline);

/* What has come of a body that is still arriving, or that the page stopped reading; else NULL. The
 * caller frees. */
char *wt_network_read_body_so_far(WtSession *session, const char *request_id,
                                  const WtDeadline *deadline);

typedef enum {
    WT_AWAIT_WRITES = 1 << 0, /* other than GET */
    WT_AWAIT_CODE = 1 << 1,   /* documents, scripts and styles */
    WT_AWAIT_READS = 1 << 2,  /* the rest, for WT_LONG_POLL_MS each */
    WT_AWAIT_ALL = 7,
} WtAwait;

/* The open WtRequests of those classes that are worth waiting for; borrowed until the next wait.
 * The caller frees the array. */
GPtrArray *wt_network_list_awaited(WtContext *context, WtAwait classes);

/* Whether any request or socket is open that could change a page. */
bool wt_network_is_open(const WtContext *context);

/* A person has acted, so that a request seen before is no longer taken for polling. */
void wt_network_note_action(WtContext *context);

/* Adds headers, an object of strings, to requests for origin. Replaces earlier ones and all mocks.
 */
void wt_intercept_set_headers(WtContext *context, const char *origin, const cJSON *headers);

/* Answers later requests that match glob; with status 0, fails them. body may be NULL. The newest
 * mock that matches counts. */
void wt_intercept_add_mock(WtContext *context, const char *glob, int status,
                           const char *content_type, GBytes *body);

/* Fails the documents whose URL it refuses, redirects too, as a mock would and for as long. */
void wt_intercept_refuse_documents(WtContext *context, bool (*refuses)(const char *url));

/* The same for requests of every type. */
void wt_intercept_refuse_requests(WtContext *context, bool (*refuses)(const char *url));

/* Lets no request out, until it is called with false or the headers are set again. False if that
 * could not be confirmed. */
bool wt_intercept_cut_off(WtContext *context, bool cut_off, const WtDeadline *deadline);
