/* net/http.h: HTTP requests outside the browser. Any thread. */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

typedef struct {
    const char *method; /* NULL is GET */
    const char *url;
    const char *const *headers; /* "Name: value", ending with NULL; may be NULL */
    const char *json;           /* a body, or NULL */
    bool any_certificate;       /* for a probe that sends nothing private */
    bool *broke; /* if given, is set to whether a connection was made and then broke */
} WtHttpRequest;

typedef struct {
    int status;
    GString *body;
    int retry_after_s; /* from Retry-After, else 0 */
} WtHttpReply;

/* Any status is a reply; redirects are not followed. No reply is WT_ERROR_NAVIGATION,
 * WT_ERROR_TIMEOUT or WT_ERROR_INTERRUPTED, with a message that leaves out the URL. */
WtHttpReply *wt_http_send(const WtHttpRequest *request, const WtDeadline *deadline, GError **error);

void wt_http_reply_free(WtHttpReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtHttpReply, wt_http_reply_free)
