#include "project/schema.h"

#include "base/file.h"
#include "base/text.h"

#include <math.h>

const WtField wt_field_string = { .types = WT_FIELD_STRING };

/* Counts the values that come before node, in the order of the text. */
static bool count_before(const cJSON *json, const cJSON *node, size_t *count)
{
    if (json == node)
        return true;
    ++*count;
    WT_JSON_EACH(child, json)
        if (count_before(child, node, count))
            return true;
    return false;
}

static const char *skip_token(const char *at)
{
    if (*at == '[' || *at == '{')
        return at + 1;
    if (*at != '"')
        return at + strcspn(at, WT_JSON_SPACE ",]}");
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

const char *wt_json_file_locate(const WtJsonFile *file, const cJSON *node)
{
    size_t before = 0;
    if (!count_before(file->json, node, &before))
        return NULL;
    for (const char *at = file->text; *(at += strspn(at, WT_JSON_SPACE ",:]}"));) {
        const char *end = skip_token(at);
        bool is_key = end[strspn(end, WT_JSON_SPACE)] == ':';
        if (!is_key && before-- == 0)
            return at;
        at = end;
    }
    return NULL;
}

int wt_json_file_find_line(const WtJsonFile *file, const cJSON *node)
{
    const char *start = wt_json_file_locate(file, node);
    int line = 1;
    for (const char *at = file->text; start && at < start; at++)
        line += *at == '\n';
    return line;
}

bool wt_json_file_blame(const WtJsonFile *file, const cJSON *node, GError **error)
{
    g_prefix_error(error, "%s:%d: ", file->path, wt_json_file_find_line(file, node));
    return false;
}

bool wt_json_file_fail(const WtJsonFile *file, const cJSON *node, GError **error,
                       const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    wt_fail(error, WT_ERROR_USAGE, "%s", message);
    return wt_json_file_blame(file, node, error);
}

static char *suggest(const GPtrArray *names, const char *typed, const char *lead)
{
    if (names->len == 0 || wt_text_nearest(typed, (const char *const *)names->pdata))
        return wt_text_suggest(typed, (const char *const *)names->pdata);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    g_autofree char *some = wt_text_clip(all, 300);
    return g_strdup_printf("; %s: %s", lead, some);
}

char *wt_json_suggest_key(const cJSON *object, const char *typed)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    WT_JSON_EACH(member, object)
        g_ptr_array_add(names, member->string);
    return suggest(names, typed, "there are");
}

static unsigned types_of(const cJSON *value)
{
    if (cJSON_IsNumber(value))
        return WT_FIELD_NUMBER |
               (value->valuedouble == floor(value->valuedouble) ? WT_FIELD_INT : 0);
    return cJSON_IsString(value)   ? WT_FIELD_STRING
           : cJSON_IsBool(value)   ? WT_FIELD_BOOL
           : cJSON_IsArray(value)  ? WT_FIELD_ARRAY
           : cJSON_IsObject(value) ? WT_FIELD_OBJECT
                                   : 0;
}

static bool fail_type(const WtJsonFile *file, const cJSON *node, const WtField *field,
                      const char *label, GError **error)
{
    static const char *const names[] = { "a string",      "a number",     "a whole number",
                                         "true or false", "a list in []", "an object in {}" };
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
        if (field->types & 1U << bit)
            g_string_append_printf(wanted, "%s%s", wanted->len ? " or " : "", names[bit]);
    /* The value itself stays out of the message: it may be a password. */
    return wt_json_file_fail(file, node, error, "%s must be %s", label, wanted->str);
}

static bool check_scalar(const WtJsonFile *file, const cJSON *node, const WtField *field,
                         const char *label, GError **error)
{
    if (cJSON_IsNumber(node) && field->max != 0 &&
        (node->valuedouble < field->min || node->valuedouble > field->max))
        return wt_json_file_fail(file, node, error, "%s must be from %.15g to %.15g", label,
                                 field->min, field->max);
    const char *text = cJSON_GetStringValue(node);
    if (text && field->required && !text[strspn(text, WT_JSON_SPACE)])
        return wt_json_file_fail(file, node, error, "%s is empty", label);
    g_auto(GStrv) choices = text && field->choices ? g_strsplit(field->choices, "|", 0) : NULL;
    if (!choices || g_strv_contains((const char *const *)choices, text))
        return true;
    g_autofree char *all = g_strjoinv(", ", choices);
    g_autofree char *hint = wt_text_suggest(text, (const char *const *)choices);
    return wt_json_file_fail(file, node, error, "%s must be one of: %s%s", label, all, hint);
}

