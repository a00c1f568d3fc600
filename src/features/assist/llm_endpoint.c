/* A model behind an OpenAI-compatible chat/completions. */
#include "features/assist/llm.h"

#include "base/interrupt.h"
#include "base/mask.h"
#include "base/text.h"
#include "net/http.h"

#define TRIES 4
#define FIRST_PAUSE_MS 500

/* Reasoning models refuse a temperature, and some servers JSON mode. Neither is essential. */
static const char *const options[] = { "temperature", "response_format" };

/* What each endpoint has refused, kept for the process so that a suite's runs learn it once. */
static GHashTable *refused;
G_LOCK_DEFINE_STATIC(refused);

static char *name_refusal(const WtLlm *llm, const char *option)
{
    return g_strjoin("\n", llm->url, llm->name, option, NULL);
}

static void remember_refusal(const WtLlm *llm, const char *option)
{
    G_LOCK(refused);
    if (!refused)
        refused = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(refused, name_refusal(llm, option));
    G_UNLOCK(refused);
}

static bool was_refused(const WtLlm *llm, const char *option)
{
    g_autofree char *name = name_refusal(llm, option);
    G_LOCK(refused);
    bool found = refused && g_hash_table_contains(refused, name);
    G_UNLOCK(refused);
    return found;
}

static cJSON *new_content(const WtPrompt *prompt)
{
    if (!prompt->jpeg)
        return wt_json_new("%s", prompt->text);
    gsize size;
    const guchar *bytes = g_bytes_get_data(prompt->jpeg, &size);
    g_autofree char *encoded = g_base64_encode(bytes, size);
    g_autofree char *url = g_strconcat("data:image/jpeg;base64,", encoded, NULL);
    return wt_json_new("[{type:'text',text:%s},{type:'image_url',image_url:{url:%s}}]",
                       prompt->text, url);
}

static cJSON *new_request(const WtLlm *llm, const WtPrompt *prompt)
{
    cJSON *request = wt_json_new(
        "{model:%s,messages:[{role:'system',content:%s},{role:'user',content:%J}],temperature:%d}",
        llm->name, prompt->rules, new_content(prompt), 0);
    if (prompt->wants_json)
        wt_json_set(request, "{response_format:{type:'json_object'}}");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (was_refused(llm, options[i]))
            cJSON_DeleteItemFromObjectCaseSensitive(request, options[i]);
    return request;
}

static bool drop_refused_option(const WtLlm *llm, cJSON *request, const WtHttpReply *reply)
{
    bool is_bad_request = reply->status == 400 || reply->status == 422;
    for (size_t i = 0; is_bad_request && i < G_N_ELEMENTS(options); i++) {
        if (wt_json_get(request, options[i]) && strstr(reply->body->str, options[i])) {
            cJSON_DeleteItemFromObjectCaseSensitive(request, options[i]);
            remember_refusal(llm, options[i]);
            return true;
        }
    }
    return false;
}

/* Gemini wraps an error in an array. */
static cJSON *parse_body(const WtHttpReply *reply)
{
    g_autofree char *text = g_utf8_make_valid(reply->body->str, (gssize)reply->body->len);
    g_autoptr(cJSON) body = wt_json_parse(text, "reply", NULL);
    return cJSON_IsArray(body) ? cJSON_DetachItemFromArray(body, 0) : g_steal_pointer(&body);
}

static const char *get_complaint(const cJSON *body)
{
    static const char *const paths[] = { "error.message", "error", "message", "detail" };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (wt_json_string(body, paths[i]))
            return wt_json_string(body, paths[i]);
    return "";
}

/* llama.cpp answers so until its model is in memory, which can take minutes. */
static bool is_loading(int status, const cJSON *body)
{
    return status == 503 && wt_json_is(body, "error.type", "unavailable_error");
}

static bool may_pass(int status, const cJSON *body)
{
    if (wt_json_is(body, "error.code", "insufficient_quota") ||
        wt_json_is(body, "error.type", "insufficient_quota"))
        return false;
    return status == 408 || status == 409 || status == 429 || status >= 500;
}

static const char *advise(int status)
{
    if (status == 401 || status == 403)
        return "; check WEB_TESTER_MODEL_KEY";
    if (status == 404 || status / 100 == 3)
        return "; check WEB_TESTER_MODEL, and that WEB_TESTER_MODEL_URL ends in /v1";
    return "";
}

static void fail_status(const WtLlm *llm, const WtHttpReply *reply, const cJSON *body,
                        GError **error)
{
    g_autoptr(GString) said = g_string_new(get_complaint(body));
    if (llm->key)
        g_string_replace(said, llm->key, WT_MASK, 0);
    g_autofree char *line = wt_text_line(said->str, 200);
    g_autofree char *pause = reply->retry_after_s
                                 ? g_strdup_printf("; it asks to wait %d s", reply->retry_after_s)
                                 : NULL;
    wt_fail(error, WT_ERROR_TOOL, "the model's server answered %d%s%s%s%s", reply->status,
            *line ? ": " : "", line, advise(reply->status), pause ? pause : "");
}

