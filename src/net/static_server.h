/* net/static_server.h: a built site on a free loopback port, served by a thread of its own. */
#pragma once
#include "base/error.h"

typedef struct WtStaticServer WtStaticServer;

/* With spa, a navigation to a path that has no file gets the top index.html. A folder that is
 * missing, or that lacks index.html with spa, is WT_ERROR_USAGE. */
WtStaticServer *wt_static_server_new(const char *folder, bool spa, GError **error);

/* "http://127.0.0.1:PORT", for as long as the server lasts. */
const char *wt_static_server_get_url(const WtStaticServer *server);

/* Stops at once. */
void wt_static_server_free(WtStaticServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtStaticServer, wt_static_server_free)
