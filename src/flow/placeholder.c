#include "flow/placeholder.h"

#include "flow/literal.h"

WtPlace wt_place_of_field(const char *name)
{
    if (!g_strcmp0(name, "selector") || !g_strcmp0(name, "to"))
        return WT_PLACE_SELECTOR;
    if (!g_strcmp0(name, "script") || !g_strcmp0(name, "expression"))
        return WT_PLACE_SCRIPT;
    if (!g_strcmp0(name, "json"))
        return WT_PLACE_JSON;
    return g_strcmp0(name, "url") ? WT_PLACE_TEXT : WT_PLACE_URL;
}

static bool inside_script_string(const char *script, const char *position)
{
    for (const char *at = script; at < position;) {
        const char *past = strchr("\"'`", *at) ? wt_literal_skip(at) : NULL;
        if (past && past > position)
            return true;
        at = past ? past : at + 1;
    }
    return false;
}

/* Inside a string the value joins it; outside it becomes one, unless it is a number. */
static char *escape_for_script(const char *value, bool in_string)
{
    if (!in_string && g_regex_match_simple("^-?(0|[1-9]\\d*)(\\.\\d+)?\\z", value, 0, 0))
        return g_strdup(value);
    GString *text = g_string_new(in_string ? "" : "\"");
    for (; *value; value++) {
        if (g_ascii_isalnum(*value) || (guchar)*value >= 0x80)
            g_string_append_c(text, *value);
        else
            g_string_append_printf(text, "\\x%02x", *value);
    }
    return g_string_free(g_string_append(text, in_string ? "" : "\""), FALSE);
}

/* The same for JSON, where true, false and null stand by themselves too. */
static char *escape_for_json(const char *value, bool in_string)
{
    if (!in_string &&
        g_regex_match_simple("^(-?(0|[1-9][0-9]*)(\\.[0-9]+)?|true|false|null)\\z", value, 0, 0))
        return g_strdup(value);
    g_autofree char *quoted = wt_json_quote(value);
    return in_string ? g_strndup(quoted + 1, strlen(quoted) - 2) : g_steal_pointer(&quoted);
}

static char *escape(const char *value, WtPlace place, const char *text, const char *open)
{
    switch (place) {
    case WT_PLACE_SELECTOR:
        return wt_literal_protect(value);
    case WT_PLACE_URL:
        /* At the start it is the address that the rest builds on. */
        return open == text ? g_strdup(value) : g_uri_escape_string(value, NULL, FALSE);
    case WT_PLACE_SCRIPT:
        return escape_for_script(value, inside_script_string(text, open));
    case WT_PLACE_JSON:
        return escape_for_json(value, inside_script_string(text, open));
    default:
        return g_strdup(value);
    }
}

char *wt_placeholders_expand(const char *text, WtPlace place, WtLookup lookup, void *data,
                             GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const char *close = at[0] == '{' && at[1] == '{' ? at + 2 + strcspn(at + 2, "{}") : "";
        g_autofree char *value = NULL;
        if (close[0] == '}' && close[1] == '}') {
            g_autofree char *name = g_strstrip(g_strndup(at + 2, close - at - 2));
            if (!lookup(name, &value, data, error))
                return NULL;
        }
        if (!value) {
            g_string_append_c(out, *at++);
            continue;
        }
        bool whole = at == text && !close[2];
        g_autofree char *escaped = escape(value, whole ? WT_PLACE_TEXT : place, text, at);
        g_string_append(out, escaped);
        at = close + 2;
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

static bool give_one(const char *name G_GNUC_UNUSED, char **value, void *data G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
    *value = g_strdup("1");
    return true;
}

char *wt_placeholders_sample(const char *text, WtPlace place)
{
    return wt_placeholders_expand(text, place, give_one, NULL, NULL);
}

bool wt_placeholders_expand_fields(cJSON *fields, WtLookup lookup, void *data, GError **error)
{
    WT_JSON_EACH(field, fields) {
        if (!wt_placeholders_expand_fields(field, lookup, data, error))
            return false;
        if (!cJSON_IsString(field) || !strstr(field->valuestring, "{{"))
            continue;
        g_autofree char *text = wt_placeholders_expand(
            field->valuestring, wt_place_of_field(field->string), lookup, data, error);
        if (!text)
            return false;
        cJSON_SetValuestring(field, text);
    }
    return true;
}

const char *wt_placeholders_skip_word(const char *text)
{
    while (*text && !g_ascii_isspace(*text)) {
        const char *close = g_str_has_prefix(text, "{{") ? text + 2 + strcspn(text + 2, "{}") : "";
        text = g_str_has_prefix(close, "}}") ? close + 2 : text + 1;
    }
    return text;
}
