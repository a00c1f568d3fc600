/* features/export/playwright_steps.h: one step or expectation as a Playwright statement. The caller
 * frees each result. One that has no such form is WT_ERROR_USAGE. */
#pragma once
#include "features/export/typescript.h"
#include "flow/expectation.h"

char *wt_playwright_step(const WtScope *scope, const WtStep *step, GError **error);

/* An absence can be claimed only of a page that has settled; that is for the caller to see to. */
char *wt_playwright_expectation(const WtScope *scope, const WtExpectation *expectation,
                                GError **error);
