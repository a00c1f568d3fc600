/* features/lines/sheets.h: one run's style sheets: which rules matched, and which one widens an
 * element. */
#pragma once
#include "features/lines/repo.h"

typedef struct WtSheets WtSheets;

/* Starts listening. It follows which rules match only with tracks, and then only with every or
 * where a change may be to a style. */
WtSheets *wt_sheets_new(WtRepo *repo, WtRun *run, bool tracks, bool every);
void wt_sheets_free(WtSheets *sheets);

/* Adds what matched to coverage. */
void wt_sheets_finish(WtSheets *sheets, WtCoverage *coverage);

/* Has the browser announce session's sheets, if it does not already. */
void wt_sheets_watch(WtSheets *sheets, WtSession *session);

/* Where the project has property, of the rule at a CDP SourceRange in the sheet of that id. */
bool wt_sheets_locate(WtSheets *sheets, const char *id, const cJSON *range, const char *property,
                      WtSourcePlace *place);
