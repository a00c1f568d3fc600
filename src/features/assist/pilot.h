/* features/assist/pilot.h: the model at the controls, from a goal to the plain steps that reach it.
 */
#pragma once
#include "features/assist/choice.h"
#include "features/assist/consult.h"
#include "features/assist/view.h"

typedef struct WtPilot WtPilot;

/* Borrows every member. */
struct WtPilot {
    WtConsult consult;
    const char *goal; /* with its placeholders unfilled */
    const cJSON *values;
    cJSON *steps;        /* those taken so far, to which it adds */
    const char *setback; /* why a replay of those stopped, or NULL */

    /* Optional: rules to add, and a test of an answer that says "done". The model is told of its
     * WT_ERROR_USAGE and carries on. */
    const char *more_rules;
    bool (*accept)(WtPilot *pilot, const WtScope *scope, const cJSON *answer, GError **error);
    void *data;
};

/* Passes once the model has seen the goal reached. */
bool wt_pilot_reach_goal(WtPilot *pilot, GError **error);

/* Whether the model may carry on after a step's error. Not after a timeout: the step may have had
 * its effect, which the saved steps would then lack. */
bool wt_pilot_can_recover(const GError *error);
