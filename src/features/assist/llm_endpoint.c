/* A model behind an OpenAI-compatible chat/completions. */
#include "features/assist/llm.h"

#include "base/interrupt.h"
#include "base/mask.h"
#include "base/text.h"
#include "net/http.h"

#define TRIES 4
#define FIRST_PAUSE_MS 500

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
    return request;
}

/* Reasoning models refuse a temperature, and some servers JSON mode. Neither is essential. */
static bool drop_refused_option(cJSON *request, const WtHttpReply *reply)
{
    static const char *const options[] = { "temperature", "response_format" };
    for (size_t i = 0; reply->status == 400 && i < G_N_ELEMENTS(options); i++) {
        if (wt_json_get(request, options[i]) && strstr(reply->body->str, options[i])) {
            cJSON_DeleteItemFromObjectCaseSensitive(request, options[i]);
            return true;
        }
    }
    return false;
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
    const char *message = wt_json_string(body, "error.message");
    g_autoptr(GString) said = g_string_new(message ? message : wt_json_string(body, "error"));
    if (llm->key)
        g_string_replace(said, llm->key, WT_MASK, 0);
    g_autofree char *line = wt_text_line(said->str, 200);
    g_autofree char *pause = reply->retry_after_s
                                 ? g_strdup_printf("; it asks to wait %d s", reply->retry_after_s)
                                 : NULL;
    wt_fail(error, WT_ERROR_TOOL, "the model's server answered %d%s%s%s%s", reply->status,
            *line ? ": " : "", line, advise(reply->status), pause ? pause : "");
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
        .text = g_strdup(wt_json_text(choice, "message.content")),
        .truncated = wt_json_is(choice, "finish_reason", "length"),
        .counted = cJSON_IsNumber(wt_json_get(body, "usage.prompt_tokens")),
        .input_tokens = wt_json_int(body, "usage.prompt_tokens"),
        .output_tokens = wt_json_int(body, "usage.completion_tokens"),
    };
    return reply;
}

static WtHttpReply *post(const WtLlm *llm, const cJSON *request, const WtDeadline *deadline,
                         GError **error)
{
    g_autofree char *json = wt_json_print(request);
    g_autofree char *bearer =
        llm->key ? g_strconcat("Authorization: Bearer ", llm->key, NULL) : NULL;
    WtHttpRequest http = {
        .method = "POST", .url = llm->url, .headers = (const char *[]){ bearer, NULL }, .json = json
    };
    g_autoptr(GError) cause = NULL;
    WtHttpReply *reply = wt_http_send(&http, deadline, &cause);
    if (wt_error_is(cause, WT_ERROR_NAVIGATION))
        wt_fail(error, WT_ERROR_TOOL,
                "the model's server (WEB_TESTER_MODEL_URL) is unreachable: %s", cause->message);
    else if (cause)
        wt_fail_with(error, &cause);
    return reply;
}

WtLlmReply *wt_llm_ask_endpoint(const WtLlm *llm, const WtPrompt *prompt,
                                const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) request = new_request(llm, prompt);
    for (int failures = 0;;) {
        g_autoptr(WtHttpReply) reply = post(llm, request, deadline, error);
        if (!reply)
            return NULL;
        g_autofree char *text = g_utf8_make_valid(reply->body->str, (gssize)reply->body->len);
        g_autoptr(cJSON) body = wt_json_parse(text, "reply", NULL);
        if (reply->status == 200 && !wt_json_string(body, "error.message"))
            return read_completion(body, error);
        if (drop_refused_option(request, reply))
            continue;

        int pause_ms =
            reply->retry_after_s ? reply->retry_after_s * 1000 : FIRST_PAUSE_MS << failures;
        if (!may_pass(reply->status, body) || ++failures == TRIES ||
            pause_ms >= wt_deadline_left_ms(deadline)) {
            fail_status(llm, reply, body, error);
            return NULL;
        }
        WtDeadline until = wt_deadline_in(pause_ms);
        if (!wt_interrupt_wait(&until, error))
            return NULL;
    }
}
