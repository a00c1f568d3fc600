#include "browser/remote_value.h"

#include "browser/context.h"

#define FRAME_LIMIT 30

static char *describe_preview(const cJSON *preview)
{
    bool array = wt_json_is(preview, "subtype", "array");
    GString *text = g_string_new(array ? "[" : "{");
    WT_JSON_EACH(property, wt_json_get(preview, "properties")) {
        const char *quote = wt_json_is(property, "type", "string") ? "\"" : "";
        g_string_append_printf(
            text, "%s%s%s%s%s%s", text->len > 1 ? ", " : "",
            array ? "" : wt_json_text(property, "name"), array ? "" : ": ", quote,
            wt_json_is(property, "type", "function") ? "ƒ" : wt_json_text(property, "value"),
            quote);
    }
    g_string_append_printf(text, "%s%s", wt_json_true(preview, "overflow") ? ", …" : "",
                           array ? "]" : "}");
    return g_string_free(text, FALSE);
}

char *wt_remote_describe(const cJSON *remote, bool quoted)
{
    const cJSON *value = wt_json_get(remote, "value");
    const cJSON *preview = wt_json_get(remote, "preview");
    const char *description = wt_json_string(remote, "description");
    if (cJSON_IsString(value) && !quoted)
        return g_strdup(value->valuestring);
    if (preview && (!wt_json_get(remote, "subtype") || wt_json_is(remote, "subtype", "array")))
        return describe_preview(preview);
    if (wt_json_is(remote, "type", "function"))
        return g_strdup("ƒ");
    if (description)
        return wt_remote_clean_stack(description);
    return value ? wt_json_print(value) : g_strdup(wt_json_text(remote, "type"));
}

char *wt_remote_format(const cJSON *arguments)
{
    GString *text = g_string_new(NULL);
    const cJSON *next = wt_json_first(arguments);
    const char *format = wt_json_string(next, "value");
    if (format)
        next = next->next;
    for (const char *at = format; at && *at;) {
        size_t plain = next ? strcspn(at + 1, "%") + 1 : strlen(at);
        if (at[0] != '%' || !at[1] || !strchr("sdifoOc", at[1]) || !next) {
            g_string_append_len(text, at, (gssize)plain);
            at += plain;
            continue;
        }
        g_autofree char *value = wt_remote_describe(next, false);
        g_string_append(text, at[1] == 'c' ? "" : value);
        next = next->next;
        at += 2;
    }
    for (; next; next = next->next) {
        g_autofree char *value = wt_remote_describe(next, false);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", value);
    }
    return g_string_free(text, FALSE);
}

cJSON *wt_remote_list_frames(const cJSON *call_frames)
{
    cJSON *frames = cJSON_CreateArray();
    int count = 0;
    WT_JSON_EACH(frame, call_frames) {
        /* The debugger nests what the runtime gives flat. */
        const cJSON *place =
            wt_json_get(frame, "location") ? wt_json_get(frame, "location") : frame;
        if (!g_str_has_prefix(wt_json_text(frame, "url"), WT_SCRIPT_SCHEME) &&
            count++ < FRAME_LIMIT)
            wt_json_push(frames, "{functionName:%s,url:%s,line:%d,column:%d,scriptId:%s}",
                         wt_json_text(frame, "functionName"), wt_json_text(frame, "url"),
                         wt_json_int(place, "lineNumber") + 1,
                         wt_json_int(place, "columnNumber") + 1, wt_json_text(place, "scriptId"));
    }
    return frames;
}

char *wt_remote_name_location(const cJSON *frames)
{
    WT_JSON_EACH(frame, frames) {
        const char *url = wt_json_text(frame, "url");
        if (*url && !wt_json_int(frame, "line"))
            return g_strdup(url);
        if (*url)
            return g_strdup_printf("%s:%d:%d", url, wt_json_int(frame, "line"),
                                   wt_json_int(frame, "column"));
    }
    return NULL;
}

char *wt_remote_clean_stack(const char *description)
{
    if (!strstr(description, WT_SCRIPT_SCHEME))
        return g_strdup(description);
    g_autoptr(GRegex) own = g_regex_new("\\n +at [^\\n]*" WT_SCRIPT_SCHEME "[^\\n]*", 0, 0, NULL);
    return g_regex_replace_literal(own, description, -1, 0, "", 0, NULL);
}
