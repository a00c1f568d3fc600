#include "cdp/transport.h"

#include "net/loop.h"

#include <errno.h>
#include <glib-unix.h>
#include <unistd.h>

#define CHUNK 65536

struct WtTransport {
    WtLoop *loop;
    WtOnMessage on_message;
    void *data;
    GString *incoming;
    struct lws *writer;
    char *authorization; /* of a socket whose address has a user, or NULL */
    int write_fd;        /* -1 for a socket */

    GMutex lock;
    GCond changed;
    GQueue outgoing; /* GString: for a socket, with LWS_PRE bytes before the text */
    size_t written;  /* of the first */
    bool open, closed;
    char *failure;
};

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

static void end(WtTransport *transport, const char *failure)
{
    g_mutex_lock(&transport->lock);
    bool first = !transport->closed;
    transport->closed = true;
    transport->writer = NULL;
    if (first)
        transport->failure = g_strdup(failure);
    g_cond_broadcast(&transport->changed);
    g_mutex_unlock(&transport->lock);
    if (first)
        transport->on_message(NULL, transport->data);
}

static void deliver(WtTransport *transport)
{
    transport->on_message(transport->incoming->str, transport->data);
    if (transport->incoming->allocated_len > (gsize)16 * CHUNK) {
        free_string(transport->incoming);
        transport->incoming = g_string_new(NULL);
    }
    g_string_truncate(transport->incoming, 0);
}

static bool read_pipe(WtTransport *transport, int fd)
{
    char bytes[CHUNK];
    ssize_t size = read(fd, bytes, sizeof bytes);
    for (const char *at = bytes; at < bytes + size;) {
        const char *stop = memchr(at, '\0', bytes + size - at);
        g_string_append_len(transport->incoming, at, (stop ? stop : bytes + size) - at);
        if (!stop)
            break;
        deliver(transport);
        at = stop + 1;
    }
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

/* With the lock held. */
static void write_pipe(WtTransport *transport)
{
    for (GString *next; !transport->closed && (next = g_queue_peek_head(&transport->outgoing));) {
        size_t left = next->len + 1 - transport->written;
        ssize_t size = write(transport->write_fd, next->str + transport->written, left);
        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        /* After an error the message is dropped; the reading side sees the end. */
        transport->written += size < 0 ? left : (size_t)size;
        if (transport->written > next->len) {
            free_string(g_queue_pop_head(&transport->outgoing));
            transport->written = 0;
        }
    }
    g_cond_broadcast(&transport->changed);
}

static bool write_socket(WtTransport *transport, struct lws *socket)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transport->lock);
    g_autoptr(GString) next = g_queue_pop_head(&transport->outgoing);
    g_cond_broadcast(&transport->changed);
    return !next || lws_write(socket, (unsigned char *)next->str + LWS_PRE, next->len - LWS_PRE,
                              LWS_WRITE_TEXT) >= 0;
}

static bool add_authorization(const WtTransport *transport, struct lws *socket, unsigned char **at,
                              size_t room)
{
    const char *value = transport->authorization;
    return !value || lws_add_http_header_by_name(socket, (const unsigned char *)"Authorization:",
                                                 (const unsigned char *)value, (int)strlen(value),
                                                 at, *at + room) == 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user G_GNUC_UNUSED,
                    void *in, size_t size)
{
    WtTransport *transport = lws_context_user(lws_get_context(wsi));
    switch (reason) {
    case LWS_CALLBACK_RAW_RX_FILE:
        return read_pipe(transport, lws_get_socket_fd(wsi)) ? 0 : -1;
    case LWS_CALLBACK_RAW_WRITEABLE_FILE: {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transport->lock);
        write_pipe(transport);
        return 0;
    }
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_authorization(transport, wsi, in, size) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_ESTABLISHED: {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transport->lock);
        transport->writer = wsi;
        transport->open = true;
        g_cond_broadcast(&transport->changed);
        return 0;
    }
    case LWS_CALLBACK_CLIENT_RECEIVE:
        g_string_append_len(transport->incoming, in, (gssize)size);
        if (lws_is_final_fragment(wsi))
            deliver(transport);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_socket(transport, wsi) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        end(transport, in);
        return 0;
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_RAW_CLOSE_FILE:
        end(transport, NULL);
        return 0;
    default:
        return 0;
    }
}

static const struct lws_protocols protocols[] = {
    { .name = "cdp", .callback = on_event, .rx_buffer_size = CHUNK },
    { 0 },
};

/* A request made inside the writable callback is lost, so it is made before each wait. */
static void ask_to_write(void *data)
{
    WtTransport *transport = data;
    g_mutex_lock(&transport->lock);
    struct lws *writer = transport->outgoing.length ? transport->writer : NULL;
    g_mutex_unlock(&transport->lock);
    if (writer)
        lws_callback_on_writable(writer);
}

