/* The steps in which the model only looks: assert, wait-for and extract. */
#include "base/assets.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "features/assist/consult.h"
#include "features/assist/values.h"
#include "features/assist/view.h"

/* Between two looks of wait-for. It grows with each answer, for a page that never stops changing.
 */
#define PAUSE_MS 150

typedef struct {
    WtConsult consult;
    GString *question;
    WtView *view;
} Judge;

static void clear_judge(Judge *judge)
{
    if (judge->question)
        g_string_free(judge->question, TRUE);
    wt_view_free(judge->view);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judge, clear_judge)

static bool begin(Judge *judge, WtRun *run, const char *label, const char *typed, GError **error)
{
    g_autoptr(cJSON) values = wt_values_read(run, typed, error);
    if (!values || !wt_consult_begin(&judge->consult, run, wt_run_get_entry(run), error))
        return false;
    wt_json_set(judge->consult.record, "{judgment:true}");
    judge->question = g_string_new(NULL);
    wt_values_print(judge->question, label, typed, values);
    return true;
}

static bool look(Judge *judge, GError **error)
{
    wt_view_free(judge->view);
    judge->view = wt_view_take(judge->consult.run, NULL, error);
    return judge->view != NULL;
}

static bool look_when_quiet(Judge *judge, GError **error)
{
    judge->view = wt_view_take_when_quiet(judge->consult.run, NULL, error);
    return judge->view != NULL;
}

static cJSON *ask(Judge *judge, const char *rules, WtCheckAnswer check, GError **error)
{
    g_autofree char *text = g_strconcat(judge->view->printed, "\n", judge->question->str, NULL);
    return wt_consult_ask(&judge->consult, wt_asset_get(rules), text, check, NULL, error);
}

static bool accept(const Judge *judge)
{
    if (judge->view->cut)
        wt_run_warn(judge->consult.run, "model", "the model judged a long page by its first part");
    return true;
}

static bool reject(const char *what, const cJSON *answer, GError **error)
{
    g_autofree char *reason = wt_consult_get_reason(answer);
    return wt_fail(error, WT_ERROR_FAILED, "%s, in the model's judgment%s%s", what,
                   *reason ? "\n" : "", reason);
}

static bool check_verdict(const cJSON *answer, void *data G_GNUC_UNUSED, GError **error)
{
    return cJSON_IsBool(wt_json_get(answer, "holds")) ||
           wt_fail(error, WT_ERROR_USAGE, "\"holds\" must be true or false");
}

static cJSON *ask_verdict(Judge *judge, GError **error)
{
    return ask(judge, "templates/prompts/assert.txt", check_verdict, error);
}

static bool step_assert(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                        GError **error)
{
    g_auto(Judge) judge = { 0 };
    if (!begin(&judge, run, "CLAIM", step->argument, error) || !look_when_quiet(&judge, error))
        return false;
    g_autoptr(cJSON) answer = ask_verdict(&judge, error);
    if (!answer)
        return false;
    return wt_json_true(answer, "holds") ? accept(&judge) : reject("does not hold", answer, error);
}

/* Stands for all that the model would be shown. */
static char *take_fingerprint(const Judge *judge)
{
    g_autoptr(GBytes) jpeg = wt_consult_take_picture(&judge->consult);
    g_autofree char *pixels = jpeg ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, jpeg) : NULL;
    return g_strconcat(judge->view->printed, pixels, NULL);
}

static bool step_wait_for(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                          GError **error)
{
    g_auto(Judge) judge = { 0 };
    if (!begin(&judge, run, "CLAIM", step->argument, error))
        return false;
    const WtLlm *llm = judge.consult.llm;
    WtDeadline end = wt_deadline_in(llm->wait_for_ms);
    g_autoptr(cJSON) answer = NULL;
    g_autofree char *judged = NULL;
    for (bool last = false; !last;) {
        /* A change that came while the model was thinking still gets its look. */
        last = wt_deadline_passed(&end);
        judge.consult.deadline = wt_deadline_in(llm->timeout_ms);
        if (!look(&judge, error))
            return false;
        g_autofree char *seen = take_fingerprint(&judge);
        if (g_strcmp0(seen, judged) != 0) {
            wt_text_set(&judged, seen);
            cJSON_Delete(answer);
            if (!(answer = ask_verdict(&judge, error)))
                return false;
            if (wt_json_true(answer, "holds"))
                return accept(&judge);
        }
        int calls = wt_json_int(judge.consult.record, "calls");
        WtDeadline next = wt_deadline_within(&end, MAX(PAUSE_MS, llm->wait_for_ms / 200) * calls);
        if (!wt_context_pause(wt_run_get_context(run), &next, error))
            return false;
    }
    g_autofree char *what = g_strdup_printf("did not come true in %d ms", llm->wait_for_ms);
    return reject(what, answer, error);
}

