/* Each client has a thread that sleeps in a read, so that hello and stop are answered while a
 * request is being worked on, and nothing runs while nobody asks. */
#include "keeper/keeper.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "keeper/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A shell that learns process groups and folders from its stdin, which ends when the keeper does,
 * however that happens. It removes the keeper's folder last, which tells a client that nothing is
 * left. */
#define GUARD                                                                                      \
    "groups=; while read -r id; do "                                                               \
    "case $id in /*) set -- \"$@\" \"$id\";; *) groups=${id:+$groups -$id};; esac; done; "         \
    "signal() { sent=false; for id in $groups; do kill -s $1 -- $id && sent=true; done; $sent; "   \
    "}; "                                                                                          \
    "signal TERM; n=0; while [ $n -lt 30 ] && signal 0; do sleep 0.1; n=$((n + 1)); done; "        \
    "signal KILL; rm -rf \"$@\" \"$0\""

typedef struct {
    WtWire wire;
    bool counted;   /* among the clients that the keeper stays for */
    cJSON *message; /* being answered */
    bool has_turn;  /* the keeper's own thread has taken its request */
} Client;

static struct {
    char *record, *folder, *build;
    WtProcess *guard;
    int guard_input;
    GMutex cancel_lock; /* of the next two; it is taken before `lock` */
    bool may_cancel, cancelled;
    GMutex lock; /* of all that follows */
    GCond changed;
    GQueue waiting; /* each Client with a request; the first is being answered */
    int clients, idle_ms;
    gint64 idle_since;
    bool ending;
    char *why; /* NULL for an end that was asked for */
    void (*wake)(void *data);
    void *wake_data;
} keeper;

/* Tells the interrupt that this thread raises for a client from a signal's. */
static _Thread_local bool cancelling;

/* These three need the lock. */

static void announce(void)
{
    g_cond_broadcast(&keeper.changed);
    if (keeper.wake)
        keeper.wake(keeper.wake_data);
}

static void begin_ending(const char *why)
{
    if (!keeper.ending)
        keeper.why = g_strdup(why);
    keeper.ending = true;
    announce();
}

static void uncount(Client *client)
{
    keeper.clients -= client->counted;
    client->counted = false;
    keeper.idle_since = g_get_monotonic_time();
    if (!keeper.clients && !keeper.idle_ms)
        begin_ending(NULL);
    g_cond_broadcast(&keeper.changed);
}

/* NULL for a request, whose reply the keeper's own thread sends. */
static cJSON *handle(Client *client)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    if (wt_json_is(client->message, "verb", "ask")) {
        g_queue_push_tail(&keeper.waiting, client);
        announce();
        return NULL;
    }
    if (wt_json_is(client->message, "verb", "leave"))
        uncount(client);
    if (wt_json_is(client->message, "verb", "stop"))
        begin_ending(NULL);
    return wt_json_new("{id:%d,reply:{build:%s,pid:%d,ending:%b,busy:%b}}",
                       wt_json_int(client->message, "id"), keeper.build, (int)getpid(),
                       keeper.ending, keeper.waiting.length > 0);
}

/* A request that is still waiting is dropped, and the work on any other is interrupted. */
static void cancel(Client *client)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.cancel_lock);
    g_mutex_lock(&keeper.lock);
    bool dropped = !client->has_turn && g_queue_remove(&keeper.waiting, client);
    bool under_way = client->has_turn;
    g_mutex_unlock(&keeper.lock);
    if (dropped) {
        g_autoptr(cJSON) reply =
            wt_json_new("{id:%d,error:{code:%d,message:'interrupted'}}",
                        wt_json_int(client->message, "id"), (int)WT_ERROR_INTERRUPTED);
        wt_wire_send(&client->wire, reply, NULL, NULL);
    }
    if (under_way && keeper.may_cancel) {
        keeper.cancelled = cancelling = true;
        wt_interrupt_raise();
        cancelling = false;
    }
}

