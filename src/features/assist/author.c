#include "features/assist/author.h"

#include "base/assets.h"
#include "base/mask.h"
#include "base/text.h"
#include "features/assist/act.h"
#include "features/assist/values.h"

/* The model is asked for at most three. A few more are not worth another call. */
#define CHECK_LIMIT 5

typedef struct {
    const char *brief;
    WtView *first; /* the page before any action */
    cJSON *draft;
} Author;

static bool contains(const char *text, const char *part)
{
    g_autofree char *line = wt_text_line(text, G_MAXSIZE);
    g_autofree char *words = wt_text_line(part, G_MAXSIZE);
    return wt_text_contains_caseless(line, words);
}

static bool held_at_first(const WtView *first, const WtScope *scope, const cJSON *check,
                          const char *value)
{
    if (wt_json_is(check, "kind", "text") || wt_json_is(check, "kind", "no-text"))
        return contains(first->text, value) == wt_json_is(check, "kind", "text");
    if (wt_json_is(check, "kind", "url") || wt_json_is(check, "kind", "title"))
        return contains(wt_json_is(check, "kind", "url") ? first->url : first->title, value);
    const char *selector =
        wt_json_text(wt_choice_get_item(scope->items, check, "element"), "selector");
    WT_JSON_EACH(item, first->items)
        if (wt_json_is(item, "selector", selector))
            return wt_json_is(check, "kind", "visible") ||
                   g_str_equal(wt_json_text(item, "value"), value);
    return false;
}

static bool try_check(WtRun *run, const char *text, GError **error)
{
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(text, error);
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->expect_ms);
    g_autoptr(GError) cause = NULL;
    if (!expectation || wt_run_expect(run, expectation, &deadline, &cause))
        return expectation != NULL;
    if (!wt_pilot_can_recover(cause))
        return wt_fail_with(error, &cause);
    return wt_fail(error, WT_ERROR_USAGE, "the check %s does not hold", text);
}

static bool accept_checks(WtPilot *pilot, const WtScope *scope, const cJSON *answer, GError **error)
{
    Author *author = pilot->data;
    const cJSON *checks = wt_json_get(answer, "checks");
    if (!cJSON_IsArray(checks) || !checks->child || cJSON_GetArraySize(checks) > CHECK_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "\"checks\" must list one to three checks");
    g_autoptr(cJSON) expectations = cJSON_CreateArray();
    bool proves = !pilot->steps->child;
    WT_JSON_EACH(check, checks) {
        g_autofree char *text = wt_choice_make_expectation(scope, check, error);
        if (!text || !try_check(pilot->consult.run, text, error))
            return false;
        g_autofree char *value =
            wt_run_expand(pilot->consult.run, wt_json_text(check, "value"), WT_PLACE_TEXT, error);
        if (!value)
            return false;
        proves |= !held_at_first(author->first, scope, check, value);
        wt_json_push(expectations, "%s", text);
    }
    if (!proves)
        return wt_fail(error, WT_ERROR_USAGE,
                       "those checks held on the first page too, so they prove nothing");
    g_autofree char *description = wt_text_line(wt_json_text(answer, "description"), 200);
    author->draft = wt_json_new("{description:%s,steps:%j,expectations:%j}", description,
                                pilot->steps, expectations);
    wt_json_set(pilot->consult.record, "{checks:%j}", expectations);
    return true;
}

static bool explore(WtPilot *pilot, GError **error)
{
    Author *author = pilot->data;
    WtRun *run = pilot->consult.run;
    g_autofree char *goal =
        g_strconcat(pilot->goal, author->brief ? "\n\n" : NULL, author->brief, NULL);
    g_autofree char *mentioned = g_strconcat(goal, " {{unique}}", NULL);
    g_autoptr(cJSON) values = wt_values_read(run, mentioned, error);
    author->first = values ? wt_view_take_when_quiet(run, NULL, error) : NULL;
    pilot->goal = goal;
    pilot->values = values;
    pilot->more_rules = wt_asset_get("templates/prompts/author.txt");
    pilot->accept = accept_checks;
    return author->first && wt_pilot_reach_goal(pilot, error);
}

static void prepare(WtRun *run, void *author)
{
    wt_act_take_over(run, explore, author);
}

WtResult *wt_author_explore(WtEngine *engine, const char *url, const char *prompt,
                            const char *brief, cJSON **draft, GError **error)
{
    g_autoptr(WtFlow) flow = wt_flow_new(url);
    g_autofree char *step = g_strconcat("act:", prompt, NULL);
    if (!wt_consult_check(engine, "author", error) ||
        !wt_flow_add_step(flow, WT_PHASE_MAIN, step, error))
        return NULL;
    Author author = { .brief = brief };
    WtRunOptions options = { .evidence = WT_EVIDENCE_FILES | WT_EVIDENCE_PICTURES,
                             .prepare = prepare,
                             .data = &author };
    WtResult *result = wt_engine_run(engine, flow, &options, error);
    if (wt_result_is_ok(result))
        *draft = g_steal_pointer(&author.draft);
    cJSON_Delete(author.draft);
    wt_view_free(author.first);
    return result;
}
