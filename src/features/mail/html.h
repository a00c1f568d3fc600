/* features/mail/html.h: what a reader sees of an HTML mail. No I/O. */
#pragma once
#include "base/json.h"

/* The text, one block to a line; the caller frees. Appends {url, label} to links for each anchor.
 */
char *wt_message_read_html(const char *html, cJSON *links);
