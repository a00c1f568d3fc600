/* features/lines/errors.h: the source lines behind a run's errors, failed steps and overflow. */
#pragma once
#include "features/lines/sheets.h"
#include "features/lines/stacks.h"

/* The parts of one run that know its source. All are borrowed. */
typedef struct {
    WtRepo *repo;
    WtRun *run;
    WtStacks *stacks;
    WtSheets *sheets;
} WtSourceLookup;

/* Gives page errors, console errors and --deep's entries their `source`. */
void wt_errors_locate(const WtSourceLookup *lookup);

/* Blames finding on the line that makes an element of the current tab. query is what findMaker of
 * features/lines/main-maker.js takes. */
bool wt_errors_blame_maker(const WtSourceLookup *lookup, const cJSON *query, cJSON *finding,
                           const char *lead);

/* Points the problems of failed steps and expectations at the edit that explains them. */
void wt_hints_add(const WtSourceLookup *lookup, const WtCoverage *coverage);

/* Gives result.overflow the CSS rule that widens its element. */
void wt_overflow_locate(const WtSourceLookup *lookup);
