/* Steps that press keys. */
#include "browser/keyboard.h"
#include "flow/selector.h"
#include "run/internal.h"
#include "run/steps/steps.h"
#include "run/target.h"

static bool check_key(const char *argument G_GNUC_UNUSED, cJSON *fields, GError **error)
{
    const char *key = wt_json_text(fields, "key");
    return strstr(key, "{{") || wt_keyboard_check(key, error);
}

/* A chord may hold "=" itself, as Control+= does. */
static bool parse_press(const char *argument, cJSON *fields, GError **error)
{
    const char *end = wt_keyboard_check(argument, NULL) ? NULL : wt_selector_find_end(argument);
    g_autofree char *selector = end ? g_strstrip(g_strndup(argument, end - argument)) : NULL;
    wt_json_set(fields, "{selector?:%s,key:%s}", selector, end ? end + 1 : argument);
    return check_key(argument, fields, error);
}

static bool press(WtPage *page, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    /* A key that closes its tab is never acknowledged, and must not be pressed again. */
    return wt_keyboard_press(page, wt_step_get(step, "key"), deadline, &cause) ||
           wt_error_is(cause, WT_ERROR_STALE) || wt_fail_with(error, &cause);
}

static bool attempt_press(WtAttempt *attempt, GError **error)
{
    if (!wt_element_ready(&attempt->element, attempt->needs | WT_NEEDS_ENABLED | WT_NEEDS_TYPING,
                          &attempt->obstacle, attempt->deadline, error))
        return false;
    g_autoptr(cJSON) focused =
        attempt->obstacle ? NULL : wt_attempt_call(attempt, "focusField", NULL, error);
    if (!focused)
        return wt_attempt_paused(attempt);
    attempt->run->target = attempt->element;
    return press(attempt->element.frame->page, attempt->step, attempt->deadline, error);
}

static bool step_press(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const char *selector = wt_step_get(step, "selector");
    /* The body holds whatever has the focus, and may have no height. */
    bool anywhere = !selector || g_str_equal(selector, "body");
    return wt_run_act(run, step, anywhere ? "body" : selector,
                      &(WtAction){ attempt_press, .takes_hidden = anywhere }, deadline, error);
}

static bool step_hold(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    return wt_keyboard_hold(wt_run_get_page(run), wt_step_get(step, "key"),
                            wt_json_is(step->fields, "kind", "keydown"), deadline, error);
}

// clang-format off
const WtStepKind wt_key_steps[] = {
    { { "press", "press:[SEL=]KEY", "Press a key or a chord, such as Enter or Control+a", .parse = parse_press },
      WT_STEP_ACTS, step_press },
    { { "keydown", "keydown:KEY", "Hold a key down, as for a Shift click", .fields = { "key" }, .parse = check_key },
      WT_STEP_ACTS, step_hold },
    { { "keyup", "keyup:KEY", "Let it go", .fields = { "key" }, .parse = check_key }, WT_STEP_ACTS, step_hold },
    { .run = NULL },
};
// clang-format on
