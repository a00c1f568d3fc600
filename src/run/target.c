#include "run/target.h"

#include "run/closest.h"
#include "run/internal.h"
#include "run/settle.h"

/* React does not own every element of a page that it is on. */
#define HYDRATION_MS 5000

void wt_attempt_mark(const WtAttempt *attempt, const WtPoint *point)
{
    wt_json_set(attempt->run->entry, "{point:{x:%d,y:%d}}", (int)(point->x * point->scale),
                (int)(point->y * point->scale));
}

bool wt_attempt_point(WtAttempt *attempt, WtGesture gesture, GError **error)
{
    WtPoint point;
    WtNeeds needs = attempt->needs | WT_NEEDS_CLEAR | (gesture == WT_HOVER ? 0 : WT_NEEDS_ENABLED);
    if (!wt_element_point(&attempt->element, attempt->at, gesture, needs, &point,
                          &attempt->obstacle, attempt->deadline, error))
        return false;
    if (!attempt->obstacle)
        wt_attempt_mark(attempt, &point);
    return true;
}

cJSON *wt_attempt_call(WtAttempt *attempt, const char *function, const char *value, GError **error)
{
    g_autoptr(cJSON) answer = wt_element_call(&attempt->element, "inpage/field.js", function,
                                              attempt->deadline, error, "[%s]", value);
    attempt->obstacle = wt_obstacle_read(answer);
    if (wt_json_get(answer, "error"))
        wt_fail(error, WT_ERROR_FAILED, "%s", wt_json_text(answer, "error"));
    return attempt->obstacle || wt_json_get(answer, "error") ? NULL : g_steal_pointer(&answer);
}

static const WtElement *choose(const GArray *matches, const WtAction *action)
{
    const WtElement *visible = action->nth ? NULL : wt_elements_first_visible(matches);
    guint index = (guint)MAX(action->nth - 1, 0);
    const WtElement *element =
        index < matches->len ? &g_array_index(matches, WtElement, index) : NULL;
    return visible ? visible
                   : (element && (element->visible || action->takes_hidden) ? element : NULL);
}

/* One look, and one attempt if it finds the element. Sets *rivals to the number of visible matches.
 */
static bool try_once(WtAttempt *attempt, const char *selector, const WtAction *action, int *rivals,
                     GError **error)
{
    WtRun *run = attempt->run;
    if (action->find) {
        *rivals = action->find(attempt, error);
        return *rivals && action->attempt(attempt, error);
    }
    g_autoptr(GArray) matches =
        wt_page_query(wt_run_get_page(run), selector, attempt->deadline, error);
    if (!matches)
        return false;
    const WtElement *element = choose(matches, action);
    g_clear_pointer(&attempt->obstacle, wt_obstacle_free);
    if (!element)
        return wt_fail(error, WT_ERROR_NO_MATCH, "matched nothing");
    *rivals = action->nth ? 1 : wt_elements_count_visible(matches);
    bool is_new =
        attempt->element.frame != element->frame || attempt->element.handle != element->handle;
    attempt->element = *element;
    if (attempt->step && is_new)
        WT_TELL_FEATURES(element_found, run, attempt->step, element, attempt->deadline);
    int acted_before = run->acting_step;
    if (attempt->step && attempt->step->kind->flags & WT_STEP_ACTS)
        run->acting_step = run->step_number;
    bool tried = !action->attempt || action->attempt(attempt, error);
    if (attempt->obstacle)
        run->acting_step = acted_before;
    return tried;
}

static bool fail_late(const WtDeadline *deadline, const char *when, GError **error)
{
    return wt_fail(error, WT_ERROR_FAILED, "ran out of time after %d ms, %s", deadline->limit_ms,
                   when);
}

