/* base/glob.h: globs for paths and URLs. Any thread. */
#pragma once
#include <stdbool.h>

/* Whether the whole of text matches, in time proportional to the product of the two lengths.
 *
 *   *         any characters but "/"
 *   **        anything; as a whole segment before a "/", also no folder at all
 *   ?         one character but "/"
 *   {a,b}     either; braces nest and hold other globs
 *   [a-z]     one character of the class ([!a-z] for the others), or that very text, so that a
 *             route folder such as app/[id] needs no escape
 *   \x        x itself
 *
 * A leading dot is not special, case counts, and a brace or bracket left open is plain text. */
bool wt_glob_match(const char *glob, const char *text);
