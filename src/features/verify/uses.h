/* features/verify/uses.h: unchanged code that depends on a change. Deleting a function or editing a
 * constant breaks nothing until one of its users runs. Names are matched as text. */
#pragma once
#include "features/verify/sources.h"
#include "source/changes.h"

typedef struct {
    const WtChange *change;
    char *name;
    int changed_line; /* in the name's value; 0 if the change has removed the name */
    char *path;       /* of the file that uses it */
    int line, column;
} WtUse;

/* An empty array that frees the WtUse put in it. */
GPtrArray *wt_uses_new(void);

/* Adds the uses of what a loaded change removed, and of the top-level values that it edited. */
void wt_uses_find(GPtrArray *uses, const WtChange *change, const GPtrArray *sources);
