#include "keeper/wire.h"

#include "base/interrupt.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_FOR_INTERRUPT_MS 100

WtWire wt_wire_new(int fd)
{
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    g_unix_set_fd_nonblocking(fd, TRUE, NULL);
    return (WtWire){ fd, g_string_new(NULL) };
}

void wt_wire_clear(WtWire *wire)
{
    close(wire->fd);
    g_string_free(wire->unread, TRUE);
}

static bool await_ready(const WtWire *wire, short events, const WtDeadline *deadline,
                        GError **error)
{
    struct pollfd watched = { .fd = wire->fd, .events = events };
    while (poll(&watched, 1,
                deadline ? MIN(wt_deadline_left_ms(deadline), LOOK_FOR_INTERRUPT_MS) : -1) <= 0) {
        if (deadline && !wt_interrupt_check(error))
            return false;
        if (deadline && wt_deadline_passed(deadline))
            return wt_fail(error, WT_ERROR_TIMEOUT,
                           "web-tester's background process did not answer within %g s",
                           deadline->limit_ms / 1000.0);
    }
    return true;
}

static bool check_transfer(ssize_t size, GError **error)
{
    if (size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR)))
        return true;
    return wt_fail(error, WT_ERROR_STALE, "web-tester's background process has ended");
}

bool wt_wire_send(WtWire *wire, const cJSON *message, const WtDeadline *deadline, GError **error)
{
    g_autofree char *json = wt_json_print(message);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    for (size_t sent = 0, total = strlen(line); sent < total;) {
        if (!await_ready(wire, POLLOUT, deadline, error))
            return false;
        ssize_t size = send(wire->fd, line + sent, total - sent, MSG_NOSIGNAL);
        if (!check_transfer(size, error))
            return false;
        sent += MAX(size, 0);
    }
    return true;
}

cJSON *wt_wire_receive(WtWire *wire, const WtDeadline *deadline, GError **error)
{
    GString *unread = wire->unread;
    size_t searched = 0;
    const char *end;
    while (!(end = memchr(unread->str + searched, '\n', unread->len - searched))) {
        searched = unread->len;
        if (!await_ready(wire, POLLIN, deadline, error))
            return NULL;
        char bytes[65536];
        ssize_t size = read(wire->fd, bytes, sizeof bytes);
        if (!check_transfer(size, error))
            return NULL;
        g_string_append_len(unread, bytes, MAX(size, 0));
    }
    g_autofree char *line = g_strndup(unread->str, end - unread->str);
    g_string_erase(unread, 0, end + 1 - unread->str);
    return wt_json_parse(line, "a message of the background process", error);
}

char *wt_wire_describe_build(void)
{
    g_autofree char *program = wt_process_find_self();
    struct stat status = { 0 };
    stat(program, &status);
    return g_strdup_printf("%s %lld %lld", WT_VERSION, (long long)status.st_size,
                           (long long)status.st_mtime);
}
