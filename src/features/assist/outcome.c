#include "features/assist/outcome.h"

static const WtPhase phases[] = { WT_PHASE_BEFORE, WT_PHASE_MAIN, WT_PHASE_AFTER };

int wt_flow_find_entry(const WtFlow *flow, const cJSON *entry)
{
    int left = wt_json_int(entry, "index");
    for (size_t phase = 0; phase < G_N_ELEMENTS(phases); phase++)
        for (guint place = 0; place < flow->steps->len; place++)
            if (((const WtStep *)flow->steps->pdata[place])->phase == phases[phase] && --left == 0)
                return (int)place;
    return -1;
}

bool wt_flow_checks_after(const WtFlow *flow, int place)
{
    if (place < 0)
        return false;
    WtPhase phase = ((const WtStep *)flow->steps->pdata[place])->phase;
    if (phase != WT_PHASE_AFTER && flow->expectations->len > 0)
        return true;
    for (int later = 0; later < (int)flow->steps->len; later++) {
        const WtStep *step = flow->steps->pdata[later];
        /* A check of the clean-up says nothing about the flow itself. */
        bool follows = step->phase == phase
                           ? later > place
                           : phase == WT_PHASE_BEFORE && step->phase == WT_PHASE_MAIN;
        bool checks =
            (step->kind->flags & WT_STEP_CHECKS) && !wt_json_is(step->fields, "kind", "health");
        if (follows && checks && !step->optional)
            return true;
    }
    return false;
}
