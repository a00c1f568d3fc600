#include "features/assist/values.h"

#include "base/mask.h"
#include "base/private.h"
#include "base/text.h"
#include "flow/literal.h"

/* A shorter value, such as "2", turns up inside other text by chance. */
#define DISTINCT_LENGTH 4

static const cJSON *find_value(const cJSON *values, const char *name)
{
    WT_JSON_EACH(value, values)
        if (wt_json_is(value, "name", name))
            return value;
    return NULL;
}

static bool collect_name(const char *name, char **value G_GNUC_UNUSED, void *names,
                         GError **error G_GNUC_UNUSED)
{
    g_hash_table_add(names, g_strdup(name));
    return true;
}

/* Sorted. */
static GStrv list_names(const char *text)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_free(wt_placeholders_expand(text, WT_PLACE_TEXT, collect_name, names, NULL));
    g_autoptr(GStrvBuilder) sorted = g_strv_builder_new();
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next)
        g_strv_builder_add(sorted, key->data);
    return g_strv_builder_end(sorted);
}

cJSON *wt_values_read(WtRun *run, const char *text, GError **error)
{
    g_autoptr(cJSON) values = cJSON_CreateArray();
    g_auto(GStrv) names = list_names(text);
    for (char **name = names; *name; name++) {
        g_autofree char *placeholder = g_strdup_printf("{{%s}}", *name);
        g_autofree char *value = wt_run_expand(run, placeholder, WT_PLACE_TEXT, error);
        if (!value)
            return NULL;
        if (g_str_equal(value, placeholder))
            continue;
        if (wt_names_secret(*name))
            wt_mask_add(value);
        wt_json_push(values, "{name:%s,value:%s,secret:%b}", *name, value, wt_mask_finds(value));
    }
    return g_steal_pointer(&values);
}

char *wt_values_mask(const cJSON *values, const char *text)
{
    g_autoptr(GRegex) placeholder = g_regex_new("\\{\\{\\s*([^{}]*?)\\s*\\}\\}", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *masked = g_string_new(NULL);
    int done = 0;
    for (g_regex_match(placeholder, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        int start, end;
        if (!find_value(values, name) || !g_match_info_fetch_pos(match, 0, &start, &end))
            continue;
        g_autofree char *before = g_strndup(text + done, start - done);
        g_autofree char *safe = wt_mask_text(before);
        g_string_append_printf(masked, "%s{{%s}}", safe, name);
        done = end;
    }
    g_autofree char *rest = wt_mask_text(text + done);
    return g_string_free(g_string_append(masked, rest), FALSE);
}

void wt_values_print(GString *prompt, const char *label, const char *text, const cJSON *values)
{
    g_autofree char *masked = wt_values_mask(values, text);
    g_string_append_printf(prompt, "%s: %s\n", label, masked);
    WT_JSON_EACH(value, values) {
        g_autofree char *clipped = wt_mask_clip(wt_json_text(value, "value"), 500);
        g_autofree char *quoted = wt_json_quote(clipped);
        g_string_append_printf(prompt, "{{%s}} is %s\n", wt_json_text(value, "name"),
                               wt_json_true(value, "secret") ? "a secret" : quoted);
    }
}

bool wt_values_cover(const cJSON *values, const char *text)
{
    g_auto(GStrv) names = list_names(text);
    for (char **name = names; *name; name++)
        if (!find_value(values, *name))
            return false;
    return true;
}

/* The longest value that stands at `at` in text. */
static const cJSON *value_at(const cJSON *values, const char *text, const char *at)
{
    const cJSON *longest = NULL;
    WT_JSON_EACH(value, values) {
        const char *plain = wt_json_text(value, "value");
        const char *past = wt_text_after(at, plain);
        size_t length = strlen(plain);
        if (!past || length <= strlen(wt_json_text(longest, "value")))
            continue;
        bool whole = at == text && !*past;
        bool apart = (at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(*past);
        if (whole || (length >= DISTINCT_LENGTH && (apart || wt_json_is(value, "name", "unique"))))
            longest = value;
    }
    return longest;
}

char *wt_values_abstract(const cJSON *values, const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const char *close = wt_text_after(at, "{{") ? strstr(at, "}}") : NULL;
        const cJSON *value = close ? NULL : value_at(values, text, at);
        size_t length = value   ? strlen(wt_json_text(value, "value"))
                        : close ? (size_t)(close + 2 - at)
                                : 1;
        if (value)
            g_string_append_printf(out, "{{%s}}", wt_json_text(value, "name"));
        else
            g_string_append_len(out, at, (gssize)length);
        at += length;
    }
    return g_string_free(out, FALSE);
}

char *wt_values_abstract_selector(const cJSON *values, const char *selector)
{
    GString *out = g_string_new(NULL);
    for (const char *at = selector; *at;) {
        const char *past = *at == '"' ? wt_literal_skip(at) : NULL;
        if (!past) {
            g_string_append_c(out, *at++);
            continue;
        }
        g_autofree char *inner = g_strndup(at + 1, past - at - 2);
        g_autofree char *general = wt_values_abstract(values, inner);
        g_string_append_printf(out, "\"%s\"", general);
        at = past;
    }
    return g_string_free(out, FALSE);
}
