#include "mcp/channel.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <unistd.h>

struct WtChannel {
    int in, out;
    GCancellable *stop;
    char buffer[65536];
    size_t start, end; /* what is unread in it */
    GMutex writing;
};

WtChannel *wt_channel_open(GError **error)
{
    WtChannel *channel = g_new0(WtChannel, 1);
    channel->in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    channel->out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    channel->stop = g_cancellable_new();
    g_mutex_init(&channel->writing);
    if (channel->in >= 0 && channel->out >= 0 && close(STDIN_FILENO) == 0 &&
        open("/dev/null", O_RDONLY) == STDIN_FILENO && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        return channel;
    wt_fail(error, WT_ERROR_TOOL, "cannot serve on stdin and stdout: %s", g_strerror(errno));
    wt_channel_free(channel);
    return NULL;
}

void wt_channel_free(WtChannel *channel)
{
    close(channel->in);
    close(channel->out);
    g_object_unref(channel->stop);
    g_mutex_clear(&channel->writing);
    g_free(channel);
}

void wt_channel_stop(WtChannel *channel)
{
    g_cancellable_cancel(channel->stop);
}

static bool refill(WtChannel *channel)
{
    GPollFD waits[2] = { { .fd = channel->in, .events = G_IO_IN } };
    g_cancellable_make_pollfd(channel->stop, &waits[1]);
    ssize_t size = 0;
    while (!g_cancellable_is_cancelled(channel->stop)) {
        if (g_poll(waits, 2, -1) < 0 || !waits[0].revents)
            continue;
        size = read(channel->in, channel->buffer, sizeof channel->buffer);
        if (size >= 0 || (errno != EINTR && errno != EAGAIN))
            break;
    }
    g_cancellable_release_fd(channel->stop);
    channel->start = 0;
    channel->end = MAX(size, 0);
    return size > 0;
}

char *wt_channel_read(WtChannel *channel)
{
    g_autoptr(GString) line = g_string_new(NULL);
    while (channel->start < channel->end || refill(channel)) {
        char byte = channel->buffer[channel->start++];
        if (byte == '\n' && line->len)
            break;
        if (line->len <= (gsize)WT_FILE_LIMIT && (line->len || !g_ascii_isspace(byte)))
            g_string_append_c(line, byte);
    }
    if (!line->len)
        return NULL;
    return g_utf8_make_valid(line->str, line->len > (gsize)WT_FILE_LIMIT ? 0 : (gssize)line->len);
}

void wt_channel_send(WtChannel *channel, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    g_autoptr(cJSON) message = wt_json_new_valist(shape, values);
    va_end(values);
    wt_json_set(message, "{jsonrpc:'2.0'}");
    g_autofree char *text = wt_json_print(message);
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&channel->writing);
    for (size_t done = 0, size = strlen(line); done < size;) {
        g_poll(&(GPollFD){ .fd = channel->out, .events = G_IO_OUT }, 1, -1);
        ssize_t written = write(channel->out, line + done, size - done);
        if (written < 0 && errno != EINTR && errno != EAGAIN) {
            wt_channel_stop(channel); /* the client has gone */
            return;
        }
        done += MAX(written, 0);
    }
}
