/* source/values.h: whether an edit to a line of CSS changed what it means. */
#pragma once
#include <stdbool.h>

/* True only if no tool would print the one line as the other, as one may print `white` as `#fff` or
 * `1rem` as `16px`. They must differ in a number, a hex colour or a keyword, and be alike in form.
 */
bool wt_css_values_differ(const char *before, const char *after);
