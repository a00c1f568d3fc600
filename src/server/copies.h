/* server/copies.h: a server may hold several copies of one file, from before and after an edit, and
 * the browser may hold another. This makes one coverage of them. */
#pragma once
#include "source/coverage.h"

typedef struct {
    WtFileCoverage *file; /* in a coverage from wt_copies_new_coverage */
    bool current;         /* its text is the file's */
    bool active;          /* some of it ran during the run */
    bool hot;             /* its process loads a module anew when a request needs it */
} WtCopy;

typedef struct WtCopies WtCopies;

/* changes may be NULL. */
WtCopies *wt_copies_new(WtChanges *changes);
void wt_copies_free(WtCopies *copies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtCopies, wt_copies_free)

/* An empty coverage, which lasts as long as copies. */
WtCoverage *wt_copies_new_coverage(WtCopies *copies);

/* Older copies come first. */
void wt_copies_add(WtCopies *copies, const WtCopy *copy);

/* Adds the copies that count to coverage, which has the browser's side already. */
void wt_copies_report(const WtCopies *copies, WtCoverage *coverage);
