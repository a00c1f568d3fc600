/* source/rules.h: a style sheet's rules, and where the project's files have them. */
#pragma once
#include "source/coverage.h"

typedef struct WtSheet WtSheet;

/* served must outlive it. With by_selector, as for a sheet that a tool rewrote without a map, a
 * rule is found in the only origin by its selector. */
WtSheet *wt_sheet_new(const WtServed *served, bool by_selector);
void wt_sheet_free(WtSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtSheet, wt_sheet_free)

/* Whether most rules of its first origin were found in it. */
bool wt_sheet_is_convincing(const WtSheet *sheet);

/* For a sheet with no map that was made from its one origin alone: whether it is proved to have a
 * declaration as it was before the change. changes may be NULL. */
bool wt_sheet_is_older(const WtSheet *sheet, WtChanges *changes);

/* used is a set of the offsets, plus 1, at which the rules that matched start. */
void wt_sheet_report(const WtSheet *sheet, GHashTable *used, WtCoverage *coverage);

/* The file's line for property in the rule that holds offset, or else that rule's first line. */
const WtOrigin *wt_sheet_locate(const WtSheet *sheet, int offset, const char *property, int *line);
