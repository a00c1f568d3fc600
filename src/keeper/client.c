#include "keeper/client.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "keeper/wire.h"
#include "project/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define ANSWER_MS 10000
#define END_MS 10000
#define WIND_UP_MS 30000
#define GUARD_MS 5000
#define TURN_MS 60000
#define LOOK_EVERY_US 5000
#define FOLDER_NAME "web-tester-kept-XXXXXX"
/* A socket's whole path has at most 103 bytes on macOS. */
#define FOLDER_BYTES (103 - 41)

struct WtKeeperClient {
    WtWire wire;
    char *place, *folder;
    int pid, last_id;
};

/* Whether a keeper runs. *pid is 0 if it does so in another container. */
static bool is_alive(const char *place, int *pid)
{
    g_autofree char *path = g_strconcat(place, WT_KEEPER_ALIVE, NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct flock lock = { .l_type = F_WRLCK };
    bool held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    *pid = held ? lock.l_pid : 0;
    return held;
}

static bool await_exit(const char *place, int pid, int limit_ms)
{
    WtDeadline deadline = wt_deadline_in(limit_ms);
    for (int holder; is_alive(place, &holder) && holder == pid; g_usleep(LOOK_EVERY_US))
        if (wt_deadline_passed(&deadline))
            return false;
    return true;
}

/* Gives the keeper grace_ms to end, and then kills it. */
static bool ensure_exit(const char *place, int pid, int grace_ms, GError **error)
{
    if (await_exit(place, pid, grace_ms))
        return true;
    if (pid > 0 && kill(pid, SIGKILL) == 0 && await_exit(place, pid, END_MS))
        return true;
    return wt_fail(error, WT_ERROR_TOOL,
                   "cannot reach or end web-tester's background process for %s; it may belong to "
                   "another container or sandbox",
                   place);
}

/* The guard of a killed keeper removes the folder once the children have ended. */
static void await_guard(const char *folder)
{
    WtDeadline deadline = wt_deadline_in(GUARD_MS);
    while (g_file_test(folder, G_FILE_TEST_EXISTS) && !wt_deadline_passed(&deadline))
        g_usleep(LOOK_EVERY_US);
    g_autofree char *name = g_path_get_basename(folder);
    if (g_pattern_match_simple("web-tester-kept-??????", name))
        wt_file_remove_tree(folder);
}

static cJSON *read_record(const char *place)
{
    g_autofree char *path = g_strconcat(place, WT_KEEPER_RECORD, NULL);
    return wt_json_read(path, NULL);
}

/* For a keeper that no longer runs. Returns why, if that is news. */
static char *clear_remains(const char *place)
{
    g_autoptr(cJSON) record = read_record(place);
    const char *folder = wt_json_string(record, "folder");
    if (folder)
        await_guard(folder);
    g_autofree char *path = g_strconcat(place, WT_KEEPER_RECORD, NULL);
    g_unlink(path);
    return g_strdup(folder ? "was killed" : wt_json_string(record, "ending"));
}

static WtLock *take_turn(const char *place, GError **error)
{
    g_autofree char *path = g_strconcat(place, ".turn", NULL);
    WtDeadline deadline = wt_deadline_in(TURN_MS);
    return wt_lock_take(path, &deadline, error);
}

static cJSON *await_reply(WtKeeperClient *client, const WtDeadline *deadline, GError **error)
{
    while (true) {
        g_autoptr(cJSON) answer = wt_wire_receive(&client->wire, deadline, error);
        if (!answer)
            return NULL;
        if (wt_json_int(answer, "id") != client->last_id)
            continue;
        if (!wt_json_get(answer, "error"))
            return cJSON_DetachItemFromObjectCaseSensitive(answer, "reply");
        wt_fail(error, wt_json_int(answer, "error.code"), "%s",
                wt_json_text(answer, "error.message"));
        return NULL;
    }
}

static cJSON *call(WtKeeperClient *client, const char *verb, const cJSON *request,
                   const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) message =
        wt_json_new("{id:%d,verb:%s,request?:%j}", ++client->last_id, verb, request);
    return wt_wire_send(&client->wire, message, deadline, error)
               ? await_reply(client, deadline, error)
               : NULL;
}

