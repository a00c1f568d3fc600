/* features/lines/sheets.h: one run's style sheets: which rules matched, and which one widens an
 * element. */
#pragma once
#include "browser/devtools.h"
#include "features/lines/edits.h"

typedef struct WtSheets WtSheets;

/* Starts listening. It follows which rules match only with tracks, and then only with every or
 * where a change may be to a style. */
WtSheets *wt_sheets_new(WtRepo *repo, WtRun *run, bool tracks, bool every);
void wt_sheets_free(WtSheets *sheets);

/* Between parts: frees the sheets that are surplus (see features/lines/edits.h). */
void wt_sheets_tidy(WtSheets *sheets, double idle_since_ms);

void wt_sheets_note_held(WtSheets *sheets, WtHeldFiles *held);

/* As wt_scripts_list_older. */
void wt_sheets_list_older(WtSheets *sheets, cJSON *copies);

/* For a page that loads again to get newer code. A component's styles may be as old as its script,
 * with no map to prove it. */
void wt_sheets_drop_all(WtSheets *sheets);

/* Asks which rules have matched so far, and does not wait. */
void wt_sheets_take_early(WtSheets *sheets);

/* Adds what matched to coverage. */
void wt_sheets_finish(WtSheets *sheets, WtCoverage *coverage);

/* Has the browser announce session's sheets, if it does not already. */
void wt_sheets_watch(WtSheets *sheets, WtSession *session);

/* Finds the place in the project's files where a declaration is written. */
bool wt_sheets_locate(WtSheets *sheets, const WtDeclaration *declaration, WtSourcePlace *place);

/* Where wt_sheets_locate finds none: words for the sheet that has it, or NULL. The caller frees. */
char *wt_sheets_name_place(const WtSheets *sheets, const WtDeclaration *declaration);

/* The texts of the sheets from other origins, which frame's scripts cannot read. The caller frees
 * the array. */
cJSON *wt_sheets_read_foreign(const WtSheets *sheets, WtFrame *frame, const WtDeadline *deadline);
