/* source/kind.h: what a file is, by its name, and which of its lines are code. Any thread. */
#pragma once
#include "source/diff.h"
#include <string.h>

typedef enum {
    WT_FILE_OTHER = 0,
    WT_FILE_SCRIPT = 1 << 0,
    WT_FILE_STYLE = 1 << 1,
    WT_FILE_COMPONENT = 1 << 2, /* script, markup and style in one, such as .vue */
    WT_FILE_PAGE = 1 << 3,      /* HTML, or a server's template for it */
} WtFileKind;

WtFileKind wt_file_kind(const char *path);

/* Whether a probe could count the file's lines: JavaScript, what compiles to it, and Python. */
bool wt_file_may_run_on_server(const char *path);

/* Whether it is prose, a picture or a test. Any other file may be a server's code, a template or a
 * setting. */
bool wt_file_is_inert(const char *path);

/* Whether it is named as a test, or lies in a folder of tests. */
bool wt_file_is_test(const char *path);

/* Whether a path, a URL or a source map's name is a library's or a bundler's own code. */
bool wt_is_vendor(const char *name);

/* The path in a URL or a source map's name: decoded, with no scheme, host or query. The caller
 * frees. */
char *wt_name_to_path(const char *name);

/* Its last segment. Borrowed. */
const char *wt_path_base(const char *path);

/* For each line from 1, whether it has more than comments. Punctuation and closing tags count only
 * with signs. The caller frees. */
bool *wt_lines_find_code(const WtLines *lines, bool signs);

/* text with one byte for each UTF-16 unit, so that a browser's offsets index it. Other characters
 * than ASCII become "_". The caller frees. */
char *wt_units_new(const char *text);

/* Since GLib 2.76, g_str_has_prefix measures all of its text, which here may be megabytes. */
static inline bool wt_code_starts_with(const char *code, const char *prefix)
{
    return strncmp(code, prefix, strlen(prefix)) == 0;
}

/* The place in UTF-8 text that is so many UTF-16 units in, or else its end. */
const char *wt_units_skip(const char *text, int units);
