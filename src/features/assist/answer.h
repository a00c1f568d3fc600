/* features/assist/answer.h: what a model said, without its wrapping. No I/O; the caller frees. */
#pragma once
#include "base/json.h"

/* Trimmed, and without the <think> block that a reasoning model starts with. */
char *wt_answer_text(const char *reply);

/* The reply's one JSON object: all of the reply, or its only fenced block. An object inside prose
 * does not count, since the model may be quoting the page. The error (WT_ERROR_USAGE) is written
 * for the model. */
cJSON *wt_answer_parse(const char *reply, GError **error);
