/* base/list.h: a loop over a GPtrArray. */
#pragma once
#include <glib.h>

/* Declares `Type *item`. The body may append to the array, which may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WT_EACH(Type, item, array)                                                                 \
    for (Type * item, **item##_at = NULL; wt_list_next(array, (void *)&item##_at, (void *)&item);)
// NOLINTEND(bugprone-macro-parentheses)

/* A for loop declares one base type, so the position lives in a pointer-sized variable. */
static inline gboolean wt_list_next(const GPtrArray *array, void *position, void *item)
{
    gsize index;
    memcpy(&index, position, sizeof index);
    if (!array || index >= array->len)
        return FALSE;
    memcpy(item, &array->pdata[index++], sizeof(void *));
    memcpy(position, &index, sizeof index);
    return TRUE;
}
