/* source/excerpt.h: the source around a line, for a report. Any thread. */
#pragma once
#include "base/json.h"
#include "source/diff.h"

/* {firstLine, lines[]}, masked; or NULL if text has no such line. The caller frees. */
cJSON *wt_excerpt_new(const WtLines *text, int line);