/* Returns once the request has had its reply, with the client's next message or NULL. */
static cJSON *await_reply(Client *client)
{
    cJSON *next;
    while (wt_json_is(next = wt_wire_receive(&client->wire, NULL, NULL), "verb", "cancel")) {
        cancel(client);
        cJSON_Delete(next);
    }
    if (!next)
        cancel(client);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    while (g_queue_find(&keeper.waiting, client))
        g_cond_wait(&keeper.changed, &keeper.lock);
    return next;
}

static void *serve_client(void *data)
{
    Client *client = data;
    client->message = wt_wire_receive(&client->wire, NULL, NULL);
    while (client->message) {
        g_autoptr(cJSON) reply = handle(client);
        if (reply)
            wt_wire_send(&client->wire, reply, NULL, NULL);
        if (wt_json_is(client->message, "verb", "stop"))
            wt_interrupt_raise();
        cJSON *next = reply ? wt_wire_receive(&client->wire, NULL, NULL) : await_reply(client);
        cJSON_Delete(client->message);
        client->message = next;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    uncount(client);
    wt_wire_clear(&client->wire);
    g_free(client);
    return NULL;
}

static void *accept_clients(void *unused G_GNUC_UNUSED)
{
    for (int fd; (fd = accept(WT_KEEPER_LISTENER_FD, NULL, NULL)) >= 0 || errno == EINTR ||
                 errno == ECONNABORTED;) {
        if (fd < 0)
            continue;
        Client *client = g_new(Client, 1);
        *client = (Client){ wt_wire_new(fd), .counted = true };
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
        keeper.clients++;
        g_thread_unref(g_thread_new("client", serve_client, client));
    }
    wt_keeper_end("could take no more connections");
    return NULL;
}

static void *end_when_idle(void *unused G_GNUC_UNUSED)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    while (!keeper.ending) {
        gint64 end = keeper.idle_since + keeper.idle_ms * G_TIME_SPAN_MILLISECOND;
        if (keeper.clients || !keeper.idle_ms) {
            g_cond_wait(&keeper.changed, &keeper.lock);
        } else if (g_get_monotonic_time() < end) {
            g_cond_wait_until(&keeper.changed, &keeper.lock, end);
        } else {
            g_autofree char *why =
                g_strdup_printf("ended after %d minutes without a command", keeper.idle_ms / 60000);
            begin_ending(why);
        }
    }
    return NULL;
}

static void on_interrupt(void *unused G_GNUC_UNUSED)
{
    if (!cancelling)
        wt_keeper_end("was ended by a signal");
}

static bool start_guard(GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    WtProgram shell = { .words = (const char *[]){ "/bin/sh", "-c", GUARD, keeper.folder, NULL },
                        .folder = "/",
                        .group = WT_GROUP_SESSION };
    keeper.guard = wt_process_start(&shell, ends, 1, error);
    keeper.guard_input = ends[1];
    close(ends[0]);
    return keeper.guard != NULL;
}

/* Unlike flock(), this kind of lock tells a client which process holds it. */
static bool mark_alive(const char *place, GError **error)
{
    g_autofree char *path = g_strconcat(place, WT_KEEPER_ALIVE, NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0 || fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) != 0)
        return wt_fail(error, WT_ERROR_TOOL, "cannot lock %s: %s", path, g_strerror(errno));
    return true;
}

static bool write_record(cJSON *record, GError **error)
{
    g_autofree char *text = wt_json_print(record);
    cJSON_Delete(record);
    return wt_file_write_private(keeper.record, text, -1, error);
}

