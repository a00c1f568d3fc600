/* flow/css.h: CSS selectors with Playwright's pseudo-classes. */
#pragma once
#include "base/json.h"

/* A list of alternatives, each an array of compounds: {combinator, css, filters[]}. `css` is what
 * the browser can match by itself. A filter is {name, pattern?, list?, index?}. The caller frees.
 */
cJSON *wt_css_parse(const char *text, GError **error);
