#include "base/json.h"

#include "base/file.h"

#include <string.h>

/* The code unit of a \uXXXX escape, or -1. */
static int escaped_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

/* cJSON rejects half a pair, and stops a string at NUL or at a \u with no digits, as in "C:\users".
 * Returns NULL if text has none of these. */
static char *mend_escapes(const char *text)
{
    char *mended = NULL;
    for (const char *at = text; (at = strchr(at, '\\')) && at[1];) {
        int unit = escaped_unit(at);
        if (unit >> 10 == 0xd800 >> 10 && escaped_unit(at + 6) >> 10 == 0xdc00 >> 10) {
            at += 12;
            continue;
        }
        if (unit == 0 || (unit >= 0xd800 && unit <= 0xdfff)) {
            mended = mended ? mended : g_strdup(text);
            memcpy(mended + (at - text) + 2, (char[]){ 'f', 'f', 'f', 'd' }, 4);
        } else if (unit < 0 && at[1] == 'u') {
            mended = mended ? mended : g_strdup(text);
            mended[at - text + 1] = 'x'; /* an escape that cJSON does refuse */
        }
        at += 2;
    }
    return mended;
}

static const char *syntax_hint(const char *text, const char *stop)
{
    /* cJSON stops on the fault or one byte past it. */
    for (const char *at = MAX(stop - 1, text); at <= stop && *at; at++) {
        const char *before = at;
        while (before > text && g_ascii_isspace(before[-1]))
            before--;
        if (strchr("]}", *at) && before > text && before[-1] == ',')
            return "a comma before a closing bracket";
        if (*at == '\\')
            return "a backslash is written \\\\";
        if (*at == '/' || *at == '#')
            return "JSON has no comments";
        if (*at == '\'' || g_str_has_prefix(at, "“"))
            return "strings need plain double quotes";
    }
    return text[strspn(text, " \t\r\n")] ? "check its commas, quotes and brackets" : "it is empty";
}

cJSON *wt_json_parse(const char *text, const char *name, GError **error)
{
    g_autofree char *mended = mend_escapes(text);
    if (mended)
        text = mended;
    const char *stop = text;
    /* Each parse writes cJSON's global error position. */
    static GMutex lock;
    g_mutex_lock(&lock);
    cJSON *json = cJSON_ParseWithOpts(text, &stop, true);
    g_mutex_unlock(&lock);
    if (json)
        return json;
    int line = 1;
    for (const char *at = text; at < stop && *at && at[1]; at++)
        line += *at == '\n';
    wt_fail(error, WT_ERROR_USAGE, "%s:%d: not valid JSON: %s", name, line,
            syntax_hint(text, stop));
    return NULL;
}

cJSON *wt_json_read(const char *path, GError **error)
{
    g_autofree char *text = wt_file_read_text(path, error);
    return text ? wt_json_parse(text, path, error) : NULL;
}

char *wt_json_print(const cJSON *json)
{
    return json ? cJSON_PrintUnformatted(json) : g_strdup("null");
}

