/* run/parts.h: a run that is performed and judged in parts, on a page that stays open between them.
 *
 *     WtRun *run = wt_run_open(engine, flow, &(WtRunOptions){ .in_parts = true }, error);
 *     wt_run_perform(run);
 *     first = wt_run_judge_part(run, error);
 *     wt_run_perform_more(run, more, error);
 *     second = wt_run_judge_part(run, error);
 *     whole = wt_run_close(run, error);
 *
 * Each part has a result of its own, in which its steps count from 1. What the page does between
 * two parts belongs to the later one. Features keep their state, and get the hooks from flow_done
 * to run_judged once for each part. */
#pragma once
#include "run/run.h"

/* Judges and seals what has happened since the last such call, and leaves the page open. NULL is
 * evidence that could not be written. The caller frees. */
WtResult *wt_run_judge_part(WtRun *run, GError **error);

/* After that: does the steps of more, and judges its expectations, on the page as it is. It takes
 * over more, and gives it the first flow's URL and settings. False is a wrong call, for which
 * nothing was done. */
bool wt_run_perform_more(WtRun *run, WtFlow *more, GError **error);

/* Between parts: sleeps, and records what the page does, until done says so. Another thread that
 * makes it true calls wt_context_wake. False if the browser has gone, or after Ctrl-C. */
bool wt_run_idle(WtRun *run, bool (*done)(void *data), void *data, GError **error);

/* Whether there is a page on which more steps could be done. */
bool wt_run_can_go_on(WtRun *run);

/* Whether the part under way is to be followed by another. False for a run that has no parts. */
bool wt_run_goes_on(const WtRun *run);

/* Whether the part under way follows another. */
bool wt_run_is_resumed(const WtRun *run);

/* The flow that does the run again: the steps that passed so far, without those that only read, and
 * the expectations that held. For a run with no parts, its own flow. */
const WtFlow *wt_run_get_replay(const WtRun *run);

/* For run_resume: what aborted the part before its steps, such as a build error, has been mended.
 */
void wt_run_take_back_abort(WtRun *run);

/* For run_resume: the app's source has changed since the last part. What was expected or went wrong
 * before then may no longer be true. */
void wt_run_note_edit(WtRun *run);
bool wt_run_follows_edit(const WtRun *run);