static bool check_value(const cJSON *answer, void *data G_GNUC_UNUSED, GError **error)
{
    const cJSON *value = wt_json_get(answer, "value");
    if (cJSON_IsString(value) && strstr(value->valuestring, WT_MASK))
        return wt_fail(error, WT_ERROR_USAGE, "a hidden secret is no value");
    return (value && !cJSON_IsObject(value) && !cJSON_IsArray(value)) ||
           wt_fail(error, WT_ERROR_USAGE, "\"value\" must be a string, or null");
}

static bool step_extract(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                         GError **error)
{
    const char *name = wt_step_get(step, "name");
    g_auto(Judge) judge = { 0 };
    if (!begin(&judge, run, "QUESTION", strchr(step->argument, '=') + 1, error) ||
        !look_when_quiet(&judge, error))
        return false;
    g_autoptr(cJSON) answer = ask(&judge, "templates/prompts/extract.txt", check_value, error);
    if (!answer)
        return false;
    const cJSON *value = wt_json_get(answer, "value");
    g_autofree char *text =
        g_strstrip(cJSON_IsString(value) ? g_strdup(value->valuestring) : wt_json_print(value));
    /* Any page would satisfy text={{NAME}} with an empty value. */
    if (cJSON_IsNull(value) || !*text)
        return reject("has no answer on the page", answer, error);
    wt_run_capture(run, name, text);
    wt_json_set(judge.consult.record, "{value:%s}", text);
    return accept(&judge);
}

static bool parse_extract(const char *argument G_GNUC_UNUSED, cJSON *fields, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z_]\\w*\\z", wt_json_text(fields, "name"), 0, 0))
        return wt_fail(error, WT_ERROR_USAGE, "its name takes letters, digits and _");
    return *wt_json_text(fields, "question") ||
           wt_fail(error, WT_ERROR_USAGE, "its question is missing");
}

static const WtStepKind steps[] = {
    { .grammar = { "assert", "assert:CLAIM", "Have the model judge a claim about the page",
                   .fields = { "claim" } },
      .flags = WT_STEP_CHECKS,
      .run = step_assert },
    { .grammar = { "wait-for", "wait-for:CLAIM", "Wait until the model judges a claim true",
                   "waitFor", .fields = { "claim" } },
      .flags = WT_STEP_CHECKS,
      .run = step_wait_for },
    { .grammar = { "extract", "extract:NAME=QUESTION",
                   "Keep the model's answer about the page as {{NAME}}",
                   .fields = { "name", "question" }, .parse = parse_extract },
      .run = step_extract },
    { .run = NULL },
};

static bool check_flow(WtEngine *engine, const WtFlow *flow, GError **error)
{
    WT_EACH(const WtStep, step, flow->steps) {
        for (const WtStepKind *kind = steps; kind->run; kind++) {
            if (step->kind != kind)
                continue;
            g_autofree char *user = g_strconcat("the step ", kind->grammar.name, NULL);
            return wt_consult_check(engine, user, error);
        }
    }
    return true;
}

/* Until its step has an answer, using the name is an error. */
static bool declare_names(WtRun *run, void **state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    WT_EACH(const WtStep, step, wt_run_get_flow(run)->steps)
        if (step->kind->run == step_extract)
            wt_run_capture(run, wt_step_get(step, "name"), NULL);
    return true;
}

const WtFeature wt_feature_judge = { .steps = steps,
                                     .flow_check = check_flow,
                                     .run_start = declare_names };
