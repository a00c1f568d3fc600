/* project/ask.h: questions to the person at the terminal. They go to stderr. */
#pragma once
#include "base/error.h"

/* Whether both stdin and stdout are terminals. */
bool wt_ask_possible(void);

/* The trimmed answer, or fallback for a blank one; the caller frees. End of input is
 * WT_ERROR_INTERRUPTED. */
char *wt_ask_text(const char *question, const char *fallback, GError **error);

/* Asks until the answer is one of choices ("on|ask|off"), or the start of just one. */
char *wt_ask_choice(const char *question, const char *choices, const char *fallback,
                    GError **error);

/* *answer holds the default. */
bool wt_ask_yes(const char *question, bool *answer, GError **error);

/* Typed without echo on a terminal; else all of stdin, less its last line break. */
char *wt_ask_secret(const char *name, GError **error);
