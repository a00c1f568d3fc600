/* cmd/outcome.h: how a command ends with a result. No command decides an exit status itself. */
#pragma once
#include "cmd/command.h"
#include "run/engine.h"
#include "suite/suite.h"

/* Takes over result, which gives outcome its exit status, its JSON and its picture of a failure.
 * Where the JSON is already {runs[]}, result joins that list and the worst status counts. */
void wt_outcome_take(WtOutcome *outcome, WtResult *result);

/* The same for a run, whose report it also writes and whose verdict it prints. */
bool wt_outcome_take_run(WtOutcome *outcome, WtResult *result, GError **error);

/* The same for a suite, which it lets the engine's features add to, seals and writes. engine and
 * rerun may be NULL. */
bool wt_outcome_take_suite(WtOutcome *outcome, WtEngine *engine, WtSuite *suite,
                           const WtRerun *rerun, GError **error);

/* Runs flow on each of its devices, and takes each result. */
bool wt_outcome_run_flow(WtOutcome *outcome, WtEngine *engine, const WtFlow *flow,
                         WtEvidence evidence, GError **error);

/* Appends label, and then line: masked, shortened and without line breaks. */
void wt_outcome_print_line(GString *text, const char *label, const char *line);

/* Appends the steps and expectations of a journey that has just been saved, as such lines. */
void wt_outcome_print_journey(GString *text, const cJSON *journey);
