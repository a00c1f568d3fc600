/* net/loop.h: a libwebsockets context that runs on a thread of its own. */
#pragma once
#include "base/error.h"

#include <libwebsockets.h>

typedef struct WtLoop WtLoop;

/* The caller sets the port, protocols and user of info; the rest is filled in here. A listener
 * binds to 127.0.0.1 alone. Nothing runs until wt_loop_start. */
WtLoop *wt_loop_new(struct lws_context_creation_info *info, GError **error);

/* Once started, only the loop's thread may use the context. */
struct lws_context *wt_loop_get_context(const WtLoop *loop);

/* prepare, if not NULL, runs on the loop's thread before each wait. */
void wt_loop_start(WtLoop *loop, void (*prepare)(void *data), void *data);

/* Ends the current wait. Any thread. */
void wt_loop_wake(WtLoop *loop);

/* Joins the thread, then closes every connection from the calling one. */
void wt_loop_free(WtLoop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtLoop, wt_loop_free)
