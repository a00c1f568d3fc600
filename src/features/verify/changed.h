/* features/verify/changed.h: which files and lines of a diff can matter to the app. */
#pragma once
#include "source/changes.h"

typedef enum {
    WT_LINE_NONE,
    WT_LINE_GAP, /* code was taken away just before it */
    WT_LINE_UNOBSERVED,
    WT_LINE_NOT_RUN,
    WT_LINE_PARTLY,
    WT_LINE_RAN,
} WtLineState;

/* A state for each line: WT_LINE_UNOBSERVED for all changed code, and the gaps. The caller frees.
 */
WtLineState *wt_change_mark_lines(const WtChange *change);

/* Whether it is in a language whose lines can be followed. */
bool wt_file_is_code(const char *path);

/* Whether it is for the build, the database or the type checker. */
bool wt_file_is_tooling(const char *path);

/* Whether a loaded change is to code that no page is expected to run. */
bool wt_change_is_never_loaded(const WtChange *change);

/* Whether a change can matter to the app, as one to prose, a test or a comment cannot. */
bool wt_change_needs_proof(WtChanges *changes, const WtChange *change);