bool wt_keeper_open(const char *place, GError **error)
{
    struct sockaddr_un address = { 0 };
    socklen_t size = sizeof address - 1;
    if (getsockname(WT_KEEPER_LISTENER_FD, (struct sockaddr *)&address, &size) != 0 ||
        !g_str_has_suffix(address.sun_path, "/" WT_KEEPER_SOCKET))
        return wt_fail(error, WT_ERROR_USAGE, "only web-tester itself runs this command");
    fcntl(WT_KEEPER_LISTENER_FD, F_SETFD, FD_CLOEXEC);
    keeper.folder = g_path_get_dirname(address.sun_path);
    keeper.record = g_strconcat(place, WT_KEEPER_RECORD, NULL);
    keeper.build = wt_wire_describe_build();
    if (!start_guard(error) || !mark_alive(place, error) ||
        !write_record(wt_json_new("{folder:%s}", keeper.folder), error))
        return false;
    wt_interrupt_watch(on_interrupt, &keeper);
    wt_interrupt_install();
    g_thread_unref(g_thread_new("accept", accept_clients, NULL));
    g_thread_unref(g_thread_new("idle", end_when_idle, NULL));
    return true;
}

const cJSON *wt_keeper_next(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    while (!keeper.ending && !keeper.waiting.length)
        g_cond_wait(&keeper.changed, &keeper.lock);
    if (keeper.ending)
        return NULL;
    Client *client = g_queue_peek_head(&keeper.waiting);
    client->has_turn = true;
    return wt_json_get(client->message, "request");
}

void wt_keeper_allow_cancelling(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.cancel_lock);
    keeper.may_cancel = true;
}

void wt_keeper_reply(cJSON *reply, const GError *error)
{
    g_mutex_lock(&keeper.lock);
    Client *client = g_queue_peek_head(&keeper.waiting);
    g_mutex_unlock(&keeper.lock);
    g_autoptr(cJSON) message = wt_json_new("{id:%d,reply:%J}", wt_json_int(client->message, "id"),
                                           reply ? reply : wt_json_new("{}"));
    if (error)
        wt_json_set(message, "{error:{code:%d,message:%s}}",
                    error->domain == WT_ERROR ? error->code : (int)WT_ERROR_TOOL, error->message);
    /* A client that has stopped reading must not hold up the others for good. */
    WtDeadline deadline = wt_deadline_in(10000);
    if (!wt_wire_send(&client->wire, message, &deadline, NULL))
        shutdown(client->wire.fd, SHUT_RDWR);
    g_autoptr(GMutexLocker) outer = g_mutex_locker_new(&keeper.cancel_lock);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    if (keeper.cancelled && !keeper.ending)
        wt_interrupt_reset();
    keeper.cancelled = client->has_turn = false;
    g_queue_pop_head(&keeper.waiting);
    g_cond_broadcast(&keeper.changed);
}

void wt_keeper_close(void)
{
    wt_keeper_watch(NULL, NULL);
    wt_keeper_end(NULL);
    if (keeper.why)
        write_record(wt_json_new("{ending:%s}", keeper.why), NULL);
    else
        g_unlink(keeper.record);
    wt_file_remove_tree(keeper.folder);
    wt_process_kill(keeper.guard);
    g_clear_pointer(&keeper.guard, wt_process_free);
}

bool wt_keeper_has_work(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    /* The request can then no longer be dropped, which would leave wt_keeper_next asleep. */
    if (keeper.waiting.length && !keeper.ending)
        ((Client *)g_queue_peek_head(&keeper.waiting))->has_turn = true;
    return keeper.ending || keeper.waiting.length;
}

void wt_keeper_watch(void (*wake)(void *data), void *data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    keeper.wake = wake;
    keeper.wake_data = data;
}

void wt_keeper_stay(int idle_ms)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    keeper.idle_ms = idle_ms;
    g_cond_broadcast(&keeper.changed);
}

void wt_keeper_end(const char *why)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
    begin_ending(why);
}

void wt_keeper_guard_group(int group)
{
    dprintf(keeper.guard_input, "%d\n", group);
}

void wt_keeper_forget_groups(void)
{
    dprintf(keeper.guard_input, "\n");
}

void wt_keeper_guard_folder(const char *folder)
{
    if (*folder == '/' && !strchr(folder, '\n'))
        dprintf(keeper.guard_input, "%s\n", folder);
}

const char *wt_keeper_get_folder(void)
{
    return keeper.folder;
}
