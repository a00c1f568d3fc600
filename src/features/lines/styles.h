/* features/lines/styles.h: the step `styles:`, which says why an element looks as it does. */
#pragma once
#include "features/lines/errors.h"

bool wt_styles_explain(const WtSourceLookup *lookup, const WtStep *step, const WtDeadline *deadline,
                       GError **error);
