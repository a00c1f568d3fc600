/* features/mail/extract.h: the one link or code that a parsed message asks its reader to use. No
 * I/O. */
#pragma once
#include "base/json.h"

/* Borrowed from message; NULL if it has no link but such as "unsubscribe". With `part`, only
 * links whose URL or label contains it count, and any of them may be taken. */
const char *wt_extract_link(const cJSON *message, const char *part);

/* The caller frees. NULL where no number or word looks like a one-time code. */
char *wt_extract_code(const cJSON *message);
