/* cdp/transport.h: whole messages over a pipe or a WebSocket, served by a thread of its own. */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

typedef struct WtTransport WtTransport;

/* Runs on the transport's thread and must not block. NULL, once, is the end of the connection. */
typedef void (*WtOnMessage)(const char *text, void *data);

/* Takes over both descriptors. */
WtTransport *wt_transport_new_pipe(int read_fd, int write_fd, WtOnMessage on_message, void *data,
                                   GError **error);
WtTransport *wt_transport_new_socket(const char *url, WtOnMessage on_message, void *data,
                                     const WtDeadline *deadline, GError **error);
void wt_transport_free(WtTransport *transport);

/* Any thread. Never blocks. */
void wt_transport_send(WtTransport *transport, const char *text);

/* Waits until nothing is left to write. */
void wt_transport_flush(WtTransport *transport, const WtDeadline *deadline);
