#include "features/journey/url_secrets.h"

#include "base/private.h"
#include "project/secrets.h"

static bool move_from(const WtProject *project, cJSON *text, const char *wanted, GString *note,
                      GError **error)
{
    const char *url = text->valuestring;
    /* The body of an `api:` step is no part of its address. */
    g_autoptr(GRegex) body = g_regex_new("^(try:)?api:.*?\\K\\s+[{[\"].*", G_REGEX_DOTALL, 0, NULL);
    g_autofree char *address = g_regex_replace_literal(body, url, -1, 0, "", 0, NULL);
    g_autoptr(GArray) spans = wt_find_private_spans(address);
    g_autoptr(GString) safe = g_string_new(NULL);
    int done = 0;
    for (guint i = 0; spans && i < spans->len; i++) {
        const WtPrivateSpan *span = &g_array_index(spans, WtPrivateSpan, i);
        if (span->start < done)
            continue;
        /* A placeholder in a URL is encoded as it is filled. */
        g_autofree char *typed = g_strndup(url + span->start, span->end - span->start);
        g_autofree char *decoded = g_uri_unescape_string(typed, NULL);
        g_autofree char *name = wt_secret_keep(project, wanted, decoded ? decoded : typed, error);
        if (!name)
            return false;
        g_autofree char *placeholder = g_strdup_printf("{{secret.%s}}", name);
        g_string_append_printf(safe, "%.*s%s", span->start - done, url + done, placeholder);
        if (!strstr(note->str, placeholder))
            g_string_append_printf(note, "; the secret in its URL is %s", placeholder);
        done = span->end;
    }
    cJSON_SetValuestring(text, g_string_append(safe, url + done)->str);
    return true;
}

bool wt_move_url_secrets(const WtProject *project, cJSON *flow, const char *wanted, GString *note,
                         GError **error)
{
    WT_JSON_EACH(member, flow) {
        bool is_url =
            cJSON_IsString(member) &&
            (member->string
                 ? g_str_equal(member->string, "url")
                 : g_regex_match_simple("^(try:)?(goto|api):", member->valuestring, 0, 0));
        if (is_url ? !move_from(project, member, wanted, note, error)
                   : !wt_move_url_secrets(project, member, wanted, note, error))
            return false;
    }
    return true;
}
