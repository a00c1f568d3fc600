/* run/outline.h: a page's survey as short text. */
#pragma once
#include "base/json.h"

#define WT_OUTLINE_BYTES 2000

/* One line for each item of a survey (browser/survey.h), with repeated rows folded, in about limit
 * bytes. The caller frees. */
char *wt_outline_print(const cJSON *survey, size_t limit);

/* folded is the number of rows in the fold that ends with this item, else 0. */
typedef void (*WtFoldVisitor)(const cJSON *item, bool is_folded, int folded, void *data);

/* Visits each item in order, and says whether it is in a row that repeats those before it. A list
 * of single links is folded only with folds_menus. */
void wt_outline_fold(const cJSON *survey, bool folds_menus, WtFoldVisitor visit, void *data);
