#include "run/error_body.h"

#include "base/mask.h"

#define MESSAGE_LIMIT 300

static bool says_something(const cJSON *value)
{
    if (cJSON_IsString(value))
        return *value->valuestring &&
               !g_regex_match_simple("^(0|ok|none|null|false|success)$", value->valuestring,
                                     G_REGEX_CASELESS, 0);
    /* {"code": 0} is how some APIs say that all is well. */
    const cJSON *code = wt_json_get(value, "code");
    return cJSON_IsTrue(value) ||
           (wt_json_first(value) && !(cJSON_IsNumber(code) && code->valuedouble == 0));
}

static const char *find_message(const cJSON *value)
{
    if (!value || cJSON_IsString(value))
        return cJSON_GetStringValue(value);
    if (cJSON_IsArray(value))
        return find_message(value->child);
    static const char *const keys[] = { "message", "json.message", "msg",
                                        "detail",  "reason",       "error_description" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (*wt_json_text(value, keys[i]))
            return wt_json_text(value, keys[i]);
    return NULL;
}

static char *read_object(const cJSON *reply)
{
    const cJSON *error = says_something(wt_json_get(reply, "error")) ? wt_json_get(reply, "error")
                                                                     : wt_json_get(reply, "errors");
    error = says_something(error) ? error : NULL;
    if (!error && !cJSON_IsFalse(wt_json_get(reply, "success")) &&
        !cJSON_IsFalse(wt_json_get(reply, "ok")) && !wt_json_is(reply, "status", "error") &&
        !wt_json_is(reply, "status", "fail"))
        return NULL;
    const char *message = find_message(error) ? find_message(error) : find_message(reply);
    g_autofree char *whole = message ? NULL : wt_json_print(wt_json_first(error) ? error : reply);
    return wt_mask_clip(message ? message : whole, MESSAGE_LIMIT);
}

char *wt_error_body_read(const char *body)
{
    if (!strstr(body, "error") && !strstr(body, "false") && !strstr(body, "fail"))
        return NULL;
    g_autoptr(cJSON) reply = wt_json_parse(body, "the reply", NULL);
    if (cJSON_IsObject(reply))
        return read_object(reply);
    /* A batch of calls. In a list of records, one may have an error of its own to tell. */
    WT_JSON_EACH(item, reply)
        if (cJSON_IsObject(wt_json_get(item, "error")) &&
            (cJSON_GetArraySize(item) == 1 || wt_json_get(item, "jsonrpc")))
            return read_object(item);
    return NULL;
}

char *wt_error_body_read_sveltekit(const char *body)
{
    /* Streamed promises follow on lines of their own. */
    g_autofree char *first = g_strndup(body, strcspn(body, "\n"));
    g_autoptr(cJSON) reply = wt_json_parse(first, "the reply", NULL);
    WT_JSON_EACH(node, wt_json_get(reply, "nodes")) {
        int status = MAX(wt_json_int(node, "status"), wt_json_int(node, "error.status"));
        if (wt_json_is(node, "type", "error") && (!status || status >= 500))
            return wt_mask_clip(wt_json_text(node, "error.message"), MESSAGE_LIMIT);
    }
    return NULL;
}
