/* source/take.h: what V8 counted in one script between two takes. Read-only once made. */
#pragma once
#include "base/json.h"

typedef struct {
    int start, end; /* offsets in UTF-16 units */
    double count;
} WtCountedRange;

typedef struct {
    const char *name;
    bool has_blocks;
    /* Its part of the take's ranges: the whole function, and then blocks, outer ones first. */
    guint first_range, range_count;
} WtCountedFunction;

typedef struct {
    GArray *functions; /* of WtCountedFunction, each with at least one range */
    GArray *ranges;    /* of WtCountedRange */
    GStringChunk *names;
    bool lacks_throws; /* not all the exceptions of that time are known; its maker sets this */
} WtTake;

/* Both read a script's `functions` in V8's coverage format, and leave out what is malformed. A
 * bundle's are megabytes of text, which the first reads with no tree. */
WtTake *wt_take_parse(const char *functions);
WtTake *wt_take_from_json(const cJSON *functions);

void wt_take_free(WtTake *take);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtTake, wt_take_free)
