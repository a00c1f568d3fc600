/* report/terminal.h: a run's verdict as short text. Any thread. */
#pragma once
#include "base/json.h"

/* Appends the verdict line, the problems, the warnings and any output that steps asked for, within
 * the output limits; then report_path, unless it is NULL, as the last line. */
void wt_terminal_print_run(GString *text, const cJSON *result, const char *report_path);

/* One of result's problems or warnings as a sentence, with its step. The caller frees. */
char *wt_result_describe_finding(const cJSON *result, const cJSON *finding);

/* The absolute path of the picture that best shows a failure, or NULL. The caller frees. */
char *wt_result_failure_picture(const cJSON *result);
