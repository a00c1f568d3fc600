/* base/progress.h: news of unfinished work, which never goes to stdout. Any thread. */
#pragma once
#include <glib.h>

/* total is 0 for a plain note. done == total ends a bar. */
typedef void (*WtProgressSink)(int done, int total, const char *text, void *data);

/* The front end's choice; set it before a command runs. Calls to it never overlap. */
void wt_progress_set_sink(WtProgressSink sink, void *data);

void wt_progress_update(int done, int total, const char *text);
void wt_progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
