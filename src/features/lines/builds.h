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
