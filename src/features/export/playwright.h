/* features/export/playwright.h: a journey as a spec for @playwright/test. */
#pragma once
#include "flow/flow.h"
#include "project/project.h"

/* The text of a .spec.ts that needs no other file; the caller frees.
 * The error, WT_ERROR_USAGE, lists all that has no Playwright form. */
char *wt_playwright_print(const WtProject *project, const WtFlow *flow, GError **error);
