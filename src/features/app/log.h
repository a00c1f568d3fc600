/* features/app/log.h: a server's log file, read while it grows. Any thread. */
#pragma once
#include <glib.h>

typedef struct WtAppLog WtAppLog;

/* The file need not exist yet. Once it has been opened, it stays readable if it is removed. */
WtAppLog *wt_app_log_new(const char *path);
void wt_app_log_free(WtAppLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtAppLog, wt_app_log_free)

/* 0 for NULL. */
gint64 wt_app_log_get_size(WtAppLog *log);

/* The size up to its last line break, which is from if there is none after that. */
gint64 wt_app_log_find_line_end(WtAppLog *log, gint64 from);

/* What was written between two such sizes, masked and with no control codes. Of more than limit
 * bytes, the last whole lines. The caller frees. */
char *wt_app_log_read(WtAppLog *log, gint64 from, gint64 to, size_t limit);

/* The same for its last bytes. */
char *wt_app_log_read_end(WtAppLog *log, size_t limit);
