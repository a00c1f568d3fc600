/* browser/endpoint.h: the WebSocket address of a browser that runs elsewhere. */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

/* url is ws, wss, or the http address of a debugging port. The caller frees. */
char *wt_endpoint_resolve(const char *url, const WtDeadline *deadline, GError **error);

/* Asks a WebDriver service for a browser. *session_url is set once there is a session, even if
 * this then fails, and is for wt_endpoint_release. The caller frees both. */
char *wt_endpoint_acquire(const char *grid_url, bool headed, bool no_sandbox, char **session_url,
                          GError **error);
void wt_endpoint_release(const char *session_url);