char *wt_json_print_pretty(const cJSON *json)
{
    g_autofree char *flat = wt_json_print(json);
    GString *text = g_string_sized_new(strlen(flat) * 2);
    int depth = 0;
    bool quoted = false;
    for (const char *at = flat; *at; at++) {
        if (!quoted && strchr("]}", *at) && !strchr("[{", at[-1]))
            g_string_append_printf(text, "\n%*s", --depth * 2, "");
        g_string_append_c(text, *at);
        if (*at == '"')
            quoted = !quoted;
        else if (quoted && *at == '\\')
            g_string_append_c(text, *++at);
        else if (!quoted && *at == ':')
            g_string_append_c(text, ' ');
        else if (!quoted && (*at == ',' || (strchr("[{", *at) && !strchr("]}", at[1]))))
            g_string_append_printf(text, "\n%*s", (depth += *at != ',') * 2, "");
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

char *wt_json_quote(const char *text)
{
    g_autoptr(cJSON) string = wt_json_new("%s", text);
    return wt_json_print(string);
}

bool wt_json_write(const char *path, const cJSON *json, GError **error)
{
    g_autofree char *text = wt_json_print_pretty(json);
    return wt_file_write(path, text, -1, error);
}

static cJSON *build_string(const char *text)
{
    if (!text)
        return NULL;
    if (g_utf8_validate(text, -1, NULL))
        return cJSON_CreateString(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return cJSON_CreateString(valid);
}

static cJSON *build_argument(char type, va_list *values)
{
    switch (type) {
    case 's':
        return build_string(va_arg(*values, const char *));
    case 'd':
        return cJSON_CreateNumber(va_arg(*values, int));
    case 'f':
        return cJSON_CreateNumber(va_arg(*values, double));
    case 'b':
        return cJSON_CreateBool(va_arg(*values, int) != 0);
    case 'j':
        return cJSON_Duplicate(va_arg(*values, const cJSON *), true);
    case 'J':
        return va_arg(*values, cJSON *);
    default:
        g_error("unknown %%%c in a JSON shape", type);
    }
}

static cJSON *build_literal(const char **at)
{
    bool quoted = **at == '\'';
    g_autofree char *word = g_strndup(*at + quoted, strcspn(*at + quoted, quoted ? "'" : ",]}"));
    *at += strlen(word) + (quoted ? 2 : 0);
    if (quoted)
        return cJSON_CreateString(word);
    if (*word == 't' || *word == 'f')
        return cJSON_CreateBool(*word == 't');
    return *word == 'n' ? NULL : cJSON_CreateNumber(g_ascii_strtod(word, NULL));
}

/* NULL stands for null, so that an optional member can be left out. */
static cJSON *build(const char **at, va_list *values)
{
    *at += strspn(*at, " ");
    if (**at == '%') {
        *at += 2;
        return build_argument((*at)[-1], values);
    }
    if (**at != '{' && **at != '[')
        return build_literal(at);

    bool object = *(*at)++ == '{';
    cJSON *parent = object ? cJSON_CreateObject() : cJSON_CreateArray();
    while (*at += strspn(*at, ", "), !strchr("]}", **at)) {
        g_autofree char *key = object ? g_strndup(*at, strcspn(*at, "?:")) : NULL;
        bool optional = key && (*at)[strlen(key)] == '?';
        *at += key ? strlen(key) + optional + 1 : 0;
        cJSON *value = build(at, values);
        if (!value && optional)
            continue;
        value = value ? value : cJSON_CreateNull();
        if (key)
            cJSON_AddItemToObject(parent, key, value);
        else
            cJSON_AddItemToArray(parent, value);
    }
    (*at)++;
    return parent;
}

cJSON *wt_json_new_valist(const char *shape, va_list values)
{
    va_list copy;
    va_copy(copy, values);
    cJSON *json = build(&shape, &copy);
    va_end(copy);
    return json ? json : cJSON_CreateNull();
}

cJSON *wt_json_new(const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    cJSON *json = wt_json_new_valist(shape, values);
    va_end(values);
    return json;
}

void wt_json_set(cJSON *object, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    g_autoptr(cJSON) members = wt_json_new_valist(shape, values);
    va_end(values);
    while (object && members->child) {
        cJSON *member = cJSON_DetachItemViaPointer(members, members->child);
        cJSON *old = cJSON_GetObjectItemCaseSensitive(object, member->string);
        if (old)
            cJSON_ReplaceItemViaPointer(object, old, member);
        else
            cJSON_AddItemToArray(object, member);
    }
}

cJSON *wt_json_push(cJSON *array, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    cJSON *item = wt_json_new_valist(shape, values);
    va_end(values);
    cJSON_AddItemToArray(array, item);
    return item;
}

cJSON *wt_json_ensure_array(cJSON *object, const char *key)
{
    cJSON *array = cJSON_GetObjectItemCaseSensitive(object, key);
    return array ? array : cJSON_AddArrayToObject(object, key);
}

cJSON *wt_json_get(const cJSON *json, const char *path)
{
    size_t length = strcspn(path, ".");
    WT_JSON_EACH(member, json)
        if (member->string && strncmp(member->string, path, length) == 0 && !member->string[length])
            return path[length] ? wt_json_get(member, path + length + 1) : member;
    return NULL;
}

const char *wt_json_string(const cJSON *json, const char *path)
{
    return cJSON_GetStringValue(wt_json_get(json, path));
}

const char *wt_json_text(const cJSON *json, const char *path)
{
    const char *text = wt_json_string(json, path);
    return text ? text : "";
}

double wt_json_number(const cJSON *json, const char *path)
{
    const cJSON *number = wt_json_get(json, path);
    return cJSON_IsNumber(number) ? number->valuedouble : 0;
}

int wt_json_int(const cJSON *json, const char *path)
{
    const cJSON *number = wt_json_get(json, path);
    return cJSON_IsNumber(number) ? number->valueint : 0;
}

bool wt_json_true(const cJSON *json, const char *path)
{
    return cJSON_IsTrue(wt_json_get(json, path));
}

bool wt_json_is(const cJSON *json, const char *path, const char *text)
{
    return text && g_strcmp0(wt_json_string(json, path), text) == 0;
}
