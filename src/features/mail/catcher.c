#include "features/mail/catcher.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "features/mail/smtp.h"
#include "project/lock.h"

#include <gio/gio.h>

#define STORE_LIMIT ((gsize)256 * 1024 * 1024)
#define CLIENT_LIMIT 256
#define GREETING_MS 3000
#define RETRY_MS 20

struct WtCatcher {
    int port;
    int users; /* under catchers_lock */
    GSocket *listeners[2];
    GCancellable *stop;
    GThread *thread;
    GMutex lock; /* for the rest */
    GPtrArray *deliveries;
    gsize stored;
};

typedef struct {
    GSocket *socket;
    WtSmtp *smtp;
} Client;

static GMutex catchers_lock;
static GSList *catchers;

static void delivery_free(void *data)
{
    WtDelivery *delivery = data;
    g_strfreev(delivery->recipients);
    g_bytes_unref(delivery->message);
    g_free(delivery);
}

static bool deliver(const char *const *recipients, GBytes *message, void *data)
{
    WtCatcher *catcher = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catcher->lock);
    if (catcher->stored > STORE_LIMIT)
        return false;
    catcher->stored += g_bytes_get_size(message) + 1024 * (gsize)g_strv_length((char **)recipients);
    WtDelivery delivery = { g_strdupv((char **)recipients), g_bytes_ref(message), wt_now_ms() };
    g_ptr_array_add(catcher->deliveries, g_memdup2(&delivery, sizeof delivery));
    return true;
}

static void client_free(void *data)
{
    Client *client = data;
    g_object_unref(client->socket);
    wt_smtp_free(client->smtp);
    g_free(client);
}

/* Never blocks: a client that leaves a socket's worth of replies unread is dropped. */
static bool send_all(GSocket *socket, const char *text)
{
    size_t size = strlen(text);
    return !size ||
           g_socket_send_with_blocking(socket, text, size, FALSE, NULL, NULL) == (gssize)size;
}

static void accept_client(WtCatcher *catcher, GSocket *listener, GPtrArray *clients)
{
    g_autoptr(GSocket) socket = listener ? g_socket_accept(listener, NULL, NULL) : NULL;
    if (!socket || clients->len >= CLIENT_LIMIT || !send_all(socket, WT_SMTP_GREETING))
        return;
    Client client = { g_steal_pointer(&socket), wt_smtp_new(deliver, catcher) };
    g_ptr_array_add(clients, g_memdup2(&client, sizeof client));
}

static bool serve_client(Client *client)
{
    char bytes[16384];
    g_autoptr(GError) error = NULL;
    gssize size =
        g_socket_receive_with_blocking(client->socket, bytes, sizeof bytes, FALSE, NULL, &error);
    if (size <= 0)
        return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
    g_autoptr(GString) replies = g_string_new(NULL);
    bool open = wt_smtp_feed(client->smtp, bytes, size, replies);
    return send_all(client->socket, replies->str) && open;
}

static GPollFD readable(GSocket *socket)
{
    return (GPollFD){ .fd = socket ? g_socket_get_fd(socket) : -1, .events = G_IO_IN };
}

static void *serve(void *data)
{
    WtCatcher *catcher = data;
    g_autoptr(GPtrArray) clients = g_ptr_array_new_with_free_func(client_free);
    GPollFD waits[3 + CLIENT_LIMIT] = { readable(catcher->listeners[0]),
                                        readable(catcher->listeners[1]) };
    g_cancellable_make_pollfd(catcher->stop, &waits[2]);
    while (!g_cancellable_is_cancelled(catcher->stop)) {
        for (guint i = 0; i < clients->len; i++)
            waits[3 + i] = readable(((Client *)clients->pdata[i])->socket);
        if (g_poll(waits, 3 + clients->len, -1) < 0)
            continue;
        for (guint i = clients->len; i-- > 0;)
            if (waits[3 + i].revents && !serve_client(clients->pdata[i]))
                g_ptr_array_remove_index(clients, i);
        for (size_t i = 0; i < G_N_ELEMENTS(catcher->listeners); i++)
            if (waits[i].revents)
                accept_client(catcher, catcher->listeners[i], clients);
    }
    g_cancellable_release_fd(catcher->stop);
    /* The listeners close before the clients, so a command that waits for the port finds it free.
     */
    g_clear_object(&catcher->listeners[1]);
    g_clear_object(&catcher->listeners[0]);
    return NULL;
}

static GSocketAddress *loopback(GSocketFamily family, int port)
{
    g_autoptr(GInetAddress) host = g_inet_address_new_loopback(family);
    return g_inet_socket_address_new(host, port);
}

static GSocket *listen_on(GSocketFamily family, int port, GError **error)
{
    g_autoptr(GSocketAddress) address = loopback(family, port);
    g_autoptr(GSocket) socket = g_socket_new(family, G_SOCKET_TYPE_STREAM, 0, error);
    if (!socket)
        return NULL;
    g_socket_set_blocking(socket, FALSE);
    g_socket_set_listen_backlog(socket, CLIENT_LIMIT);
    bool listening = g_socket_bind(socket, address, TRUE, error) && g_socket_listen(socket, error);
    return listening ? g_steal_pointer(&socket) : NULL;
}

