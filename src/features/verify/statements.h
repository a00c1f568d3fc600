/* features/verify/statements.h: what a line of JavaScript or Python does, as far as its text tells.
 */
#pragma once
#include "source/coverage.h"

/* Whether it does something, unlike a type or an import. */
bool wt_line_is_statement(const char *text);

/* Whether a line that ran seems never to have been got past: it throws whatever happens, or it is a
 * plain statement and the next one did not run. The app may have caught the exception in silence.
 */
bool wt_line_always_throws(const WtFileCoverage *file, const WtFunction *function, int line);

/* Whether the code at a place ran, changed or not. With no count of its own, it ran if all of its
 * line and its function did. */
bool wt_place_has_run(const WtFileCoverage *file, int line, int column);
