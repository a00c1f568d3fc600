#include "features/assist/answer.h"

#include "base/text.h"

#define FENCE "```"

char *wt_answer_text(const char *reply)
{
    reply += strspn(reply, " \t\r\n");
    /* Some servers put the opening tag in the prompt, so only the closing one comes back. In a
     * reply that is JSON throughout, the tag is a quotation from the page. */
    const char *end = strstr(reply, "</think>");
    g_autoptr(cJSON) whole = end ? wt_json_parse(reply, "answer", NULL) : NULL;
    if (end && !whole)
        reply = end + strlen("</think>");
    else if (wt_text_after(reply, "<think>"))
        reply = "";
    return g_strstrip(g_strdup(reply));
}

/* What stands between the only two fences, if no other object stands outside them. */
static char *copy_fenced(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, FENCE, 4);
    if (g_strv_length(parts) != 3 || strchr(parts[0], '{') || strchr(parts[2], '{'))
        return NULL;
    return g_strdup(parts[1] + strspn(parts[1], "jsonJSON"));
}

static bool has_repeated_key(const cJSON *json)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(member, json)
        if ((member->string && !g_hash_table_add(seen, member->string)) || has_repeated_key(member))
            return true;
    return false;
}

cJSON *wt_answer_parse(const char *reply, GError **error)
{
    g_autofree char *text = wt_answer_text(reply);
    g_autofree char *fenced = *text == '{' ? NULL : copy_fenced(text);
    g_autoptr(cJSON) answer = wt_json_parse(fenced ? fenced : text, "answer", NULL);
    if (!cJSON_IsObject(answer))
        wt_fail(error, WT_ERROR_USAGE, *text ? "it is not one JSON object" : "it is empty");
    else if (has_repeated_key(answer))
        wt_fail(error, WT_ERROR_USAGE, "it gives a key twice");
    else
        return g_steal_pointer(&answer);
    return NULL;
}
