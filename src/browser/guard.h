/* browser/guard.h: keeps what a context's tabs, frames and workers send from leaving the browser.
 * It lasts as long as the context, which must therefore serve one run only. */
#pragma once
#include "browser/page.h"

typedef enum {
    WT_OUTGOING_DOCUMENT,
    WT_OUTGOING_CODE,   /* a script, a style sheet or a font */
    WT_OUTGOING_CALL,   /* fetch, XMLHttpRequest, an event stream or a WebSocket's handshake */
    WT_OUTGOING_BEACON, /* the page never learns what became of it */
    WT_OUTGOING_SOCKET, /* a message on a WebSocket or a data channel */
    WT_OUTGOING_OTHER,
} WtOutgoingType;

typedef struct {
    WtOutgoingType type;
    const char *method, *url;
    const char *body; /* NULL if there is none, or if it is a file or too large to be shown */
    bool opens_tab;   /* it is the document of a tab, and not of a frame */
} WtOutgoing;

/* The callbacks borrow their argument, and must not wait. */
typedef struct {
    /* Whether a request may leave. Until the guard is armed, it is asked only about documents. */
    bool (*allows)(const WtOutgoing *request, void *data);
    /* Told of each request that was not allowed, and of what the page itself kept back. */
    void (*stopped)(const WtOutgoing *outgoing, void *data);
    void *data;
    bool spares_loopback; /* sockets and beacons may still reach this machine */
} WtGuard;

/* Before the first load. guard is copied. */
void wt_guard_install(WtContext *context, const WtGuard *guard);

/* From now on every request is asked about. No callback can hold a socket's message or a request
 * that outlives its page, so the page drops them all, except heartbeats and GraphQL's reads. False
 * if that could not be confirmed. */
bool wt_guard_arm(WtContext *context, const WtDeadline *deadline);

/* Empties every tab while the guard still stands. A browser lets held requests go when it closes a
 * tab, and a page may save its state as it is left. */
void wt_guard_leave_pages(WtContext *context, const WtDeadline *deadline);
