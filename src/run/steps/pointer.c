#include "browser/drag.h"
#include "browser/quiet.h"
#include "run/closest.h"
#include "run/internal.h"
#include "run/settle.h"
#include "run/steps/steps.h"
#include "run/target.h"

static bool parse_click(const char *argument, cJSON *fields, GError **error G_GNUC_UNUSED)
{
    const char *digits = wt_text_after(argument, "nth=");
    size_t length = digits ? strspn(digits, G_CSET_DIGITS) : 0;
    bool counted = length && length < 7 && digits[length] == ':';
    bool force = wt_json_is(fields, "kind", "force-click");
    wt_json_set(fields, "{kind:'click',selector:%s,nth:%d,force:%b}",
                counted ? digits + length + 1 : argument,
                counted ? (int)strtol(digits, NULL, 10) : 0, force);
    return true;
}

/* Following a link would cancel what the page is still saving, or is about to on a debounce. */
static bool await_writes_before_link(WtAttempt *attempt, GError **error)
{
    g_autoptr(GPtrArray) writes = wt_network_list_awaited(attempt->run->context, WT_AWAIT_WRITES);
    g_autoptr(cJSON) leaves =
        wt_element_call(&attempt->element, NULL, "leavesWork", attempt->deadline, NULL, "[%b,%d]",
                        writes->len > 0, WT_HORIZON_PRESENT_MS);
    return !cJSON_IsTrue(leaves) || wt_run_await_saves(attempt->run, error);
}

static bool attempt_gesture(WtAttempt *attempt, GError **error)
{
    WtGesture gesture = *(WtGesture *)attempt->data;
    if (gesture != WT_HOVER && !await_writes_before_link(attempt, error))
        return false;
    if (gesture == WT_CLICK || gesture == WT_DOUBLE_CLICK)
        attempt->run->target = attempt->element;
    return wt_attempt_point(attempt, gesture, error);
}

static bool attempt_forced_click(WtAttempt *attempt, GError **error)
{
    attempt->run->target = attempt->element;
    g_autoptr(cJSON) done = wt_attempt_call(attempt, "forceClick", NULL, error);
    return done != NULL;
}

static bool step_gesture(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    static const char *const kinds[] = { [WT_CLICK] = "click",
                                         [WT_DOUBLE_CLICK] = "dblclick",
                                         [WT_RIGHT_CLICK] = "rightClick",
                                         [WT_HOVER] = "hover" };
    WtGesture gesture = WT_CLICK;
    while (!wt_json_is(step->fields, "kind", kinds[gesture]))
        gesture++;
    bool force = wt_json_true(step->fields, "force");
    bool counted = !g_str_has_prefix(step->argument, wt_step_get(step, "selector")) &&
                   g_str_has_prefix(step->argument, "nth=");
    WtAction action = { force ? attempt_forced_click : attempt_gesture, force,
                        counted ? wt_json_int(step->fields, "nth") + 1 : 0, .data = &gesture };
    return wt_run_act(run, step, wt_step_get(step, "selector"), &action, deadline, error);
}

typedef struct {
    bool wanted, clicked;
} Checking;

static bool attempt_check(WtAttempt *attempt, GError **error)
{
    Checking *checking = attempt->data;
    g_autoptr(cJSON) state = wt_attempt_call(attempt, "readChecked", NULL, error);
    if (!state)
        return false;
    if (!cJSON_IsBool(state))
        return wt_fail(error, WT_ERROR_FAILED,
                       "found no checkbox, radio button or switch; try click:");
    if (cJSON_IsTrue(state) == checking->wanted)
        return true;
    if (checking->clicked) {
        attempt->obstacle = wt_obstacle_new(checking->wanted ? "still unchecked after a click"
                                                             : "still checked after a click");
        return true;
    }
    /* A styled control is often out of sight, behind its label. */
    g_autoptr(cJSON) label = wt_attempt_call(attempt, "shownLabelOf", NULL, error);
    if (!label)
        return false;
    WtElement control = attempt->element;
    if (cJSON_IsNumber(label))
        attempt->element.handle = label->valueint;
    else if (!control.visible)
        return wt_fail(error, WT_ERROR_NO_MATCH, "matched nothing");
    if (!wt_attempt_point(attempt, WT_CLICK, error))
        return false;
    attempt->element = control;
    if (attempt->obstacle)
        return true;
    checking->clicked = true;
    /* A row that leaves the list once it is ticked has been ticked. */
    g_autoptr(cJSON) after = wt_attempt_call(attempt, "readChecked", NULL, NULL);
    if (after && cJSON_IsTrue(after) != checking->wanted)
        attempt->obstacle = wt_obstacle_new("unchanged by a click");
    return true;
}