/* A string, or a list of parts, of which those that are not text hold the model's reasoning. */
static char *join_content(const cJSON *content)
{
    GString *text = g_string_new(cJSON_GetStringValue(content));
    WT_JSON_EACH(part, content)
        if (wt_json_is(part, "type", "text"))
            g_string_append(text, wt_json_text(part, "text"));
    return g_string_free(text, FALSE);
}

static WtLlmReply *read_completion(const cJSON *body, GError **error)
{
    const cJSON *choice = wt_json_first(wt_json_get(body, "choices"));
    const char *refusal = wt_json_text(choice, "message.refusal");
    if (!cJSON_IsObject(wt_json_get(choice, "message"))) {
        wt_fail(error, WT_ERROR_TOOL, "the model's server sent no chat completion%s", advise(404));
        return NULL;
    }
    if (*refusal || wt_json_is(choice, "finish_reason", "content_filter")) {
        g_autofree char *why = wt_text_line(*refusal ? refusal : "its content filter", 200);
        wt_fail(error, WT_ERROR_TOOL, "the model declined to answer: %s", why);
        return NULL;
    }
    WtLlmReply *reply = g_new(WtLlmReply, 1);
    *reply = (WtLlmReply){
        .text = join_content(wt_json_get(choice, "message.content")),
        .truncated = wt_json_is(choice, "finish_reason", "length"),
        .counted = cJSON_IsNumber(wt_json_get(body, "usage.prompt_tokens")),
        .input_tokens = wt_json_int(body, "usage.prompt_tokens"),
        .output_tokens = wt_json_int(body, "usage.completion_tokens"),
    };
    return reply;
}

/* Azure's versioned addresses take a key in api-key, and only an Entra token, which is a JWT, as a
 * bearer token. */
static char *write_key_header(const WtLlm *llm)
{
    if (!llm->key)
        return NULL;
    bool is_azure_key = g_regex_match_simple("[?&]api-version=", llm->url, 0, 0) &&
                        !g_str_has_prefix(llm->key, "eyJ");
    return g_strconcat(is_azure_key ? "api-key: " : "Authorization: Bearer ", llm->key, NULL);
}

/* A connection that breaks is tried again. One that is refused is not, since no server is there. */
static WtHttpReply *post(const WtLlm *llm, const cJSON *request, const WtDeadline *deadline,
                         GError **error)
{
    g_autofree char *json = wt_json_print(request);
    g_autofree char *key = write_key_header(llm);
    bool broke = false;
    WtHttpRequest http = { .method = "POST",
                           .url = llm->url,
                           .headers = (const char *[]){ key, NULL },
                           .json = json,
                           .broke = &broke };
    for (int failures = 0;;) {
        g_autoptr(GError) cause = NULL;
        WtHttpReply *reply = wt_http_send(&http, deadline, &cause);
        if (reply)
            return reply;
        if (!wt_error_is(cause, WT_ERROR_NAVIGATION)) {
            wt_fail_with(error, &cause);
            return NULL;
        }
        int pause_ms = FIRST_PAUSE_MS << failures;
        if (!broke || ++failures == TRIES || pause_ms >= wt_deadline_left_ms(deadline)) {
            wt_fail(error, WT_ERROR_TOOL, "the model's server (WEB_TESTER_MODEL_URL) %s: %s",
                    broke ? "broke the connection" : "is unreachable", cause->message);
            return NULL;
        }
        if (!wt_interrupt_sleep(pause_ms, error))
            return NULL;
    }
}

WtLlmReply *wt_llm_ask_endpoint(const WtLlm *llm, const WtPrompt *prompt,
                                const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) request = new_request(llm, prompt);
    for (int failures = 0;;) {
        g_autoptr(WtHttpReply) reply = post(llm, request, deadline, error);
        if (!reply)
            return NULL;
        g_autoptr(cJSON) body = parse_body(reply);
        if (reply->status == 200 && !wt_json_string(body, "error.message"))
            return read_completion(body, error);
        if (drop_refused_option(llm, request, reply))
            continue;

        int pause_ms =
            reply->retry_after_s ? reply->retry_after_s * 1000 : FIRST_PAUSE_MS << failures;
        if (!is_loading(reply->status, body))
            failures++;
        if (!may_pass(reply->status, body) || failures == TRIES ||
            pause_ms >= wt_deadline_left_ms(deadline)) {
            fail_status(llm, reply, body, error);
            return NULL;
        }
        if (!wt_interrupt_sleep(pause_ms, error))
            return NULL;
    }
}