static bool fail_miss(WtRun *run, const char *selector, const WtAction *action,
                      const WtDeadline *missed, GError **error)
{
    if (action->find)
        return wt_fail(error, WT_ERROR_FAILED, "lost its element, which left the page");
    WtDeadline deadline = wt_deadline_in(WT_EXPLAIN_MS);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) matches = wt_page_query(wt_run_get_page(run), selector, &deadline, &cause);
    if (wt_error_is(cause, WT_ERROR_TIMEOUT))
        return fail_late(missed, "while the page was too busy to answer", error);
    if (matches && wt_elements_first_visible(matches) && !action->nth)
        return fail_late(missed, "just as its element appeared", error);
    g_autofree char *what = wt_closest_describe_miss(run, selector, action->nth, &deadline);
    g_autofree char *hints =
        wt_closest_list(run, selector, run->step ? run->step->text : NULL, &deadline);
    return wt_fail(error, WT_ERROR_NO_MATCH, "%s%s%s", what, *hints ? "\n" : "", hints);
}

bool wt_run_act(WtRun *run, const WtStep *step, const char *selector, const WtAction *action,
                const WtDeadline *deadline, GError **error)
{
    WtAttempt attempt = { run, step, deadline, .at = step ? wt_json_get(step->fields, "at") : NULL,
                          .data = action->data };
    WtDeadline hydration = wt_deadline_in(MIN(HYDRATION_MS, deadline->limit_ms / 2));
    WtIdleWatch idle = { 0 };
    g_autoptr(WtObstacle) obstacle = NULL;
    for (bool missed = false;;) {
        g_autoptr(GError) cause = NULL;
        int rivals = 0;
        attempt.needs = wt_deadline_passed(&hydration) ? 0 : WT_NEEDS_HYDRATED;
        bool tried = try_once(&attempt, selector, action, &rivals, &cause);
        bool cut_short = rivals && wt_error_is(cause, WT_ERROR_TIMEOUT);
        if (tried && !attempt.obstacle) {
            if (rivals > 1 && step)
                wt_run_warn(run, wt_cause_get_kind(WT_CAUSE_AMBIGUOUS),
                            "%s has %d visible matches, and used the first; add >> nth=N to choose",
                            run->step->text, rivals);
            return true;
        }
        if (tried || wt_error_is(cause, WT_ERROR_NO_MATCH) ||
            (wt_error_is(cause, WT_ERROR_STALE) && !obstacle)) {
            g_clear_pointer(&obstacle, wt_obstacle_free);
            obstacle = g_steal_pointer(&attempt.obstacle);
            missed = !tried;
        }
        g_clear_pointer(&attempt.obstacle, wt_obstacle_free);
        if (tried || wt_error_is(cause, WT_ERROR_NO_MATCH) || wt_error_is(cause, WT_ERROR_STALE)) {
            g_clear_error(&cause);
            /* A wait for hydration ends by itself. */
            bool patient = obstacle && obstacle->hydrating;
            if (patient ? wt_run_await_change(run, deadline, &cause)
                        : wt_run_await_change_or_idle(run, &idle, deadline, &cause))
                continue;
        }
        if (!wt_error_is(cause, WT_ERROR_TIMEOUT))
            return wt_fail_with(error, &cause);
        if (!obstacle && (cut_short || !missed))
            return fail_late(
                deadline,
                rivals ? "with its element found" : "while the page was too busy to answer", error);
        if (missed)
            return fail_miss(run, selector, action, deadline, error);
        wt_text_set(&run->cover, obstacle->cover);
        return wt_fail(error, WT_ERROR_FAILED, "found its element %s", obstacle->text);
    }
}

static bool take(WtAttempt *attempt, GError **error G_GNUC_UNUSED)
{
    *(WtElement *)attempt->data = attempt->element;
    return true;
}

bool wt_run_find(WtRun *run, const char *selector, WtElement *element, const WtDeadline *deadline,
                 GError **error)
{
    return wt_run_act(run, NULL, selector, &(WtAction){ take, .data = element }, deadline, error);
}
