/* trace/errors.h: the source lines behind a run's errors, failed steps and overflow. */
#pragma once
#include "trace/sheets.h"
#include "trace/stacks.h"

/* The parts of one run that know its source. All are borrowed. */
typedef struct {
    WtRepo *repo;
    WtRun *run;
    WtStacks *stacks;
    WtSheets *sheets;
} WtSleuth;

/* Gives page errors, console errors and --deep's entries their `source`. */
void wt_errors_locate(const WtSleuth *sleuth);

/* Blames finding on the line that makes an element of the current tab. query is what findMaker of
 * inpage/main-maker.js takes. */
bool wt_errors_blame_maker(const WtSleuth *sleuth, const cJSON *query, cJSON *finding,
                           const char *lead);

/* Points the problems of failed steps and expectations at the edit that explains them. */
void wt_hints_add(const WtSleuth *sleuth);

/* Gives result.overflow the CSS rule that widens its element. */
void wt_overflow_locate(const WtSleuth *sleuth);
