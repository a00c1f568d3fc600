/* run/error_body.h: errors that a JSON reply reports in its body. */
#pragma once

/* The message, masked and short, if body is JSON that reports an error; else NULL. The caller
 * frees. */
char *wt_error_body_read(const char *body);

/* SvelteKit answers 200 for a page's data even where a load function crashed. Returns that
 * error's message, or NULL. The caller frees. */
char *wt_error_body_read_sveltekit(const char *body);
