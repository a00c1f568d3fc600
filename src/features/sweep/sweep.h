/* features/sweep/sweep.h: many pages checked side by side, as entries of a suite.
 *
 * Each page gets its own packs, and whichever of wt_sweep_options, --concurrency and the engine's
 * flags the call has. */
#pragma once
#include "suite/pages.h"
#include "suite/suite.h"

/* --pack, --expect, --step, --persist, --retries and --fail-fast. */
extern const WtOption wt_sweep_options[];

/* Finds what would make the sweep a wrong call, with no browser. list may still be empty. */
bool wt_sweep_check(const WtPageList *list, GError **error);

/* Adds each page to suite as a "page" entry, runs it and records it; its picture and its JSON go
 * into the suite's folder. The caller finishes the suite, after an error too: that is one which
 * ended the sweep early, such as no browser or a full disk. */
bool wt_sweep_run(const WtPageList *list, WtSuite *suite, GError **error);
