#include "features/assist/pilot.h"

#include "base/assets.h"
#include "base/mask.h"
#include "base/text.h"
#include "features/assist/counts.h"
#include "features/assist/fence.h"
#include "features/assist/trail.h"
#include "features/assist/values.h"

/* What a find takes to show the page with no row folded. */
#define EVERYTHING "*"

typedef struct {
    WtPilot *pilot;
    GString *rules;
    GString *log; /* masked */
    cJSON *origins;
    char *words; /* of a find, for the turn after it */
    bool found;
    char *acted_on; /* the digest of the last turn's page, if that turn took steps */
    WtView *view;   /* this turn's */
    WtView *before; /* the last earlier one that was of the whole page, or NULL */
    cJSON *trail;
    bool went_back; /* the model said that its last actions took back a wrong turn */
    int tried;      /* actions, whether they worked or not */
    int dialogs_told;
} Progress;

static void clear_progress(Progress *progress)
{
    g_string_free(progress->rules, TRUE);
    g_string_free(progress->log, TRUE);
    cJSON_Delete(progress->origins);
    g_free(progress->words);
    g_free(progress->acted_on);
    wt_view_free(progress->view);
    wt_view_free(progress->before);
    cJSON_Delete(progress->trail);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, clear_progress)

bool wt_pilot_can_recover(const GError *error)
{
    return wt_error_is(error, WT_ERROR_FAILED) || wt_error_is(error, WT_ERROR_NO_MATCH) ||
           wt_error_is(error, WT_ERROR_STALE);
}

static void log_line(Progress *progress, const char *text, const char *outcome)
{
    g_autofree char *masked = wt_values_mask(progress->pilot->values, text);
    g_autofree char *line = wt_text_line(masked, 400);
    g_string_append_printf(progress->log, "- %s", line);
    if (outcome)
        wt_view_quote(g_string_append(progress->log, " FAILED: "), outcome);
    g_string_append_c(progress->log, '\n');
}

static void log_dialogs(Progress *progress)
{
    const cJSON *dialogs = wt_json_get(wt_run_get_result(progress->pilot->consult.run), "dialogs");
    for (; progress->dialogs_told < cJSON_GetArraySize(dialogs); progress->dialogs_told++) {
        const cJSON *dialog = cJSON_GetArrayItem(dialogs, progress->dialogs_told);
        g_string_append_printf(progress->log,
                               "- the page's %s dialog was %s: ", wt_json_text(dialog, "type"),
                               wt_json_true(dialog, "accepted") ? "accepted" : "dismissed");
        wt_view_quote(progress->log, wt_json_text(dialog, "message"));
        g_string_append_c(progress->log, '\n');
    }
}

static bool is_find(const cJSON *action)
{
    return wt_json_is(action, "do", "find") && *wt_json_text(action, "value");
}

static bool check_answer(const cJSON *answer, void *scope, GError **error)
{
    const cJSON *actions = wt_json_get(answer, "actions");
    bool goes_on = wt_json_is(answer, "status", "continue");
    if (!goes_on && !wt_json_is(answer, "status", "done") &&
        !wt_json_is(answer, "status", "impossible"))
        return wt_fail(error, WT_ERROR_USAGE, "\"status\" must be continue, done or impossible");
    if ((goes_on || wt_json_first(actions)) && (!cJSON_IsArray(actions) || !actions->child))
        return wt_fail(error, WT_ERROR_USAGE, "\"actions\" must be a list of one or more actions");
    WT_JSON_EACH(action, actions) {
        g_autofree char *step =
            is_find(action) ? g_strdup("") : wt_choice_make_step(scope, action, error);
        if (!step)
            return false;
    }
    return true;
}

/* The model's thinking and its earlier actions took time, in which a selector such as nth=2 may
 * have come to mean another element. */
static bool check_targets(const Progress *progress, const WtScope *scope, const cJSON *action,
                          GError **error)
{
    const WtConsult *consult = &progress->pilot->consult;
    const cJSON *targets[] = { wt_choice_get_item(scope->items, action, "element"),
                               wt_choice_get_item(scope->items, action, "to") };
    if (!targets[0])
        return true;
    g_autoptr(WtView) now = wt_view_take(consult->run, progress->view->words, error);
    for (size_t i = 0; now && i < G_N_ELEMENTS(targets) && targets[i]; i++) {
        if (!wt_counts_is_still_there(consult->run, targets[i], now, &consult->deadline))
            return wt_fail(error, WT_ERROR_STALE, "not tried, since the page had changed");
        if (!wt_fence_check_element(consult->run, progress->origins,
                                    wt_json_text(targets[i], "selector"), &consult->deadline,
                                    error))
            return false;
    }
    return now != NULL;
}

/* Stops at the first action that fails, which is news for the model and no error. */
static bool take_actions(Progress *progress, const WtScope *scope, const cJSON *actions,
                         GError **error)
{
    WtPilot *pilot = progress->pilot;
    WT_JSON_EACH(action, actions) {
        if (is_find(action)) {
            wt_text_set(&progress->words, wt_json_text(action, "value"));
            progress->found = true;
            g_autofree char *text = g_strconcat("find:", progress->words, NULL);
            log_line(progress, text, NULL);
            return true;
        }
        int limit = pilot->consult.llm->max_actions;
        if (progress->tried++ == limit)
            return wt_fail(error, WT_ERROR_FAILED, "used up its %d action%s (MODEL_MAX_ACTIONS)",
                           limit, wt_plural(limit));
        if (wt_deadline_passed(&pilot->consult.deadline))
            return true;
        cJSON *target = (cJSON *)wt_choice_get_item(progress->view->items, action, "element");
        if (target)
            wt_counts_loosen(pilot->consult.run, progress->view, target, pilot->goal,
                             &pilot->consult.deadline);
        g_autofree char *text = wt_choice_make_step(scope, action, error);
        g_autoptr(WtStep) step = text ? wt_step_parse(text, error) : NULL;
        if (!step)
            return false;
        g_autoptr(GError) cause = NULL;
        if (check_targets(progress, scope, action, &cause) &&
            wt_fence_perform(pilot->consult.run, progress->origins, step, &cause))
            wt_json_push(pilot->steps, "%s", text);
        else if (!wt_pilot_can_recover(cause))
            return wt_fail_with(error, &cause);
        log_line(progress, text, cause ? cause->message : NULL);
        log_dialogs(progress);
        if (cause)
            break;
    }
    return true;
}

