/* source/diff.h: source text as lines, and how two versions of it differ. Any thread.
 * Lines count from 1. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *text; /* valid UTF-8 with no BOM and "\n" line ends */
    int count;
    /* private, and made on first use: most of a bundle's files are only compared whole */
    char **lines;
    char *digest;
} WtLines;

WtLines *wt_lines_new(const char *text);

/* NULL for a file that is missing, binary or over WT_FILE_LIMIT. */
WtLines *wt_lines_read(const char *path);
void wt_lines_free(WtLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtLines, wt_lines_free)

/* Borrowed; "" outside the text. */
const char *wt_lines_get(const WtLines *lines, int line);

/* The text's SHA-256 in hexadecimal. Borrowed. */
const char *wt_lines_get_digest(const WtLines *lines);

/* A side with no lines starts at the line that follows the gap. */
typedef struct {
    int old_start, old_count;
    int new_start, new_count;
} WtHunk;

/* Every WtHunk in order, with no context. The caller frees the array. */
GArray *wt_diff(const WtLines *old, const WtLines *new);

/* The hunk that holds a line of the new text, or NULL. */
const WtHunk *wt_diff_find(const GArray *hunks, int new_line);

/* Where a line is in the other version. A line of a hunk gets the nearest one of its other side. */
int wt_diff_to_new(const GArray *hunks, int old_line);
int wt_diff_to_old(const GArray *hunks, int new_line);

/* Whether a hunk overlaps those new lines. A gap counts as the line that follows it. */
bool wt_diff_touches(const GArray *hunks, int start, int count);

/* Appends "4" or "4-7". */
void wt_span_print(GString *text, int first, int last);
