/* features/mail/message.h: a MIME message, decoded. No I/O; any thread. */
#pragma once
#include "base/json.h"

/* Never fails; the caller owns the result, whose strings are UTF-8:
 *   from, subject
 *   text           the plain parts, or else the words of the HTML parts
 *   htmlText?      the words of the HTML parts, where there is a plain part too
 *   links[]        {url, label}: the http(s) links of all parts, in order, each once
 *   attachments[]  their names */
cJSON *wt_message_parse(GBytes *raw);
