/* What ActionPlans need of a page beyond the built-in steps: long waits,
 * captures and `gone`. */
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/action.h"
#include "run/feature.h"

#define DEFAULT_DEADLINE_S 300
#define DEFAULT_EVERY_S 5

static bool parse_wait(const char *argument, cJSON *fields, GError **error)
{
    g_autoptr(cJSON) step = wt_action_parse("wait-until", argument, error);
    if (!step)
        return false;
    double deadline = wt_json_number(step, "deadline_s");
    double every = wt_json_number(step, "every_s");
    deadline = deadline > 0 ? deadline : DEFAULT_DEADLINE_S;
    wt_json_set(fields, "{selector:%s,deadlineS:%f,everyS:%f,reload:%b,stopOn:[]}",
                wt_json_text(step, "selector"), deadline,
                every > 0 ? every : MIN(DEFAULT_EVERY_S, deadline / 4),
                wt_json_true(step, "reload"));
    WT_JSON_EACH(selector, wt_json_get(step, "fail_on"))
        wt_json_push(wt_json_get(fields, "stopOn"), "{selector:%j}", selector);
    return true;
}

/* A page that is between documents shows nothing yet. */
static bool look_for(WtRun *run, const cJSON *target, bool *shown, GError **error)
{
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->goto_ms);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) elements =
        wt_page_query(wt_run_get_page(run), wt_json_text(target, "selector"), &deadline, &cause);
    *shown = elements && wt_elements_first_visible(elements);
    return elements || wt_error_is(cause, WT_ERROR_STALE) || wt_fail_with(error, &cause);
}

/* The failures are read last, so that one which came with the wanted element
 * still counts. */
static bool look_once(WtRun *run, const WtStep *step, bool *done, GError **error)
{
    if (!look_for(run, step->fields, done, error))
        return false;
    WT_JSON_EACH(failure, wt_json_get(step->fields, "stopOn")) {
        bool shown;
        if (!look_for(run, failure, &shown, error))
            return false;
        if (shown)
            return wt_fail(error, WT_ERROR_FAILED, "saw the process fail: %s appeared",
                           wt_json_text(failure, "selector"));
    }
    return true;
}

static bool watch(WtRun *run, const WtStep *step, const WtDeadline *until, bool *done,
                  GError **error)
{
    while (look_once(run, step, done, error)) {
        g_autoptr(GError) cause = NULL;
        if (*done || wt_deadline_passed(until))
            return true;
        if (!wt_run_await_change(run, until, &cause) && !wt_error_is(cause, WT_ERROR_TIMEOUT))
            return wt_fail_with(error, &cause);
    }
    return false;
}

static bool run_wait(WtRun *run, const WtStep *step, const WtDeadline *usual G_GNUC_UNUSED,
                     GError **error)
{
    double seconds = wt_json_number(step->fields, "deadlineS");
    bool reloads = wt_json_true(step->fields, "reload");
    int round_ms = (int)(1000 * (reloads ? wt_json_number(step->fields, "everyS") : seconds));
    WtDeadline deadline = wt_deadline_in((int)(1000 * seconds));
    g_autoptr(WtStep) reload = wt_step_parse("reload", NULL);
    for (int count = 0;; count++) {
        WtDeadline round = wt_deadline_within(&deadline, round_ms);
        bool done;
        if (!watch(run, step, &round, &done, error))
            return false;
        if (done)
            return true;
        if (wt_deadline_passed(&deadline) || !reloads) {
            g_autofree char *how = g_strdup_printf(", with %d reload%s", count, wt_plural(count));
            return wt_fail(error, WT_ERROR_FAILED, "did not see it in %g s%s", seconds,
                           reloads ? how : "");
        }
        if (!wt_run_perform_step(run, reload, error)) {
            g_prefix_error(error, "could not reload: ");
            return false;
        }
    }
}

