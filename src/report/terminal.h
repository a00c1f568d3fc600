/* report/terminal.h: a run's verdict as short text. Any thread. */
#pragma once
#include "result/result.h"

/* Appends the verdict line, the problems, the warnings and any output that steps asked for, within
 * the output limits; then the paths of its pictures, and last report_path, unless it is NULL. */
void wt_terminal_print_run(GString *text, const WtResult *result, const char *report_path);

/* A problem or a warning of result's JSON as a sentence, with its step. The caller frees. */
char *wt_terminal_describe_finding(const WtResult *result, const cJSON *finding);

/* The line with the command that accepts new baselines, if a result or a suite's entry has one. */
void wt_terminal_print_accept(GString *text, const cJSON *owner);
