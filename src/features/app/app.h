/* features/app/app.h: the dev server that the config's `app` describes. */
#pragma once
#include "features/app/address.h"
#include "features/app/log.h"
#include "project/project.h"

/* A format, for wt_self_get_command(). */
#define WT_APP_OUTDATED "the app's settings have changed since it started; run %s app restart"

typedef struct WtApp WtApp;

/* Joins the server that web-tester keeps for this checkout, if there is one, and starts nothing. */
WtApp *wt_app_find(const WtProject *project, GError **error);

/* Returns once the app answers, and starts it if nothing did. Commands that run at once share one
 * server. A command that ends or never answers is WT_ERROR_TOOL, with its last lines. */
WtApp *wt_app_open(const WtProject *project, GError **error);

/* The last command to leave stops the server, unless it has been told to stay. */
void wt_app_close(WtApp *app);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtApp, wt_app_close)

/* Lets a server that is kept outlive its commands. */
bool wt_app_stay(WtApp *app, GError **error);

/* Stops the kept server, if there is one, whoever else uses it. It reads no setting. */
bool wt_app_stop(const WtProject *project, bool *stopped, GError **error);

/* The rest is for any thread. */

/* Ours, with the config's `app.env`. The caller frees. */
GStrv wt_app_make_environment(const WtProject *project, GError **error);

/* Shows text as progress, line by line. */
void wt_app_note_lines(const char *text);

const char *wt_app_get_url(const WtApp *app);

/* The folder that its command runs in. */
const char *wt_app_get_folder(const WtApp *app);

/* {pid, keeperPid, startedAt, ready, stays, outdated}; NULL unless web-tester keeps the server. */
const cJSON *wt_app_get_state(const WtApp *app);

/* Whether this command started it. */
bool wt_app_is_new(const WtApp *app);

/* What became of the server that was kept before, if that is news; else NULL. */
const char *wt_app_get_ending(const WtApp *app);

/* The kept server's log, else the config's `app.log`. After wt_app_find it may also be the log that
 * a dead server left. Else NULL. */
WtAppLog *wt_app_get_log(const WtApp *app);

/* For server/probe.h; NULL unless a kept server has probes. */
const char *wt_app_get_probe_folder(const WtApp *app);

/* Whether anything listens at its URL. */
bool wt_app_listens(const WtApp *app);

/* Whether it has crashed under a reloader that keeps its port open, as Uvicorn's does. A request
 * would then wait for ever. */
bool wt_app_is_stuck(const WtApp *app);

/* False, with WT_ERROR_TOOL, once a kept server has gone. */
bool wt_app_check(WtApp *app, GError **error);
