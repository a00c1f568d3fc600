/* features/lines/builds.h: a dev server's build errors, which end a run at once. */
#pragma once
#include "features/lines/repo.h"

typedef struct WtBuilds WtBuilds;

/* Starts listening to the sockets over which dev servers tell their overlays what to show. */
WtBuilds *wt_builds_new(WtRepo *repo, WtRun *run);
void wt_builds_free(WtBuilds *builds);

/* Reads the current tab's overlay. If the page shows signs of a failed build and its dev server has
 * not spoken yet, waits a little for it. */
void wt_builds_check(WtBuilds *builds);

bool wt_builds_failed(const WtBuilds *builds);

/* Takes out of the verdict's lists what only repeats a build error that is there. */
void wt_builds_drop_echoes(const WtBuilds *builds);

/* The rest is for a page that stays open. Times are those of wt_now_ms, or 0 for never. */

bool wt_builds_has_dev_server(const WtBuilds *builds);

/* When that server last spoke of its own accord, and when a document last came. */
double wt_builds_get_last_word(const WtBuilds *builds);
double wt_builds_get_last_load(const WtBuilds *builds);

/* Whether it has complained since the latest edit and the latest update. */
bool wt_builds_has_complaint(const WtBuilds *builds);

/* Whether no update has followed its latest complaint, however old that is. */
bool wt_builds_last_complained(const WtBuilds *builds);

/* When it last complained of that file. */
double wt_builds_get_refusal(const WtBuilds *builds, const char *path);

/* Once a part has been judged. */
void wt_builds_end_part(WtBuilds *builds);

/* Before the next part's steps. An edit often takes several saves, so what went wrong between two
 * of them is taken back. A build that still fails aborts the part. */
void wt_builds_resume(WtBuilds *builds);
