/* flow/selector_end.h: a selector whose end is plain to see. */
#pragma once
#include "base/error.h"

/* The same selector, in a spelling that "=VALUE" can follow: text=a=b becomes :text("a=b"). Where
 * there is none, it is WT_ERROR_USAGE. The caller frees. */
char *wt_selector_quote_end(const char *selector, GError **error);