/* These replies are immediate, and winding up after Ctrl-C needs them too. */
static cJSON *tell(WtKeeperClient *client, const char *verb, GError **error)
{
    WtDeadline deadline = wt_deadline_in(ANSWER_MS);
    wt_interrupt_shield(true);
    cJSON *reply = call(client, verb, NULL, &deadline, error);
    wt_interrupt_shield(false);
    return reply;
}

/* Returns -1 on failure. */
static int open_socket(const char *folder, bool listening, GError **error)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/" WT_KEEPER_SOCKET, folder);
    const struct sockaddr *any = (const struct sockaddr *)&address;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd >= 0 && (listening ? bind(fd, any, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0
                              : connect(fd, any, sizeof address) == 0))
        return fd;
    /* A sandbox may forbid the socket of a keeper that is well, which must then be left alone. */
    bool gone = !listening && (errno == ENOENT || errno == ECONNREFUSED);
    wt_fail(error, gone ? WT_ERROR_STALE : WT_ERROR_TOOL, "cannot open the socket %s: %s",
            address.sun_path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

static WtKeeperClient *connect_to(const char *place, const char *folder, GError **error)
{
    int fd = open_socket(folder, false, error);
    if (fd < 0)
        return NULL;
    WtKeeperClient *client = g_new(WtKeeperClient, 1);
    *client = (WtKeeperClient){ wt_wire_new(fd), g_strdup(place), .folder = g_strdup(folder) };
    return client;
}

static void disconnect(WtKeeperClient *client)
{
    wt_wire_clear(&client->wire);
    g_free(client->place);
    g_free(client->folder);
    g_free(client);
}

/* Connects to the running keeper, or else sees to its end. */
static bool join(const char *place, int pid, WtKeeperFound *found, GError **error)
{
    g_autoptr(cJSON) record = read_record(place);
    g_autoptr(GError) failure = NULL;
    const char *folder = wt_json_string(record, "folder");
    WtKeeperClient *client = folder ? connect_to(place, folder, &failure) : NULL;
    g_autoptr(cJSON) hello = client ? tell(client, "hello", &failure) : NULL;
    g_autofree char *build = wt_wire_describe_build();
    if (client && wt_json_is(hello, "build", build) && !wt_json_true(hello, "ending")) {
        client->pid = pid;
        found->client = client;
        found->busy = wt_json_true(hello, "busy");
        return true;
    }
    if (hello && !wt_json_true(hello, "ending")) {
        found->ending = g_strdup("was stopped, since another version of web-tester had started it");
        cJSON_Delete(tell(client, "stop", NULL));
    }
    g_clear_pointer(&client, disconnect);
    if (wt_error_is(failure, WT_ERROR_TOOL) || wt_error_is(failure, WT_ERROR_INTERRUPTED))
        return wt_fail_with(error, &failure);
    bool stuck = wt_error_is(failure, WT_ERROR_TIMEOUT);
    if (stuck)
        found->ending = g_strdup("was stopped, since it no longer answered");
    return ensure_exit(place, pid, stuck ? 0 : END_MS, error);
}

static char *make_folder(GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), FOLDER_NAME, NULL);
    if (strlen(folder) > FOLDER_BYTES || !g_path_is_absolute(folder)) {
        g_free(folder);
        folder = g_strdup("/tmp/" FOLDER_NAME);
    }
    if (g_mkdtemp_full(folder, 0700))
        return g_steal_pointer(&folder);
    wt_fail(error, WT_ERROR_TOOL, "cannot make %s: %s", folder, g_strerror(errno));
    return NULL;
}

/* We connect before the keeper exists. So there is nothing to poll for, and it ends at once if we
 * are killed. */
