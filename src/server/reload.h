/* server/reload.h: waiting until a server that reloads itself has the latest edit. A run that came
 * sooner would pass on the old code, or find the port closed. Any thread. */
#pragma once
#include "base/error.h"

/* When the changed files were last written, on the clock of wt_now_ms; 0 for never. */
typedef struct {
    double script, python, template;
    bool restarts_node; /* the project's scripts name a tool such as nodemon */
} WtEditTimes;

/* folder is the server's private folder, or NULL for a server that somebody else started. Giving up
 * is no error, since the run then says that the server is stale or down. Only Ctrl-C is. */
bool wt_server_await_edit(const char *folder, const char *url, const WtEditTimes *edits,
                          GError **error);

/* Whether a process of the server still has a file from before an edit, after any reloader has had
 * its time. Some servers have none, and `node --watch` loses a file that an editor replaces. */
bool wt_server_needs_restart(const char *folder, const char *url);
