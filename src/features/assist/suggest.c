#include "features/assist/suggest.h"

#include "base/assets.h"
#include "base/mask.h"
#include "features/assist/choice.h"
#include "features/assist/consult.h"
#include "features/assist/match.h"
#include "features/assist/rewrite.h"
#include "features/assist/targets.h"
#include "features/assist/values.h"
#include "features/assist/view.h"

typedef struct {
    WtRun *run;
    const WtStep *step;
    const char *field;
    const cJSON *target; /* may be NULL */
} Miss;

G_GNUC_PRINTF(2, 3) static cJSON *decline(const Miss *miss, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *why = g_strdup_vprintf(format, values);
    va_end(values);
    return wt_json_new("{why:%s,remembered:%b}", why, miss->target != NULL);
}

static cJSON *offer(const Miss *miss, const char *selector, const char *why, const char *by)
{
    g_autofree char *text = wt_step_retarget(miss->step, miss->field, selector);
    if (!text)
        return decline(miss, "the step cannot take the selector %s", selector);
    return wt_json_new("{step:%s,field:%s,why:%s,by:%s}", text, miss->field, why, by);
}

/* A selector that still matches, if only hidden elements, is not what broke. */
static const char *find_dead_field(WtRun *run, const WtStep *step, const WtDeadline *deadline)
{
    static const char *const fields[] = { "selector", "to" };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *typed = wt_step_get(step, fields[i]);
        g_autofree char *selector =
            typed ? wt_run_expand(run, typed, WT_PLACE_SELECTOR, NULL) : NULL;
        g_autoptr(GArray) matches =
            selector ? wt_page_query(wt_run_get_page(run), selector, deadline, NULL) : NULL;
        if (matches && matches->len == 0)
            return fields[i];
    }
    return NULL;
}

static bool check_answer(const cJSON *answer, void *items, GError **error)
{
    return cJSON_IsNull(wt_json_get(answer, "element")) ||
           wt_choice_get_item(items, answer, "element") ||
           wt_fail(error, WT_ERROR_USAGE,
                   "\"element\" must be the number of a listed element, or null");
}

static char *write_question(const Miss *miss, const WtView *view)
{
    const WtFlow *flow = wt_run_get_flow(miss->run);
    GString *text = g_string_new(view->printed);
    g_autofree char *journey = wt_mask_clip(wt_json_text(flow->extra, "description"), 300);
    /* What the step types is left out: it may be a password that no field has received yet. */
    g_autofree char *selector = wt_mask_text(wt_step_get(miss->step, miss->field));
    g_string_append_printf(text, "\nCHECK: %s %s\nSTEP: %s %s\n", flow->name, journey,
                           miss->step->kind->grammar.name, selector);
    if (miss->target) {
        wt_view_print_item(g_string_append(text, "IT USED TO FIND: "), miss->target);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static cJSON *ask_model(const Miss *miss, cJSON *entry)
{
    WtConsult consult;
    g_autoptr(GError) error = NULL;
    g_autoptr(WtView) view = wt_consult_begin(&consult, miss->run, entry, &error)
                                 ? wt_view_take(miss->run, NULL, &error)
                                 : NULL;
    g_autofree char *question = view ? write_question(miss, view) : NULL;
    g_autoptr(cJSON) answer =
        view ? wt_consult_ask(&consult, wt_asset_get("templates/prompts/heal.txt"), question,
                              check_answer, view->items, &error)
             : NULL;
    if (!answer)
        return decline(miss, "asking the model failed: %s", error->message);
    g_autofree char *reason = wt_consult_get_reason(answer);
    const cJSON *item = wt_choice_get_item(view->items, answer, "element");
    if (!item)
        return decline(miss, "the model finds no replacement: %s", reason);
    g_autofree char *why = g_strconcat("the model's choice: ", reason, NULL);
    g_autofree char *selector = wt_targets_generalize(miss->run, wt_json_text(item, "selector"));
    return offer(miss, selector, why, "model");
}

/* NULL where nothing on the page resembles the target. */
static cJSON *compare(const Miss *miss, bool plain, const WtDeadline *deadline)
{
    g_autoptr(cJSON) candidates =
        wt_targets_list_candidates(miss->run, miss->target, plain, deadline);
    WtMatch match = wt_match_find(miss->target, candidates);
    g_autofree char *why = wt_match_explain(&match);
    switch (match.kind) {
    case WT_MATCH_FOUND:
        return offer(miss, wt_json_text(match.item, "selector"), why, "memory");
    case WT_MATCH_AMBIGUOUS:
        return decline(miss, "two elements fit equally well: %s and %s",
                       wt_json_text(match.item, "selector"), wt_json_text(match.rival, "selector"));
    case WT_MATCH_TWINS:
        return decline(miss, "its element cannot be told from the look-alikes that it had");
    default:
        return NULL;
    }
}

cJSON *wt_suggest_step(WtRun *run, const WtFlow *original, int place, cJSON *entry,
                       bool may_ask_model)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    Miss miss = { run, .step = wt_run_get_flow(run)->steps->pdata[place] };
    miss.field = find_dead_field(run, miss.step, &deadline);
    if (!miss.field)
        return decline(&miss, "its selector still matches an element");
    g_autoptr(cJSON) target = wt_targets_recall(run, original, place, miss.field);
    miss.target = target;
    cJSON *suggestion = target ? compare(&miss, false, &deadline) : NULL;
    if (target && !suggestion)
        suggestion = compare(&miss, true, &deadline);
    if (suggestion)
        return suggestion;
    if (may_ask_model && wt_llm_is_set(wt_engine_get_project(wt_run_get_engine(run))))
        return ask_model(&miss, entry);
    if (!target)
        return decline(&miss, "this step has not passed here yet, so its element is not known");
    g_autoptr(GString) was = g_string_new(NULL);
    wt_view_print_item(was, target);
    return decline(&miss, "it used to find %s, and the page has nothing like it", was->str);
}