bool wt_json_is_comment(const char *key)
{
    return g_regex_match_simple("^([$_]|//|(name|title|notes?|comments?)\\z)", key, 0, 0);
}

static bool check_unknown_key(const WtJsonFile *file, const cJSON *member, const WtField *field,
                              GError **error)
{
    const char *key = member->string;
    if (wt_json_is_comment(key))
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const WtField *row = field->members; row->key; row++)
        g_ptr_array_add(names, (char *)row->key);
    const char *nearest = wt_text_nearest(key, (const char *const *)names->pdata);
    if (field->open && (!nearest || wt_text_similarity(key, nearest) < 0.7))
        return true;
    g_autofree char *shown = wt_text_line(key, 80);
    g_autofree char *hint = suggest(names, key, "the keys here are");
    return wt_json_file_fail(file, member, error, "unknown key \"%s\"%s%s", shown,
                             g_str_equal(shown, key) || strlen(key) > 80 ? "" : " (stray spaces)",
                             hint);
}

static bool check_members(const WtJsonFile *file, const cJSON *node, const WtField *field,
                          GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(member, node) {
        const WtField *row = field->members;
        while (row && row->key && !g_str_equal(row->key, member->string))
            row++;
        if (row && !row->key) {
            if (!check_unknown_key(file, member, field, error))
                return false;
            continue;
        }
        if (!g_hash_table_add(seen, member->string))
            return wt_json_file_fail(file, member, error, "\"%s\" is given twice", member->string);
        bool absent = row && !row->required && cJSON_IsNull(member);
        if (!absent && !wt_json_file_check(file, member, row ? row : field->each, error))
            return false;
    }
    for (const WtField *row = field->members; row && row->key; row++)
        if (row->required && !g_hash_table_contains(seen, row->key))
            return wt_json_file_fail(file, node, error, "\"%s\" is missing%s%s", row->key,
                                     node->string ? " from " : "",
                                     node->string ? node->string : "");
    return true;
}

static bool check_value(const WtJsonFile *file, const cJSON *node, const WtField *field,
                        const char *label, GError **error)
{
    if (!field)
        return true;
    if (field->types && !(field->types & types_of(node)))
        return fail_type(file, node, field, label, error);
    if (!check_scalar(file, node, field, label, error) ||
        (cJSON_IsObject(node) && !check_members(file, node, field, error)))
        return false;
    if (cJSON_IsArray(node)) {
        g_autofree char *item_label = g_strconcat("each item of ", label, NULL);
        WT_JSON_EACH(item, node)
            if (!check_value(file, item, field->each, item_label, error))
                return false;
    }
    return !field->check || field->check(node, error) || wt_json_file_blame(file, node, error);
}

bool wt_json_file_check(const WtJsonFile *file, const cJSON *node, const WtField *schema,
                        GError **error)
{
    g_autofree char *label = node->string ? g_strdup_printf("\"%.80s\"", node->string)
                                          : g_strdup(node == file->json ? "the file" : "this item");
    return check_value(file, node, schema, label, error);
}

WtJsonFile *wt_json_file_parse(const char *text, const char *name, const WtField *schema,
                               GError **error)
{
    g_autoptr(WtJsonFile) file = g_new0(WtJsonFile, 1);
    *file = (WtJsonFile){ g_strdup(name), g_strdup(text), wt_json_parse(text, name, error) };
    if (!file->json || !wt_json_file_check(file, file->json, schema, error))
        return NULL;
    return g_steal_pointer(&file);
}

WtJsonFile *wt_json_file_read(const char *path, const WtField *schema, GError **error)
{
    g_autofree char *text = wt_file_read_text(path, error);
    return text ? wt_json_file_parse(text, path, schema, error) : NULL;
}

void wt_json_file_free(WtJsonFile *file)
{
    if (!file)
        return;
    g_free(file->path);
    g_free(file->text);
    cJSON_Delete(file->json);
    g_free(file);
}
