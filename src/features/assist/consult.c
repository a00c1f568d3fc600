#include "features/assist/consult.h"

#include "base/mask.h"
#include "base/text.h"
#include "browser/picture.h"
#include "features/assist/answer.h"

#define TRANSCRIPT "model.txt"
#define LOOK_MS 10

extern const WtFeature wt_feature_consult;

typedef struct {
    WtLlm *llm;
    GString *transcript;
    const char *last_rules;
} State;

typedef struct {
    const WtLlm *llm;
    const WtPrompt *prompt;
    const WtDeadline *deadline;
    WtLlmReply *reply;
    GError *error;
    int ended;
} Call;

static bool has_vision(const WtEngine *engine)
{
    return wt_args_has(wt_engine_get_args(engine), "vision");
}

bool wt_consult_check(WtEngine *engine, const char *user, GError **error)
{
    g_autoptr(WtLlm) llm = wt_llm_open(wt_engine_get_project(engine), user, error);
    if (llm && llm->command && has_vision(engine))
        return wt_fail(error, WT_ERROR_USAGE,
                       "--vision needs WEB_TESTER_MODEL_URL: a model's command reads only text");
    return llm != NULL;
}

cJSON *wt_consult_get_record(cJSON *entry)
{
    if (!wt_json_get(entry, "model"))
        wt_json_set(entry, "{model:{calls:%d,reasoning:[]}}", 0);
    return wt_json_get(entry, "model");
}

bool wt_consult_begin(WtConsult *consult, WtRun *run, cJSON *entry, GError **error)
{
    State *state = wt_run_get_state(run, &wt_feature_consult);
    if (!state->llm)
        state->llm = wt_llm_open(wt_engine_get_project(wt_run_get_engine(run)), "it", error);
    if (!state->llm)
        return false;
    *consult = (WtConsult){ run, state->llm, wt_consult_get_record(entry),
                            wt_deadline_in(state->llm->timeout_ms) };
    wt_json_set(consult->record, "{name:%s}", state->llm->name);
    return true;
}

GBytes *wt_consult_take_picture(const WtConsult *consult)
{
    if (!has_vision(wt_run_get_engine(consult->run)) || wt_run_typed_secret(consult->run))
        return NULL;
    return wt_page_snapshot(wt_run_get_page(consult->run), &consult->deadline, NULL);
}

char *wt_consult_get_reason(const cJSON *answer)
{
    g_autofree char *masked = wt_mask_clip(wt_json_text(answer, "reason"), 300);
    return wt_text_line(masked, G_MAXSIZE);
}

static void *make_call(void *data)
{
    Call *call = data;
    call->reply = wt_llm_ask(call->llm, call->prompt, call->deadline, &call->error);
    g_atomic_int_set(&call->ended, true);
    return NULL;
}

/* The page lives on while the model thinks: its dialogs and requests need this thread. */
static WtLlmReply *await_reply(const WtConsult *consult, const WtPrompt *prompt, GError **error)
{
    Call call = { consult->llm, prompt, .deadline = &consult->deadline };
    GThread *thread = g_thread_new("model", make_call, &call);
    for (bool alive = true; alive && !g_atomic_int_get(&call.ended);) {
        WtDeadline next = wt_deadline_in(LOOK_MS);
        alive = wt_context_pause(wt_run_get_context(consult->run), &next, NULL);
    }
    g_thread_join(thread);
    if (wt_error_is(call.error, WT_ERROR_TIMEOUT))
        wt_fail(error, WT_ERROR_TOOL,
                "ran out of time waiting for the model (MODEL_TIMEOUT_MS is %d)",
                consult->llm->timeout_ms);
    else if (call.error)
        g_propagate_error(error, g_error_copy(call.error));
    g_clear_error(&call.error);
    return call.reply;
}

static void add_to(cJSON *object, const char *key, double amount)
{
    cJSON *number = wt_json_get(object, key);
    if (number)
        cJSON_SetNumberValue(number, number->valuedouble + amount);
    else
        cJSON_AddNumberToObject(object, key, amount);
}

/* To the step's record and to the run's. */
static void count(const WtConsult *consult, const char *key, double amount)
{
    cJSON *result = wt_run_get_result(consult->run);
    if (!wt_json_get(result, "model"))
        wt_json_set(result, "{model:{name:%s}}", consult->llm->name);
    add_to(wt_json_get(result, "model"), key, amount);
    add_to(consult->record, key, amount);
}

