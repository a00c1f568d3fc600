/* source/excerpt.h: the source around a line, for a report. Any thread. */
#pragma once
#include "base/json.h"
#include "source/diff.h"

/* {firstLine, lines[]}, or NULL if text has no such line. Unless is_public says that a browser gets
 * this code, the lines beside that one lose their strings and comments, where a server's keys would
 * be. The caller frees. */
cJSON *wt_excerpt_new(const WtLines *text, int line, bool is_public);