static bool step_check(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    Checking checking = { .wanted = wt_json_is(step->fields, "kind", "check") };
    return wt_run_act(run, step, wt_step_get(step, "selector"),
                      &(WtAction){ attempt_check, true, .data = &checking }, deadline, error);
}

static bool attempt_grab(WtAttempt *attempt, GError **error)
{
    const WtStep *step = attempt->step;
    g_autoptr(GArray) ends = wt_page_query(wt_run_get_page(attempt->run), wt_step_get(step, "to"),
                                           attempt->deadline, error);
    if (!ends)
        return false;
    WtDragPlan plan = { attempt->at, wt_json_get(step->fields, "toAt"),
                        wt_elements_first_visible(ends) };
    WtPoint point = { 0 };
    bool tried = wt_element_grab(&attempt->element, &plan, attempt->needs | WT_NEEDS_CLEAR, &point,
                                 &attempt->obstacle, attempt->deadline, error);
    if (tried && !attempt->obstacle)
        wt_attempt_mark(attempt, &point);
    return tried;
}

static bool attempt_drop(WtAttempt *attempt, GError **error)
{
    attempt->run->target = attempt->element;
    return wt_element_drop_on(&attempt->element, attempt->data, &attempt->obstacle,
                              attempt->deadline, error);
}

static bool step_drag(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    if (!wt_run_act(run, step, wt_step_get(step, "selector"),
                    &(WtAction){ .attempt = attempt_grab }, deadline, error))
        return false;
    if (wt_run_act(run, NULL, wt_step_get(step, "to"),
                   &(WtAction){ attempt_drop, .data = wt_json_get(step->fields, "toAt") }, deadline,
                   error))
        return true;
    /* Else the button would still be down in the steps that follow. */
    WtDeadline soon = wt_deadline_in(WT_EXPLAIN_MS);
    wt_page_cancel_drag(wt_run_get_page(run), &soon);
    return false;
}

// clang-format off
const WtStepKind wt_pointer_steps[] = {
    { { "click", "click:SEL", "Click; on a touch device, tap", .parse = parse_click, .points = true }, WT_STEP_ACTS, step_gesture },
    { { "force-click", "force-click:SEL", "Send a DOM click, even to a hidden or covered element", .parse = parse_click },
      WT_STEP_ACTS, step_gesture },
    { { "dblclick", "dblclick:SEL", "Double-click", .fields = { "selector" }, .points = true }, WT_STEP_ACTS, step_gesture },
    { { "right-click", "right-click:SEL", "Click the right button", "rightClick", .fields = { "selector" }, .points = true },
      WT_STEP_ACTS, step_gesture },
    { { "hover", "hover:SEL", "Move the pointer onto an element", .fields = { "selector" }, .points = true },
      WT_STEP_ACTS, step_gesture },
    { { "check", "check:SEL", "Tick a checkbox, radio button or switch, unless it is ticked", .fields = { "selector" } },
      WT_STEP_ACTS, step_check },
    { { "uncheck", "uncheck:SEL", "Clear one, unless it is clear", .fields = { "selector" } }, WT_STEP_ACTS, step_check },
    { { "drag", "drag:SEL=SEL", "Drag one element onto another", .fields = { "selector", "to" }, .points = true },
      WT_STEP_ACTS, step_drag },
    { .run = NULL },
};
// clang-format on
