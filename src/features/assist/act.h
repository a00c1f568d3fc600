/* features/assist/act.h: the step act:GOAL, which replays saved steps or lets the model choose
 * them. */
#pragma once
#include "features/assist/pilot.h"

/* Has the model choose afresh in run's act steps, and saves nothing. reach_goal gets a pilot that
 * is ready, which it may change before it calls wt_pilot_reach_goal. For WtRunOptions.prepare. */
void wt_act_take_over(WtRun *run, bool (*reach_goal)(WtPilot *pilot, GError **error), void *data);
