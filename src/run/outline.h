/* run/outline.h: a page's survey as short text. */
#pragma once
#include "base/json.h"

#define WT_OUTLINE_BYTES 2000

/* One line for each item of a survey (browser/survey.h), with repeated rows folded, in about limit
 * bytes. The caller frees. */
char *wt_outline_print(const cJSON *survey, size_t limit);
