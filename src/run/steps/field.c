#include "base/mask.h"
#include "browser/keyboard.h"
#include "run/combobox.h"
#include "run/internal.h"
#include "run/steps/steps.h"
#include "run/target.h"

static void note_password(WtRun *run, const char *value)
{
    wt_mask_add(value);
    guint index;
    if (g_ptr_array_find(run->flow->steps, run->step, &index))
        wt_json_push(run->passwords, "{step:%d,value:%s}", (int)index + 1,
                     wt_step_get(run->step, "value"));
}

/* Checks that the element is a field that may have the step's value, and keeps that out of sight.
 */
static bool admit_text(WtAttempt *attempt, bool must_take_text, GError **error)
{
    WtRun *run = attempt->run;
    const char *value = wt_step_get(attempt->step, "value");
    g_autoptr(cJSON) field = wt_attempt_call(attempt, "describeField", NULL, error);
    if (!field)
        return false;
    if (must_take_text && !wt_json_true(field, "takesText"))
        return wt_fail(error, WT_ERROR_FAILED,
                       "found %s, which takes no text; try %s:", wt_json_text(field, "name"),
                       wt_json_text(field, "verb"));
    bool password = wt_json_true(field, "password") && *value;
    if (password)
        note_password(run, value);
    if (!wt_run_check_secret(run, wt_json_text(field, "origin"), error))
        return false;
    if (wt_json_true(field, "readOnly")) {
        attempt->obstacle = wt_obstacle_new("read-only");
        return false;
    }
    if (!password && !run->step_has_secret)
        return true;
    run->typed_secret = true;
    g_autoptr(cJSON) obscured = wt_attempt_call(attempt, "obscure", NULL, error);
    return obscured != NULL;
}

static bool is_ready(WtAttempt *attempt, WtNeeds needs, GError **error)
{
    return wt_element_ready(&attempt->element,
                            attempt->needs | WT_NEEDS_ENABLED | WT_NEEDS_TYPING | needs,
                            &attempt->obstacle, attempt->deadline, error) &&
           !attempt->obstacle;
}

/* Only the editor knows its whole text, so it is asked to select that as a person would ask. */
static bool select_editor_text(WtAttempt *attempt, GError **error)
{
    g_autoptr(cJSON) selected =
        wt_keyboard_press(attempt->element.frame->page, "ControlOrMeta+a", attempt->deadline, error)
            ? wt_attempt_call(attempt, "selectEditorText", NULL, error)
            : NULL;
    return selected != NULL;
}

static bool attempt_fill(WtAttempt *attempt, GError **error)
{
    const char *value = wt_step_get(attempt->step, "value");
    g_autoptr(cJSON) prepared =
        admit_text(attempt, true, error) && is_ready(attempt, WT_NEEDS_CLEAR, error)
            ? wt_attempt_call(attempt, "prepareFill", value, error)
            : NULL;
    if (!prepared)
        return wt_attempt_paused(attempt);
    WtPage *page = attempt->element.frame->page;
    if (wt_json_true(prepared, "editor") && !select_editor_text(attempt, error))
        return false;
    /* Assigning .value would bypass a framework's input listeners. */
    return wt_json_true(prepared, "done") ||
           (*value ? wt_keyboard_insert(page, value, attempt->deadline, error)
                   : wt_keyboard_press(page, "Delete", attempt->deadline, error));
}

static bool attempt_type(WtAttempt *attempt, GError **error)
{
    g_autoptr(cJSON) focused =
        admit_text(attempt, false, error) && is_ready(attempt, WT_NEEDS_CLEAR, error)
            ? wt_attempt_call(attempt, "focusField", NULL, error)
            : NULL;
    if (!focused)
        return wt_attempt_paused(attempt);
    return wt_keyboard_type(attempt->element.frame->page, wt_step_get(attempt->step, "value"),
                            attempt->deadline, error);
}

static bool attempt_assign(WtAttempt *attempt, GError **error)
{
    g_autoptr(cJSON) set =
        admit_text(attempt, false, error) && is_ready(attempt, 0, error)
            ? wt_attempt_call(attempt, "assignValue", wt_step_get(attempt->step, "value"), error)
            : NULL;
    if (set)
        wt_json_set(attempt->run->entry, "{evalResult:{ok:true,finalDomValue:%s}}",
                    wt_json_text(set, "value"));
    return set || wt_attempt_paused(attempt);
}

static bool attempt_select(WtAttempt *attempt, GError **error)
{
    if (!is_ready(attempt, WT_NEEDS_CLEAR, error))
        return wt_attempt_paused(attempt);
    WtCombobox *combobox = attempt->data;
    if (!wt_combobox_find(&attempt->element, combobox, attempt->deadline, error))
        return false;
    if (combobox->element.frame)
        return true;
    g_autoptr(cJSON) chosen =
        wt_attempt_call(attempt, "selectOption", wt_step_get(attempt->step, "value"), error);
    return chosen || wt_attempt_paused(attempt);
}

static bool step_select(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    WtCombobox combobox = { 0 };
    return wt_run_act(run, step, wt_step_get(step, "selector"),
                      &(WtAction){ attempt_select, .data = &combobox }, deadline, error) &&
           (!combobox.element.frame ||
            wt_combobox_choose(run, &combobox, wt_step_get(step, "value"), deadline, error));
}

static bool step_field(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    WtAction action = { .attempt = wt_json_is(step->fields, "kind", "fill") ? attempt_fill
                                                                            : attempt_type };
    if (wt_json_is(step->fields, "kind", "reactFill"))
        action = (WtAction){ attempt_assign, .takes_hidden = true };
    const char *selector = wt_step_get(step, "selector");
    /* Keys for the page as a whole, whose body may have no height. */
    action.takes_hidden |= g_str_equal(selector, "body");
    return wt_run_act(run, step, selector, &action, deadline, error);
}

// clang-format off
const WtStepKind wt_field_steps[] = {
    { { "fill", "fill:SEL=VALUE", "Replace a field's text", .fields = { "selector", "value" } }, WT_STEP_ACTS, step_field },
    { { "type", "type:SEL=TEXT", "Type key by key, after any text that is there", .fields = { "selector", "value" } },
      WT_STEP_ACTS, step_field },
    { { "select", "select:SEL=VALUE", "Choose an option of a <select> or a combobox by its value or label",
        .fields = { "selector", "value" } }, WT_STEP_ACTS, step_select },
    { { "react-fill", "react-fill:SEL=VALUE", "Set a value by script, then send input, change and blur", "reactFill",
        .fields = { "selector", "value" } }, WT_STEP_ACTS, step_field },
    { .run = NULL },
};
// clang-format on
