/* features/verify/markup.h: what a line of a template, a component or a style sheet asks of a page.
 * It is read loosely, since it only steers the search. */
#pragma once
#include "base/json.h"
#include "source/changes.h"

#define WT_PHRASE_LIMIT 200

/* The line on which the element around a line opens, or 0. names is such as "script|style". */
int wt_markup_find_element(const WtLines *lines, int line, const char *names);

/* The plain texts of a line, between its tags and in its quotes. With only_markup, the only quoted
 * ones are ids, classes and the attributes that a person reads. The caller frees. */
cJSON *wt_markup_list_texts(const char *line, bool only_markup);

/* What the CSS rule around a line needs in order to match. The caller frees.
 *   selectors[]   [{css, verb}]: css has no state, and verb is "hover", "focus" or ""
 *   names[]       the classes and ids in those
 *   width?, colorScheme?, reducedMotion? */
cJSON *wt_markup_read_rule(const WtLines *lines, int line);

/* Whether these lines have an event attribute, such as onclick, that the old text lacked. */
bool wt_markup_adds_handler(const WtChange *change, int first, int last);

/* Whether a line of a template starts a condition or a loop; and whether it prints a value. */
bool wt_markup_opens_branch(const char *line);
bool wt_markup_computes(const char *line);
