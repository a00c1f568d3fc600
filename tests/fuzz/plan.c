/* The input is a plan's JSON, or else one step string. */
#include "../support/fuzz.h"

#include "flow/action.h"
#include "flow/plan.h"

static void check_plan(const cJSON *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) journey = wt_plan_to_journey(file, &error);
    fuzz_check_outcome(journey, error);
    if (!cJSON_IsObject(journey))
        return;
    WT_JSON_EACH(step, wt_json_get(journey, "steps"))
        g_assert_false(cJSON_IsObject(step));
    for (WtPlanUse use = WT_PLAN_EXACT; use <= WT_PLAN_OUTLINE; use++) {
        g_autoptr(GError) refusal = NULL;
        g_autoptr(cJSON) plan = wt_plan_from_journey(file, use, &refusal);
        fuzz_check_outcome(plan, refusal);
    }
}

/* Once a step has been through both translations, they change it no more. */
static void check_step(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) step = wt_action_from_text(text, &error);
    fuzz_check_outcome(step, error);
    g_autofree char *once = step ? wt_action_to_text(step, NULL) : NULL;
    if (!once)
        return;
    g_autoptr(cJSON) again = wt_action_from_text(once, &error);
    g_assert_no_error(error);
    g_autofree char *twice = wt_action_to_text(again, NULL);
    g_assert_cmpstr(twice, ==, once);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(cJSON) file = wt_json_parse(text, "plan", NULL);
    if (file)
        check_plan(file);
    else
        check_step(text);
    return 0;
}
