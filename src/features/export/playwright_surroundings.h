/* features/export/playwright_surroundings.h: a flow's surroundings (flow/surroundings.h) as lines
 * of a spec. The caller frees each text, which may be empty. */
#pragma once
#include "flow/flow.h"

/* Members for test.use. The viewport is left to the device. */
char *wt_playwright_print_options(const WtFlow *flow, const cJSON *surroundings);

/* Statements for each person's `page`, before it loads anything. */
char *wt_playwright_set_up_page(const WtFlow *flow, const cJSON *surroundings);
