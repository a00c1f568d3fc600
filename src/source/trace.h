/* source/trace.h: the exceptions in a server's log or in its debug page. No I/O. Any thread.
 *
 * Each has the shape of server/probe.h: {message, how, handled, request?, frames[]}. Its frames are
 * innermost first, and name files as the text does, those of libraries too. */
#pragma once
#include "base/json.h"

/* An array, oldest first. It reads the stack traces of Node, Python, Ruby, PHP, Go and Java. */
cJSON *wt_trace_read_log(const char *text);

/* The one exception that an error reply shows with its stack, in HTML, JSON or text; else NULL. */
cJSON *wt_trace_read_reply(const char *body);
