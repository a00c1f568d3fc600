/* source/counts.h: V8's counts for one script, turned into coverage of its sources. */
#pragma once
#include "source/coverage.h"
#include "source/take.h"

typedef struct WtCounts WtCounts;

/* served must outlive it. It finds the functions of all its files, and marks only in those whose
 * lines its tree counts. */
WtCounts *wt_counts_new(const WtServed *served);
void wt_counts_free(WtCounts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtCounts, wt_counts_free)

/* Leaves out the functions of other code than the project's, which are most of a bundle. They are
 * only needed to follow an exception. */
void wt_counts_skip_libraries(WtCounts *counts);

/* With blocks, a function that has no counts for its blocks proves nothing. */
void wt_counts_add_take(WtCounts *counts, const WtTake *take, bool blocks);

/* Adds functions that earlier takes found, as not run. With loaded, what those takes counted for
 * the top level of each module is added too. */
void wt_counts_add_outline(WtCounts *counts, const WtTake *outline, bool loaded);

/* Takes back what the last take counted for the code that an exception at offset passed over.
 * Returns whether the exception went on to the function's caller. */
bool wt_counts_add_throw(WtCounts *counts, int offset);

typedef enum {
    WT_CATCH_NONE,
    WT_CATCH_IDLE, /* it did not run in the last take */
    WT_CATCH_RAN,
} WtCatch;

/* The `catch` of the same function that would get an exception at offset. */
WtCatch wt_counts_find_catch(const WtCounts *counts, int offset);

void wt_counts_report(const WtCounts *counts, WtCoverage *coverage);