static WtLlmReply *send_prompt(const WtConsult *consult, const WtPrompt *prompt, GError **error)
{
    int calls = wt_json_int(consult->record, "calls");
    if (calls >= consult->llm->max_calls) {
        wt_fail(error, WT_ERROR_FAILED, "used up its %d model call%s (MODEL_MAX_CALLS)", calls,
                wt_plural(calls));
        return NULL;
    }
    State *state = wt_run_get_state(consult->run, &wt_feature_consult);
    if (state->last_rules != prompt->rules)
        g_string_append_printf(state->transcript, "=== rules\n%s\n", prompt->rules);
    state->last_rules = prompt->rules;
    g_string_append_printf(state->transcript, "=== prompt%s\n%s\n",
                           prompt->jpeg ? ", with a screenshot" : "", prompt->text);
    count(consult, "calls", 1);
    if (prompt->jpeg)
        count(consult, "screenshots", 1);

    WtLlmReply *reply = await_reply(consult, prompt, error);
    if (reply)
        g_string_append_printf(state->transcript, "=== reply\n%s\n\n", reply->text);
    if (reply && reply->counted) {
        count(consult, "inputTokens", reply->input_tokens);
        count(consult, "outputTokens", reply->output_tokens);
    }
    return reply;
}

static cJSON *read_reply(const WtLlmReply *reply, WtCheckAnswer check, void *data, GError **error)
{
    if (reply->truncated) {
        wt_fail(error, WT_ERROR_USAGE, "it was cut off at the model's length limit");
        return NULL;
    }
    g_autoptr(cJSON) answer = wt_answer_parse(reply->text, error);
    return answer && check(answer, data, error) ? g_steal_pointer(&answer) : NULL;
}

cJSON *wt_consult_ask(WtConsult *consult, const char *rules, const char *text, WtCheckAnswer check,
                      void *data, GError **error)
{
    /* A picture would show the secret that the text hides. */
    g_autoptr(GBytes) jpeg = strstr(text, WT_MASK) ? NULL : wt_consult_take_picture(consult);
    g_autoptr(GString) question = g_string_new(text);
    for (bool repaired = false;; repaired = true) {
        WtPrompt prompt = { rules, question->str, jpeg, .wants_json = true };
        g_autoptr(WtLlmReply) reply = send_prompt(consult, &prompt, error);
        if (!reply)
            return NULL;
        g_autoptr(GError) fault = NULL;
        cJSON *answer = read_reply(reply, check, data, &fault);
        if (answer) {
            g_autofree char *reason = wt_consult_get_reason(answer);
            if (*reason)
                wt_json_push(wt_json_get(consult->record, "reasoning"), "%s", reason);
            return answer;
        }
        if (repaired) {
            wt_fail(error, WT_ERROR_FAILED, "got no usable answer from the model in two tries: %s",
                    fault->message);
            return NULL;
        }
        g_autofree char *said = wt_answer_text(reply->text);
        g_autofree char *masked = wt_mask_clip(said, 600);
        g_autofree char *line = wt_text_line(masked, G_MAXSIZE);
        g_string_append_printf(question,
                               "\nYou answered: %s\nThat cannot be used: %s.\n"
                               "Answer again, with one short JSON object and nothing else.\n",
                               line, fault->message);
    }
}

static bool start_run(WtRun *run G_GNUC_UNUSED, void **data, GError **error G_GNUC_UNUSED)
{
    State *state = *data = g_new0(State, 1);
    state->transcript = g_string_new(NULL);
    return true;
}

/* Masked only now, since a reply may hold a password that was typed after it came. */
static bool save_transcript(WtRun *run, GError **error)
{
    const State *state = wt_run_get_state(run, &wt_feature_consult);
    if (!state || !state->transcript->len || !wt_run_get_folder(run))
        return true;
    wt_json_set(wt_json_get(wt_run_get_result(run), "model"), "{file:%s}", TRANSCRIPT);
    char *masked = wt_mask_text(state->transcript->str);
    g_autoptr(GBytes) bytes = g_bytes_new_take(masked, strlen(masked));
    return wt_run_save(run, TRANSCRIPT, bytes, error);
}

static void free_state(void *data)
{
    State *state = data;
    wt_llm_free(state->llm);
    g_string_free(state->transcript, TRUE);
    g_free(state);
}

static const WtOption options[] = {
    { .name = "vision", .help = "Show the model a screenshot too, until a secret has been typed" },
    { 0 },
};

const WtFeature wt_feature_consult = {
    .options = options,
    .run_start = start_run,
    .run_judged = save_transcript,
    .run_free = free_state,
};
