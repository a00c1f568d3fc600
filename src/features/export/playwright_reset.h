/* features/export/playwright_reset.h: the config's `app.reset` in a spec. */
#pragma once
#include "features/export/typescript.h"
#include "project/project.h"

/* A hook that runs it before the test, or NULL if there is none. The caller frees. */
char *wt_playwright_print_reset(const WtProject *project, const WtScope *scope);
