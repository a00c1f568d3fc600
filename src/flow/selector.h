/* flow/selector.h: Playwright's selector forms, parsed for inpage/select.js. */
#pragma once
#include "base/json.h"

/* An array of the parts between ">>". Each has `engine`, and:
 *   css                      list (see flow/css.h)
 *   text, label              pattern
 *   attribute, testid        pattern, and `name` for attribute
 *   role                     role, name? (a pattern), states{}, includeHidden?
 *   xpath                    path
 *   nth                      index
 *   visible                  visible
 * A locator such as getByRole(…) gives one part or more; flow/locator.h lists its own.
 * Bad syntax is WT_ERROR_USAGE. The caller frees. */
cJSON *wt_selector_parse(const char *selector, GError **error);

/* Adds the selector's parts to an array. with_source gives each its text as typed, as `source`. */
bool wt_selector_append(const char *selector, bool with_source, cJSON *parts, GError **error);

/* The "=" that ends the selector in "SELECTOR=VALUE", or NULL. */
const char *wt_selector_find_end(const char *text);