static bool parse_capture(const char *argument G_GNUC_UNUSED, cJSON *fields, GError **error)
{
    return g_regex_match_simple("^[A-Za-z_]\\w*\\z", wt_json_text(fields, "name"), 0, 0) ||
           wt_fail(error, WT_ERROR_USAGE, "a name has only letters, digits and _");
}

static cJSON *read_element(WtRun *run, const WtStep *step, const WtDeadline *deadline,
                           GError **error)
{
    WtElement element;
    while (wt_run_find(run, wt_step_get(step, "selector"), &element, deadline, error)) {
        g_autoptr(GError) cause = NULL;
        cJSON *read =
            wt_element_call(&element, "inpage/field.js", "readValue", deadline, &cause, NULL);
        if (read || (!wt_error_is(cause, WT_ERROR_STALE) && !wt_fail_with(error, &cause)))
            return read;
    }
    return NULL;
}

static bool run_capture(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    wt_run_capture(run, wt_step_get(step, "name"), NULL);
    g_autoptr(cJSON) read = read_element(run, step, deadline, error);
    if (!read)
        return false;
    bool wants_text = wt_json_is(step->fields, "kind", "captureText");
    const char *value = wt_json_text(read, wants_text ? "text" : "value");
    /* An empty field is worth restoring; empty text would make every later check of it pass. */
    if (wants_text && !*value)
        return wt_fail(error, WT_ERROR_FAILED, "found no text; for a field, use capture-value:");
    if (!wants_text && wt_json_true(read, "password"))
        wt_mask_add(value);
    wt_run_capture(run, wt_step_get(step, "name"), value);
    return true;
}

/* Else a capture that was skipped would let `after` type "{{name}}" itself. */
static bool declare_captures(WtRun *run, void **state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    WT_EACH(const WtStep, step, wt_run_get_flow(run)->steps)
        if (step->kind->run == run_capture)
            wt_run_capture(run, wt_step_get(step, "name"), NULL);
    return true;
}

static bool check_gone(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GArray) elements = wt_page_query_markup(
        wt_run_get_page(run), wt_json_text(fields, "selector"), deadline, error);
    if (!elements || !elements->len)
        return elements != NULL;
    return wt_fail(error, WT_ERROR_FAILED, "the page still has %u, %d of them visible",
                   elements->len, wt_elements_count_visible(elements));
}

static bool look_up(WtRun *run G_GNUC_UNUSED, const char *name, char **value,
                    GError **error G_GNUC_UNUSED)
{
    *value = g_strdup(wt_action_blank(name));
    return true;
}

static const WtStepKind steps[] = {
    { .grammar = { "wait-until",
                   "wait-until:SEL [--deadline S] [--reload] [--every S] [--fail-on "
                   "SEL]...",
                   "Wait, for minutes if need be, until a slow process shows its result",
                   .json_kind = "waitUntil", .parse = parse_wait },
      .flags = WT_STEP_CHECKS,
      .run = run_wait },
    { .grammar = { "capture-text", "capture-text:NAME=SEL", "Keep an element's text as {{NAME}}",
                   .json_kind = "captureText", .fields = { "name", "selector" },
                   .parse = parse_capture },
      .flags = WT_STEP_NO_PICTURE,
      .run = run_capture },
    { .grammar = { "capture-value", "capture-value:NAME=SEL",
                   "Keep a field's value, even an empty one, as {{NAME}}",
                   .json_kind = "captureValue", .fields = { "name", "selector" },
                   .parse = parse_capture },
      .flags = WT_STEP_NO_PICTURE,
      .run = run_capture },
    { .run = NULL },
};

static const WtExpectationKind expectations[] = {
    { .grammar = { "gone", "gone=SEL", "Nothing matches, not even a hidden element",
                   .fields = { "selector" } },
      .timing = WT_WHEN_ABSENT,
      .check = check_gone,
      .by_page = true },
    { .check = NULL },
};

const WtFeature wt_feature_plan_steps = {
    .steps = steps,
    .expectations = expectations,
    .run_start = declare_captures,
    .lookup = look_up,
};
