#include "base/json_scan.h"

#include "base/json.h"

#include <string.h>

static const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

/* From an opening quote to just after the closing one, or NULL. */
static const char *skip_string(const char *start)
{
    for (const char *at = start; (at = strchr(at + 1, '"'));) {
        const char *before = at;
        while (before[-1] == '\\')
            before--;
        if ((at - before) % 2 == 0)
            return at + 1;
    }
    return NULL;
}

/* To just after a value, or NULL. */
static const char *skip_value(const char *at)
{
    if (*at == '"')
        return skip_string(at);
    if (*at != '{' && *at != '[') {
        const char *start = at;
        while (g_ascii_isalnum(*at) || *at == '-' || *at == '+' || *at == '.')
            at++;
        return at > start ? at : NULL;
    }
    for (size_t depth = 0; at && *at;) {
        if (*at == '{' || *at == '[')
            depth++;
        else if ((*at == '}' || *at == ']') && --depth == 0)
            return at + 1;
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return NULL;
}

WtJsonScan wt_json_scan_open(const char *container)
{
    const char *at = container ? skip_space(container) : "";
    if (*at != '{' && *at != '[')
        return (WtJsonScan){ .failed = true };
    return (WtJsonScan){ .end = at + 1, .closer = *at == '{' ? '}' : ']' };
}

static bool fail(WtJsonScan *scan)
{
    scan->failed = true;
    return false;
}

bool wt_json_scan_next(WtJsonScan *scan)
{
    if (scan->failed)
        return false;
    const char *at = skip_space(scan->end);
    if (*at == scan->closer)
        return false;
    if (scan->value && *at++ != ',')
        return fail(scan);
    at = skip_space(at);
    if (scan->closer == '}') {
        scan->key = at;
        const char *after_key = *at == '"' ? skip_string(at) : NULL;
        if (!after_key || *skip_space(after_key) != ':')
            return fail(scan);
        at = skip_space(skip_space(after_key) + 1);
    }
    scan->value = at;
    scan->end = skip_value(at);
    return scan->end || fail(scan);
}

bool wt_json_scan_is(const WtJsonScan *scan, const char *key)
{
    size_t length = strlen(key);
    return scan->key && strncmp(scan->key + 1, key, length) == 0 && scan->key[length + 1] == '"';
}

const char *wt_json_scan_member(const char *object, const char *key)
{
    for (WtJsonScan members = wt_json_scan_open(object); wt_json_scan_next(&members);)
        if (wt_json_scan_is(&members, key))
            return members.value;
    return NULL;
}

char *wt_json_scan_string(const char *value)
{
    const char *end = value && *value == '"' ? skip_string(value) : NULL;
    if (!end)
        return NULL;
    size_t length = (size_t)(end - value);
    if (!memchr(value, '\\', length))
        return g_strndup(value + 1, length - 2);
    g_autofree char *quoted = g_strndup(value, length);
    g_autoptr(cJSON) string = wt_json_parse(quoted, "a string", NULL);
    return g_strdup(cJSON_GetStringValue(string));
}

gint64 wt_json_scan_count(const char *value, gint64 limit)
{
    gint64 count = 0;
    for (const char *at = value ? value : ""; g_ascii_isdigit(*at); at++) {
        if (count > (limit - (*at - '0')) / 10)
            return limit;
        count = count * 10 + (*at - '0');
    }
    return MIN(count, limit);
}
