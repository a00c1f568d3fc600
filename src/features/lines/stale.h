/* features/lines/stale.h: a server that gives an older copy of a changed file. */
#pragma once
#include "features/lines/scripts.h"
#include "features/lines/sheets.h"

/* After the first load. If the page got an older copy, waits briefly for the server's watcher, and
 * loads the page again. Returns the path of an HTML file whose older copy the page still is, or
 * NULL. */
const char *wt_stale_await_fresh(WtRepo *repo, WtRun *run, WtScripts *scripts, WtSheets *sheets);

/* Reports each file of coverage that is proved older, and page, which may be NULL. */
void wt_stale_report(WtRun *run, const WtCoverage *coverage, const char *page);
