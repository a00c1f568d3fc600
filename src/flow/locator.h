/* flow/locator.h: Playwright's locators as people type them: page.getByRole('link').first(). */
#pragma once
#include "base/json.h"

bool wt_locator_starts(const char *text);

/* Where the locator at text ends: at ">>", at the text's end or, if asked, at a free "=". */
const char *wt_locator_find_end(const char *text, bool stop_at_equals);

/* Adds the parts of flow/selector.h that the locator stands for. Those of a getBy… have
 * `locator: true`, and one that leads into a frame has `frame: true`. Only locators give:
 *   has-text     pattern, negated
 *   has          parts, negated
 *   and, or      parts */
bool wt_locator_parse(const char *text, cJSON *parts, GError **error);
