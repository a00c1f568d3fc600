/* base/text.h: small jobs on UTF-8 strings. The caller frees each `char *`. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* The name that typed is a likely slip for, or NULL. names ends with NULL. */
const char *wt_text_nearest(const char *typed, const char *const *names);

/* "; did you mean NAME?", or "" where no name is close. */
char *wt_text_suggest(const char *typed, const char *const *names);

/* From 0 (nothing shared) to 1 (equal but for case), by edit distance. */
double wt_text_similarity(const char *left, const char *right);

/* Lower case; each run of other than letters, digits and `keep` becomes "-". */
char *wt_text_slug(const char *text, const char *keep, size_t limit);

/* At most limit bytes, cut between characters, with "…" where something was dropped. */
char *wt_text_clip(const char *text, size_t limit);

/* One clipped line with no control codes: safe for a terminal. */
char *wt_text_line(const char *text, size_t limit);

/* Keeps line breaks and tabs, and drops other control codes and colour sequences. */
char *wt_text_printable(const char *text);

/* One word for a POSIX shell, quoted only if it has to be. */
char *wt_text_shell_word(const char *text);

/* Parses digits alone, within the bounds. */
bool wt_text_to_int(const char *text, int min, int max, int *number);

/* What follows prefix in text, or NULL. Borrowed from text. */
const char *wt_text_after(const char *text, const char *prefix);

/* Whether text contains part, whatever the case of their letters. */
bool wt_text_contains_caseless(const char *text, const char *part);

/* Frees *slot and stores a copy of text, which may be NULL. */
void wt_text_set(char **slot, const char *text);

static inline const char *wt_plural(gint64 count)
{
    return count == 1 ? "" : "s";
}
