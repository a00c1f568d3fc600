#include "base/progress.h"

#include "base/text.h"

static GMutex lock;
static WtProgressSink current_sink;
static void *sink_data;

void wt_progress_set_sink(WtProgressSink sink, void *data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    current_sink = sink;
    sink_data = data;
}

void wt_progress_update(int done, int total, const char *text)
{
    g_autofree char *line = wt_text_line(text, 400);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (current_sink)
        current_sink(done, total, line, sink_data);
}

void wt_progress_note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    wt_progress_update(0, 0, text);
}
