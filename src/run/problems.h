/* run/problems.h: a run's problems and warnings, counted. run/run.h has what features use. */
#pragma once
#include "run/run.h"

typedef struct WtProblems WtProblems;

WtProblems *wt_problems_new(void);
void wt_problems_free(WtProblems *findings);

/* As wt_run_report, where --allow may match `about` too, such as a full URL or a stack. */
cJSON *wt_run_report_about(WtRun *run, WtKind kind, const char *message, const char *about);

/* Takes back one report. */
void wt_finding_retract(cJSON *finding);

void wt_finding_add_detail(cJSON *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives finding the `source` and `details` that origin has when the run ends. Both must last. */
void wt_finding_follow(WtRun *run, cJSON *finding, const cJSON *origin);

/* Does that, drops what was retracted, and puts causes first. */
void wt_problems_finish(WtRun *run);
