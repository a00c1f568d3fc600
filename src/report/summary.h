/* report/summary.h: a suite's result as text. Any thread. The caller frees each result. */
#pragma once
#include "result/result.h"

/* The verdict, the causes and the warnings within the output limits; then page, unless NULL. */
void wt_summary_append_terminal(GString *text, const WtResult *sealed, const char *page);

char *wt_summary_junit(const WtResult *sealed);
char *wt_summary_markdown(const WtResult *sealed);

/* The parts that those share, which take the result's JSON. */

/* "FAIL 2 of 12 journeys failed, 1 flaky (3.2 s)", and its middle alone. */
char *wt_summary_headline(const cJSON *suite);
char *wt_summary_counts(const cJSON *suite);

/* One line: the entry's name, and its device if it has one. */
char *wt_summary_label(const cJSON *entry);

/* "/a, /b and 7 more": the labels of a cause's first entries. */
char *wt_summary_places(const cJSON *suite, const cJSON *cause, int shown);

/* A finding's sentence: its `text` if it is an entry's, else its message. Borrowed. */
const char *wt_summary_get_text(const cJSON *finding);

/* That sentence, the place and the details, a line for each. */
char *wt_summary_describe(const cJSON *finding);

/* What went wrong in the entry's last failed attempt. Borrowed; NULL if none failed. */
const cJSON *wt_summary_get_problems(const cJSON *entry);