static cJSON *ask(Progress *progress, const WtView *view, WtScope *scope, GError **error)
{
    WtPilot *pilot = progress->pilot;
    g_autoptr(GString) text = g_string_new(view->printed);
    g_string_append_printf(text, "\nDONE SO FAR:%s%s\n", progress->log->len ? "\n" : " nothing\n",
                           progress->log->str);
    wt_values_print(text, "GOAL", pilot->goal, pilot->values);
    g_string_append_printf(text, "Actions left: %d\n",
                           pilot->consult.llm->max_actions - progress->tried);
    return wt_consult_ask(&pilot->consult, progress->rules->str, text->str, check_answer, scope,
                          error);
}

/* Takes this turn's view, and tells the model what its last actions came to. */
static bool look(Progress *progress, GError **error)
{
    WtRun *run = progress->pilot->consult.run;
    if (!progress->found)
        wt_text_set(&progress->words, NULL);
    progress->found = false;
    bool unfolded = g_strcmp0(progress->words, EVERYTHING) == 0;
    if (progress->view && !progress->view->words) {
        wt_view_free(progress->before);
        progress->before = g_steal_pointer(&progress->view);
    }
    wt_view_free(progress->view);
    WtView *view = progress->view =
        wt_view_take_when_quiet(run, unfolded ? NULL : progress->words, error);
    if (!view || !wt_fence_check_url(progress->origins, view->url, error))
        return false;
    if (!unfolded)
        wt_view_print_folded(view, run, progress->before);
    g_autofree char *digest = wt_view_digest(view);
    if (!progress->words && !g_strcmp0(progress->acted_on, digest))
        g_string_append(progress->log, "  (that left the page as it was)\n");
    wt_text_set(&progress->acted_on, NULL);
    wt_trail_add(progress->trail, run, view, progress->pilot->steps);
    /* Only the model knows a wrong turn from a goal such as "open the dialog and cancel". */
    if (progress->went_back && wt_trail_cut_loop(progress->trail, progress->pilot->steps))
        g_string_append(progress->log, "  (that took back the wrong turn)\n");
    return true;
}

/* One look, one answer and its actions. */
static bool take_turn(Progress *progress, bool *done, GError **error)
{
    WtPilot *pilot = progress->pilot;
    WtConsult *consult = &pilot->consult;
    if (wt_deadline_passed(&consult->deadline))
        return wt_fail(error, WT_ERROR_FAILED, "used up its %d ms (MODEL_TIMEOUT_MS)",
                       consult->llm->timeout_ms);
    if (!look(progress, error))
        return false;
    const WtView *view = progress->view;
    WtScope scope = { view->items, pilot->values, progress->origins, view->url };
    g_autoptr(cJSON) answer = ask(progress, view, &scope, error);
    if (!answer)
        return false;
    progress->went_back = wt_json_true(answer, "wrongTurn");
    if (wt_json_is(answer, "status", "impossible")) {
        g_autofree char *reason = wt_consult_get_reason(answer);
        return wt_fail(error, WT_ERROR_FAILED, "cannot be done, in the model's judgment%s%s",
                       *reason ? "\n" : "", reason);
    }
    /* "Done" counts only from a model that has seen what its actions did. */
    if (wt_json_first(wt_json_get(answer, "actions"))) {
        progress->acted_on = wt_view_digest(view);
        return take_actions(progress, &scope, wt_json_get(answer, "actions"), error);
    }
    g_autoptr(GError) objection = NULL;
    *done = !pilot->accept || pilot->accept(pilot, &scope, answer, &objection);
    if (*done)
        return true;
    if (!wt_error_is(objection, WT_ERROR_USAGE))
        return wt_fail_with(error, &objection);
    log_line(progress, "done", objection->message);
    return true;
}

bool wt_pilot_reach_goal(WtPilot *pilot, GError **error)
{
    WtRun *run = pilot->consult.run;
    g_auto(Progress) progress = {
        pilot,
        g_string_new(wt_asset_get("templates/prompts/act.txt")),
        g_string_new(NULL),
        wt_fence_list_origins(run),
        .trail = cJSON_CreateArray(),
        .dialogs_told = cJSON_GetArraySize(wt_json_get(wt_run_get_result(run), "dialogs")),
    };
    wt_choice_print_actions(progress.rules);
    if (pilot->more_rules)
        g_string_append_printf(progress.rules, "\n%s", pilot->more_rules);
    WT_JSON_EACH(step, pilot->steps)
        log_line(&progress, step->valuestring, NULL);
    if (pilot->setback)
        log_line(&progress, "the next step of an earlier run", pilot->setback);

    for (bool done = false; !done;)
        if (!take_turn(&progress, &done, error))
            return false;
    return true;
}
