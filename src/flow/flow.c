#include "flow/flow.h"

#include "base/list.h"
#include "base/text.h"
#include "flow/policy.h"

WtFlow *wt_flow_new(const char *url)
{
    WtFlow *flow = g_new0(WtFlow, 1);
    flow->url = g_strstrip(g_utf8_make_valid(url, -1));
    flow->steps = g_ptr_array_new_with_free_func((GDestroyNotify)wt_step_free);
    flow->expectations = g_ptr_array_new_with_free_func((GDestroyNotify)wt_expectation_free);
    flow->allow = g_ptr_array_new_with_free_func(g_free);
    flow->extra = cJSON_CreateObject();
    return flow;
}

WtFlow *wt_flow_copy(const WtFlow *flow)
{
    WtFlow *copy = wt_flow_new(flow->url);
    copy->name = g_strdup(flow->name);
    copy->fail_on = g_strdup(flow->fail_on);
    copy->device = g_strdup(flow->device);
    copy->persist_ms = flow->persist_ms;
    WT_EACH(const WtStep, step, flow->steps)
        g_ptr_array_add(copy->steps, wt_step_copy(step));
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        wt_flow_add_expectation(copy, expectation->text, NULL);
    WT_EACH(const char, rule, flow->allow)
        g_ptr_array_add(copy->allow, g_strdup(rule));
    wt_json_set(copy->extra, "%j", flow->extra);
    return copy;
}

void wt_flow_free(WtFlow *flow)
{
    g_free(flow->name);
    g_free(flow->url);
    g_ptr_array_unref(flow->steps);
    g_ptr_array_unref(flow->expectations);
    g_free(flow->fail_on);
    g_ptr_array_unref(flow->allow);
    g_free(flow->device);
    cJSON_Delete(flow->extra);
    g_free(flow);
}

bool wt_flow_add_step(WtFlow *flow, WtPhase phase, const char *text, GError **error)
{
    if (flow->steps->len >= WT_STEP_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "a flow may have at most 1,000 steps");
    WtStep *step = wt_step_parse(text, error);
    if (!step)
        return false;
    step->phase = phase;
    g_ptr_array_add(flow->steps, step);
    return true;
}

bool wt_flow_add_expectation(WtFlow *flow, const char *text, GError **error)
{
    WtExpectation *expectation = wt_expectation_parse(text, error);
    if (expectation)
        g_ptr_array_add(flow->expectations, expectation);
    return expectation != NULL;
}

bool wt_flow_set_fail_on(WtFlow *flow, const char *list, GError **error)
{
    g_autoptr(WtPolicy) trial = wt_policy_new();
    wt_text_set(&flow->fail_on, list);
    return wt_policy_fail_on(trial, list, error);
}

bool wt_flow_add_allow(WtFlow *flow, const char *rule, GError **error)
{
    g_autoptr(WtPolicy) trial = wt_policy_new();
    g_ptr_array_add(flow->allow, g_strdup(rule));
    return wt_policy_allow(trial, rule, error);
}

bool wt_flow_has_step(const WtFlow *flow, const char *name)
{
    WT_EACH(const WtStep, step, flow->steps)
        if (g_str_equal(step->kind->grammar.name, name))
            return true;
    return false;
}

bool wt_flow_has_expectation(const WtFlow *flow, const char *kind)
{
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        if (wt_json_is(expectation->fields, "kind", kind))
            return true;
    WT_EACH(const WtStep, step, flow->steps)
        if (wt_json_is(step->fields, "expectation.kind", kind))
            return true;
    return false;
}

bool wt_flow_has_own_start(const WtFlow *flow)
{
    WT_EACH(const WtStep, step, flow->steps)
        if (step->phase == WT_PHASE_BEFORE && !wt_json_is(step->fields, "kind", "api"))
            return wt_json_is(step->fields, "kind", "goto") ||
                   wt_json_is(step->fields, "kind", "use");
    return true;
}

cJSON *wt_flow_to_json(const WtFlow *flow)
{
    static const char *const keys[] = {
        [WT_PHASE_MAIN] = "steps", [WT_PHASE_BEFORE] = "before", [WT_PHASE_AFTER] = "after"
    };
    cJSON *json = wt_json_new("{url:%s,steps:[],expectations:[]}", flow->url);
    WT_EACH(const WtStep, step, flow->steps)
        if (!step->from)
            wt_json_push(wt_json_ensure_array(json, keys[step->phase]), "%s", step->text);
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        wt_json_push(wt_json_get(json, "expectations"), "%s", expectation->text);
    return json;
}