static void cancel(void *cancellable)
{
    g_cancellable_cancel(cancellable);
}

/* If a web-tester has the port, stays connected to it until it lets go, and returns true. Taking
 * turns so needs no lock file, and works between users and projects. If another program greets us,
 * `greeting` is made to expire at once. */
static bool await_holder(int port, WtDeadline *greeting, const WtDeadline *turn)
{
    g_autoptr(GSocketAddress) address = loopback(G_SOCKET_FAMILY_IPV4, port);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
    char line[sizeof WT_SMTP_GREETING] = "";
    if (!socket)
        return false;
    g_socket_set_timeout(socket, wt_deadline_left_ms(greeting) / 1000 + 1);
    if (!g_socket_connect(socket, address, NULL, NULL) ||
        g_socket_receive(socket, line, sizeof line - 1, NULL, NULL) <= 0)
        return false;
    if (!g_str_equal(line, WT_SMTP_GREETING)) {
        *greeting = wt_deadline_in(0);
        return false;
    }
    wt_progress_note("waiting for another web-tester to finish with mail port %d", port);
    g_socket_set_timeout(socket, wt_deadline_left_ms(turn) / 1000 + 1);
    g_autoptr(GCancellable) interrupted = g_cancellable_new();
    wt_interrupt_watch(cancel, interrupted);
    if (!wt_interrupted())
        g_socket_receive(socket, line, sizeof line, interrupted, NULL);
    wt_interrupt_unwatch(interrupted);
    return true;
}

static bool fail_taken(int port, GError **error)
{
    return wt_fail(error, WT_ERROR_TOOL,
                   "cannot catch mail: another program listens on port %d. Stop it, or set "
                   "mail.smtpPort in .web-tester/config.json; if it is Mailpit, set mail.mailpit "
                   "to its address, such as http://localhost:8025",
                   port);
}

static GSocket *take_turn(int port, GError **error)
{
    WtDeadline greeting = wt_deadline_in(GREETING_MS);
    WtDeadline turn = wt_lock_turn_deadline();
    while (wt_interrupt_check(error)) {
        g_autoptr(GError) cause = NULL;
        GSocket *socket = listen_on(G_SOCKET_FAMILY_IPV4, port, &cause);
        if (socket)
            return socket;
        if (!g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE)) {
            wt_fail(error, WT_ERROR_TOOL, "cannot catch mail on mail.smtpPort %d: %s", port,
                    cause->message);
            return NULL;
        }
        if (await_holder(port, &greeting, &turn)) {
            if (wt_deadline_passed(&turn)) {
                g_autofree char *what = g_strdup_printf("mail port %d", port);
                wt_lock_fail_turn(what, &turn, error);
                return NULL;
            }
            greeting = wt_deadline_in(GREETING_MS);
        } else if (wt_deadline_passed(&greeting)) {
            fail_taken(port, error);
            return NULL;
        } else { /* no greeting: the holder may have been just closing */
            WtDeadline pause = wt_deadline_in(RETRY_MS);
            wt_interrupt_wait(&pause, NULL);
        }
    }
    return NULL;
}

static WtCatcher *catcher_start(int port, GError **error)
{
    g_autoptr(GSocket) first = take_turn(port, error);
    if (!first)
        return NULL;
    /* To some apps "localhost" is ::1. A machine without IPv6 is no fault. */
    g_autoptr(GError) cause = NULL;
    GSocket *second = listen_on(G_SOCKET_FAMILY_IPV6, port, &cause);
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE)) {
        fail_taken(port, error);
        return NULL;
    }
    WtCatcher *catcher = g_new(WtCatcher, 1);
    *catcher = (WtCatcher){ .port = port,
                            .users = 1,
                            .listeners = { g_steal_pointer(&first), second },
                            .stop = g_cancellable_new(),
                            .deliveries = g_ptr_array_new_with_free_func(delivery_free) };
    g_mutex_init(&catcher->lock);
    catcher->thread = g_thread_new("smtp", serve, catcher);
    return catcher;
}

WtCatcher *wt_catcher_acquire(int port, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catchers_lock);
    for (GSList *link = catchers; link; link = link->next) {
        WtCatcher *running = link->data;
        if (running->port == port) {
            running->users++;
            return running;
        }
    }
    WtCatcher *catcher = catcher_start(port, error);
    if (catcher)
        catchers = g_slist_prepend(catchers, catcher);
    return catcher;
}

void wt_catcher_release(WtCatcher *catcher)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catchers_lock);
    if (--catcher->users)
        return;
    catchers = g_slist_remove(catchers, catcher);
    g_cancellable_cancel(catcher->stop);
    g_thread_join(catcher->thread);
    g_object_unref(catcher->stop);
    g_ptr_array_unref(catcher->deliveries);
    g_mutex_clear(&catcher->lock);
    g_free(catcher);
}

guint wt_catcher_count(WtCatcher *catcher)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catcher->lock);
    return catcher->deliveries->len;
}

const WtDelivery *wt_catcher_get(WtCatcher *catcher, guint index)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catcher->lock);
    return catcher->deliveries->pdata[index];
}
