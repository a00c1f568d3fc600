/* features/lines/hot.h: whether an open page has taken the edits that were made under it. */
#pragma once
#include "features/lines/builds.h"
#include "features/lines/scripts.h"
#include "features/lines/sheets.h"

typedef struct {
    WtRepo *repo;
    WtRun *run;
    WtBuilds *builds;
    WtScripts *scripts; /* may be NULL */
    WtSheets *sheets;
} WtHotPage;

/* After an edit: gives a dev server the time to update the page, and the page to show it. */
void wt_hot_await_update(const WtHotPage *page);

/* Reports the edited files of which the page still runs an older copy. */
void wt_hot_report_outdated(const WtHotPage *page);
