#include "features/app/log.h"

#include "base/mask.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct WtAppLog {
    char *path;
    GMutex lock;
    int fd;
};

static int open_file(WtAppLog *log)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
    /* Opening a named pipe would otherwise wait for its writer. */
    if (log->fd < 0)
        log->fd = open(log->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return log->fd;
}

WtAppLog *wt_app_log_new(const char *path)
{
    WtAppLog *log = g_new(WtAppLog, 1);
    *log = (WtAppLog){ .path = g_strdup(path), .fd = -1 };
    g_mutex_init(&log->lock);
    open_file(log);
    return log;
}

void wt_app_log_free(WtAppLog *log)
{
    if (log->fd >= 0)
        close(log->fd);
    g_mutex_clear(&log->lock);
    g_free(log->path);
    g_free(log);
}

gint64 wt_app_log_get_size(WtAppLog *log)
{
    struct stat status;
    return log && fstat(open_file(log), &status) == 0 ? status.st_size : 0;
}

gint64 wt_app_log_find_line_end(WtAppLog *log, gint64 from)
{
    gint64 end = wt_app_log_get_size(log);
    for (char last = 0; end > from; end--)
        if (pread(open_file(log), &last, 1, end - 1) != 1 || last == '\n')
            break;
    return end;
}

char *wt_app_log_read(WtAppLog *log, gint64 from, gint64 to, size_t limit)
{
    /* A log that has shrunk was emptied meanwhile. */
    from = from > to ? 0 : from;
    gint64 begin = MAX(from, to - (gint64)limit);
    g_autofree char *bytes = g_malloc0(to - begin + 1);
    gssize size = to > begin ? pread(open_file(log), bytes, to - begin, begin) : 0;
    size = MAX(size, 0);
    /* A line that lost its start could hold the end of a secret, which no mask would find. */
    const char *line_end = begin > from ? memchr(bytes, '\n', size) : NULL;
    gssize skip = line_end ? line_end + 1 - bytes : begin > from ? size : 0;
    g_autofree char *valid = g_utf8_make_valid(bytes + skip, size - skip);
    g_autofree char *plain = wt_text_printable(valid);
    return wt_mask_text(plain);
}

char *wt_app_log_read_end(WtAppLog *log, size_t limit)
{
    return wt_app_log_read(log, 0, wt_app_log_get_size(log), limit);
}
