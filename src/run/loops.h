/* run/loops.h: pages that load or fetch one address over and over, with no pause and no input. */
#pragma once
#include "browser/network.h"
#include "run/run.h"

struct WtLoops *wt_loops_new(WtRun *run);
void wt_loops_free(struct WtLoops *loops);

/* Takes each stage of each request, and reports a loop once it is sure of it. */
void wt_loops_note(struct WtLoops *loops, WtRequest *request, WtRequestStage stage);

/* Where a repetition is under way, waits until it has ended or has proved to be a loop. */
void wt_loops_await(struct WtLoops *loops);
