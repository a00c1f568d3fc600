#include "flow/app_origin.h"

#include "base/url.h"

const char *wt_app_origin_of(const WtFlow *flow, const cJSON *scope)
{
    return wt_json_string(scope ? scope : flow->extra, "appOrigin");
}

char *wt_app_origin_move(const char *text, const char *from, const char *to)
{
    g_autofree char *origin = wt_url_origin(from);
    if (!origin)
        return g_strdup(text);
    g_autofree char *whole = g_regex_escape_string(origin, -1);
    /* An address that is typed as "localhost:5173/cart" has no scheme. */
    const char *host = wt_url_is_absolute(text) ? strstr(whole, "://") + 3 : whole;
    g_autofree char *pattern = g_strdup_printf("(%s|^%s)(?![\\w@-]|[.:](\\w|\\{\\{))", whole, host);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, to, 0, NULL);
}

bool wt_app_origin_move_all(cJSON *json, const char *from, const char *to)
{
    g_autofree char *moved =
        cJSON_IsString(json) ? wt_app_origin_move(json->valuestring, from, to) : NULL;
    bool changed = moved && !g_str_equal(moved, json->valuestring);
    if (changed)
        cJSON_SetValuestring(json, moved);
    WT_JSON_EACH(member, json)
        changed |= wt_app_origin_move_all(member, from, to);
    return changed;
}