static WtTransport *transport_new(bool tls, WtOnMessage on_message, void *data, GError **error)
{
    WtTransport *transport = g_new0(WtTransport, 1);
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .user = transport,
        .options = tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
    };
    transport->loop = wt_loop_new(&info, error);
    if (!transport->loop) {
        g_free(transport);
        return NULL;
    }
    transport->on_message = on_message;
    transport->data = data;
    transport->incoming = g_string_new(NULL);
    transport->write_fd = -1;
    g_mutex_init(&transport->lock);
    g_cond_init(&transport->changed);
    return transport;
}

static struct lws *adopt(WtTransport *transport, int fd)
{
    g_unix_set_fd_nonblocking(fd, TRUE, NULL);
    struct lws_vhost *host = lws_get_vhost_by_name(wt_loop_get_context(transport->loop), "default");
    return lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){ .filefd = fd }, "cdp", NULL);
}

WtTransport *wt_transport_new_pipe(int read_fd, int write_fd, WtOnMessage on_message, void *data,
                                   GError **error)
{
    WtTransport *transport = transport_new(false, on_message, data, error);
    if (!transport) {
        close(read_fd);
        close(write_fd);
        return NULL;
    }
    transport->write_fd = write_fd;
    transport->writer = adopt(transport, write_fd);
    if (!adopt(transport, read_fd) || !transport->writer) {
        wt_fail(error, WT_ERROR_TOOL, "cannot watch the browser's pipe");
        wt_transport_free(transport);
        return NULL;
    }
    wt_loop_start(transport->loop, ask_to_write, transport);
    return transport;
}

/* A URL's "user:password" is sent as Basic authentication. */
static char *write_authorization(const char *userinfo)
{
    g_autofree char *decoded = g_uri_unescape_string(userinfo, NULL);
    g_autofree char *pair =
        g_strconcat(decoded ? decoded : userinfo, strchr(userinfo, ':') ? "" : ":", NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Basic ", encoded, NULL);
}

WtTransport *wt_transport_new_socket(const char *url, WtOnMessage on_message, void *data,
                                     const WtDeadline *deadline, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_uri_get_host(uri)) {
        wt_fail(error, WT_ERROR_USAGE, "it is not a WebSocket address");
        return NULL;
    }
    bool tls = g_str_equal(g_uri_get_scheme(uri), "wss");
    WtTransport *transport = transport_new(tls, on_message, data, error);
    if (!transport)
        return NULL;
    if (g_uri_get_userinfo(uri))
        transport->authorization = write_authorization(g_uri_get_userinfo(uri));
    int port = g_uri_get_port(uri);
    const char *path = g_uri_get_path(uri);
    g_autofree char *resource = g_strjoin("?", *path ? path : "/", g_uri_get_query(uri), NULL);
    g_autofree char *host = port > 0 ? g_strdup_printf("%s:%d", g_uri_get_host(uri), port)
                                     : g_strdup(g_uri_get_host(uri));
    struct lws_client_connect_info info = {
        .context = wt_loop_get_context(transport->loop),
        .address = g_uri_get_host(uri),
        .port = port > 0 ? port : (tls ? 443 : 80),
        .ssl_connection = tls ? LCCSCF_USE_SSL : 0,
        .path = resource,
        .host = host,
        .local_protocol_name = "cdp",
    };
    if (!lws_client_connect_via_info(&info))
        end(transport, NULL);
    wt_loop_start(transport->loop, ask_to_write, transport);

    g_mutex_lock(&transport->lock);
    while (!transport->open && !transport->closed)
        if (!g_cond_wait_until(&transport->changed, &transport->lock, deadline->end))
            break;
    bool open = transport->open;
    if (!open)
        wt_fail(error, WT_ERROR_TOOL, "%s", transport->failure ? transport->failure : "no answer");
    g_mutex_unlock(&transport->lock);
    if (!open)
        g_clear_pointer(&transport, wt_transport_free);
    return transport;
}

void wt_transport_free(WtTransport *transport)
{
    wt_loop_free(transport->loop);
    g_queue_clear_full(&transport->outgoing, free_string);
    free_string(transport->incoming);
    g_mutex_clear(&transport->lock);
    g_cond_clear(&transport->changed);
    g_free(transport->failure);
    g_free(transport->authorization);
    g_free(transport);
}

void wt_transport_send(WtTransport *transport, const char *text)
{
    bool pipe = transport->write_fd >= 0;
    GString *message = g_string_set_size(g_string_new(NULL), pipe ? 0 : LWS_PRE);
    g_string_append(message, text);
    g_mutex_lock(&transport->lock);
    g_queue_push_tail(&transport->outgoing, message);
    /* A pipe nearly always has room, which saves waking the loop. */
    if (pipe)
        write_pipe(transport);
    bool left = transport->outgoing.length > 0;
    g_mutex_unlock(&transport->lock);
    if (left)
        wt_loop_wake(transport->loop);
}

void wt_transport_flush(WtTransport *transport, const WtDeadline *deadline)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transport->lock);
    while (transport->outgoing.length && !transport->closed)
        if (!g_cond_wait_until(&transport->changed, &transport->lock, deadline->end))
            break;
}
