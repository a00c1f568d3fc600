/* features/lines/server.h: the server's side of the runs of one command. Any thread. */
#pragma once
#include "features/lines/repo.h"
#include "server/coverage.h"

typedef struct WtServerSide WtServerSide;

/* repo must outlive it. */
WtServerSide *wt_server_side_new(WtRepo *repo);
void wt_server_side_free(WtServerSide *side);

/* After an edit under an open page, once all its WtServerCoverage has been freed. */
void wt_server_side_forget(WtServerSide *side);

/* Holds the command's runs until the server has the latest edit. Fails only on Ctrl-C. */
bool wt_server_side_await_edit(WtServerSide *side, WtRun *run, GError **error);

/* Begins to count for a run; with every, in all of the app's files. NULL if there is nothing to
 * count. The caller frees. */
WtServerCoverage *wt_server_side_begin(WtServerSide *side, WtRun *run, bool every);

/* Adds what the server has run so far to coverage, which has the browser's side already. It may be
 * called in mid-run. False if some counts are missing. server may be NULL. */
bool wt_server_side_collect(WtServerCoverage *server, WtCoverage *coverage);

/* Says in the run's `changes` that other runs' requests may have run its server lines. */
void wt_server_side_note_sharing(const WtServerCoverage *server, WtRun *run);
