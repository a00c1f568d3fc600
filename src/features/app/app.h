/* features/app/app.h: the dev server that the config's `app` describes. */
#pragma once
#include "project/project.h"

typedef struct WtApp WtApp;

/* Whether url is served by that app, and so needs it. */
bool wt_app_serves(const WtProject *project, const char *url);

/* Fills the placeholders in a value of `app.env`. */
typedef char *(*WtExpandSetting)(const WtProject *project, const char *text, GError **error);

/* Returns once the app answers, and starts it if nothing did. Commands that run at once share one
 * server. A command that ends or never answers is WT_ERROR_TOOL, with its last lines. */
WtApp *wt_app_open(const WtProject *project, WtExpandSetting expand, GError **error);

/* If this process started the app: waits for the other commands that use it, then stops its whole
 * process group. */
void wt_app_close(WtApp *app);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtApp, wt_app_close)

/* The rest is for any thread. */

/* False, with WT_ERROR_TOOL, once a server that this process started has gone. */
bool wt_app_check(WtApp *app, GError **error);

/* How much the app has written; -1 for a server that web-tester did not start. */
gint64 wt_app_get_log_size(const WtApp *app);

/* What it wrote between two such sizes, masked and with no control codes. Of more than limit bytes,
 * the last whole lines. The caller frees. */
char *wt_app_read_log(const WtApp *app, gint64 from, gint64 to, size_t limit);