static WtKeeperClient *start(const char *place, const char *command, GError **error)
{
    g_autofree char *folder = make_folder(error);
    if (!folder)
        return NULL;
    int listener = open_socket(folder, true, error);
    WtKeeperClient *client = listener >= 0 ? connect_to(place, folder, error) : NULL;
    g_autofree char *self = wt_process_find_self();
    WtProgram program = { .words = (const char *[]){ self, command, place, NULL },
                          .group = WT_GROUP_SESSION };
    const int fds[] = { -1, -1, -1, [WT_KEEPER_LISTENER_FD] = listener };
    g_autoptr(WtProcess) process =
        client ? wt_process_start(&program, fds, G_N_ELEMENTS(fds), error) : NULL;
    if (listener >= 0)
        close(listener);
    g_autoptr(cJSON) hello = process ? tell(client, "hello", error) : NULL;
    if (hello) {
        client->pid = wt_json_int(hello, "pid");
        return client;
    }
    if (process)
        wt_process_kill(process);
    g_clear_pointer(&client, disconnect);
    wt_file_remove_tree(folder);
    return NULL;
}

bool wt_keeper_find(const char *place, const char *command, WtKeeperFound *found, GError **error)
{
    *found = (WtKeeperFound){ 0 };
    /* A look for a keeper that never was writes nothing. */
    g_autofree char *alive = g_strconcat(place, WT_KEEPER_ALIVE, NULL);
    if (!command && !g_file_test(alive, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(WtLock) turn = take_turn(place, error);
    int pid;
    if (!turn || (is_alive(place, &pid) && !join(place, pid, found, error)))
        return false;
    if (found->client)
        return true;
    g_autofree char *ending = clear_remains(place);
    if (!found->ending)
        found->ending = g_steal_pointer(&ending);
    if (!command)
        return true;
    found->client = start(place, command, error);
    found->started = found->client != NULL;
    return found->started;
}

void wt_keeper_found_clear(WtKeeperFound *found)
{
    g_clear_pointer(&found->client, wt_keeper_client_close);
    g_clear_pointer(&found->ending, g_free);
}

cJSON *wt_keeper_ask(WtKeeperClient *client, const cJSON *request, const WtDeadline *deadline,
                     GError **error)
{
    return call(client, "ask", request, deadline, error);
}

cJSON *wt_keeper_ask_cancellably(WtKeeperClient *client, const cJSON *request,
                                 const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!wt_interrupt_check(error))
        return NULL;
    cJSON *reply = call(client, "ask", request, deadline, &cause);
    if (wt_error_is(cause, WT_ERROR_INTERRUPTED) && wt_interrupted()) {
        g_clear_error(&cause);
        g_autoptr(cJSON) cancel = wt_json_new("{verb:'cancel'}");
        WtDeadline wind_up = wt_deadline_in(WIND_UP_MS);
        wt_interrupt_shield(true);
        if (wt_wire_send(&client->wire, cancel, &wind_up, &cause))
            reply = await_reply(client, &wind_up, &cause);
        wt_interrupt_shield(false);
    }
    if (!reply)
        wt_fail_with(error, &cause);
    return reply;
}

char *wt_keeper_await_ending(WtKeeperClient *client)
{
    ensure_exit(client->place, client->pid, END_MS, NULL);
    wt_interrupt_shield(true);
    g_autoptr(WtLock) turn = take_turn(client->place, NULL);
    wt_interrupt_shield(false);
    int pid;
    char *ending = turn && !is_alive(client->place, &pid) ? clear_remains(client->place) : NULL;
    return ending ? ending : g_strdup("was stopped");
}

bool wt_keeper_stop(WtKeeperClient *client, GError **error)
{
    cJSON_Delete(tell(client, "stop", NULL));
    if (!ensure_exit(client->place, client->pid, END_MS, error))
        return false;
    g_free(wt_keeper_await_ending(client));
    return true;
}

const char *wt_keeper_client_get_folder(const WtKeeperClient *client)
{
    return client->folder;
}

int wt_keeper_client_get_pid(const WtKeeperClient *client)
{
    return client->pid;
}

void wt_keeper_client_close(WtKeeperClient *client)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) reply = tell(client, "leave", &error);
    /* A keeper may end before its reply is on the way. */
    if (wt_json_true(reply, "ending") || wt_error_is(error, WT_ERROR_STALE))
        ensure_exit(client->place, client->pid, END_MS, NULL);
    disconnect(client);
}
