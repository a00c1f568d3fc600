#include "net/loop.h"

#include <stdatomic.h>

struct WtLoop {
    struct lws_context *context;
    GThread *thread;
    atomic_bool stopping;
    void (*prepare)(void *data);
    void *data;
};

WtLoop *wt_loop_new(struct lws_context_creation_info *info, GError **error)
{
    static gsize quiet;
    if (g_once_init_enter(&quiet)) {
        lws_set_log_level(0, NULL);
        g_once_init_leave(&quiet, 1);
    }
    info->gid = info->uid = -1;
    /* With IPv6 on, a listener ignores iface and binds to every interface. */
    info->iface = "127.0.0.1";
    info->options |= LWS_SERVER_OPTION_DISABLE_IPV6;
    /* The default sizes its tables by the open-file limit, which can cost 16 MB. */
    info->fd_limit_per_thread = 512;
    info->max_http_header_data = 32768;
    /* Without this, libwebsockets sends even loopback traffic to $http_proxy. */
    info->http_proxy_address = "";

    struct lws_context *context = lws_create_context(info);
    if (!context) {
        wt_fail(error, WT_ERROR_TOOL, "cannot start the network loop");
        return NULL;
    }
    WtLoop *loop = g_new0(WtLoop, 1);
    loop->context = context;
    return loop;
}

struct lws_context *wt_loop_get_context(const WtLoop *loop)
{
    return loop->context;
}

static void *serve(void *data)
{
    WtLoop *loop = data;
    do {
        if (loop->prepare)
            loop->prepare(loop->data);
    } while (!loop->stopping && lws_service(loop->context, 0) >= 0);
    return NULL;
}

void wt_loop_start(WtLoop *loop, void (*prepare)(void *data), void *data)
{
    loop->prepare = prepare;
    loop->data = data;
    loop->thread = g_thread_new("io", serve, loop);
}

void wt_loop_wake(WtLoop *loop)
{
    lws_cancel_service(loop->context);
}

void wt_loop_free(WtLoop *loop)
{
    if (loop->thread) {
        loop->stopping = true;
        wt_loop_wake(loop);
        g_thread_join(loop->thread);
    }
    lws_context_destroy(loop->context);
    g_free(loop);
}
