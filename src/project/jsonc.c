#include "project/jsonc.h"

#include "project/schema.h"

#define BOM "\xef\xbb\xbf"

/* Past the string, or else the one byte, at `at`. */
static const char *skip_item(const char *at)
{
    if (*at++ != '"')
        return at;
    while (*at && *at != '"')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == '"');
}

/* Comments become spaces, so that each offset and line number stays. */
static void blank_comments(char *text)
{
    for (char *at = text; *at;) {
        const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        const char *end = close                          ? close + 2
                          : at[0] == '/' && at[1] == '/' ? at + strcspn(at, "\r\n")
                                                         : NULL;
        if (!end)
            at += skip_item(at) - at;
        for (; end && at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

static void blank_trailing_commas(char *text)
{
    char previous = ',';
    for (char *at = text; *(at += strspn(at, WT_JSON_SPACE)); at += skip_item(at) - at) {
        char current = *at;
        const char *next = current == ',' ? at + 1 + strspn(at + 1, WT_JSON_SPACE) : "";
        if ((*next == '}' || *next == ']') && !strchr(",[{", previous))
            *at = ' ';
        previous = current;
    }
}

/* The brace that closes the one at open, in valid JSON. */
static const char *find_close(const char *open)
{
    const char *at = open;
    for (int depth = 0; (depth += (*at == '{') - (*at == '}')) > 0;)
        at = skip_item(at);
    return at;
}

/* Where the white space before that offset starts. */
static size_t back_over_space(const char *text, size_t offset)
{
    while (strchr(WT_JSON_SPACE, text[offset - 1]))
        offset--;
    return offset;
}

/* One level of the file's own indentation. */
static char *find_indent(const char *text)
{
    for (const char *at = text; (at = strchr(at, '\n'));) {
        size_t length = strspn(++at, " \t");
        if (length && at[length] == '"')
            return g_strndup(at, length);
    }
    return g_strdup("  ");
}

/* The lines of an object's members, each after a line break, for an object at that depth. */
static GString *print_members(const cJSON *object, const char *indent, int depth)
{
    g_autofree char *printed = wt_json_print_pretty(object);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printed), "\n", 0);
    GString *out = g_string_new(NULL);
    for (char **line = lines + 1; line[0] && line[1]; line++) {
        size_t spaces = strspn(*line, " ");
        g_string_append_c(out, '\n');
        for (size_t level = 0; level < depth + spaces / 2; level++)
            g_string_append(out, indent);
        g_string_append(out, *line + spaces);
    }
    return out;
}

/* bare is text without its comments, and close the offset of an object's closing brace. */
static char *insert_members(const char *text, const char *bare, size_t close, const cJSON *members,
                            int depth)
{
    g_autofree char *indent = find_indent(bare);
    g_autoptr(GString) added = print_members(members, indent, depth);
    size_t after_comments = back_over_space(text, close);
    if (!memchr(text + after_comments, '\n', close - after_comments))
        g_string_append_printf(added, "\n%s", depth ? indent : "");
    if (strstr(text, "\r\n"))
        g_string_replace(added, "\n", "\r\n", 0);
    GString *out = g_string_insert(g_string_new(text), (gssize)after_comments, added->str);
    size_t after_value = back_over_space(bare, close);
    if (!strchr("{,", bare[after_value - 1]))
        g_string_insert_c(out, (gssize)after_value, ',');
    return g_string_free(out, FALSE);
}

char *wt_jsonc_add(const char *text, const char *name, bool strict, const char *parent,
                   const char *key, const cJSON *value, GError **error)
{
    g_autofree char *bare = g_strdup(text);
    if (g_str_has_prefix(bare, BOM))
        memset(bare, ' ', strlen(BOM));
    if (!strict)
        blank_comments(bare);
    if (!bare[strspn(bare, WT_JSON_SPACE)]) {
        bool ends_line = !*text || g_str_has_suffix(text, "\n");
        g_autofree char *started = g_strconcat(text, ends_line ? "" : "\n", "{}\n", NULL);
        return wt_jsonc_add(started, name, strict, parent, key, value, error);
    }
    g_autofree char *plain = g_strdup(bare);
    if (!strict)
        blank_trailing_commas(plain);
    g_autoptr(WtJsonFile) file = wt_json_file_parse(plain, name, NULL, error);
    if (!file)
        return NULL;
    const cJSON *holder = cJSON_GetObjectItemCaseSensitive(file->json, parent);
    const char *open = wt_json_file_locate(file, holder ? holder : file->json);
    if (!open || *open != '{') {
        wt_fail(error, WT_ERROR_USAGE, "%s: \"%s\" is not an object", name, parent);
        return NULL;
    }
    if (cJSON_GetObjectItemCaseSensitive(holder, key))
        return g_strdup(text);
    g_autoptr(cJSON) members = cJSON_CreateObject();
    cJSON_AddItemToObject(holder ? members : cJSON_AddObjectToObject(members, parent), key,
                          cJSON_Duplicate(value, true));
    return insert_members(text, bare, find_close(open) - file->text, members, holder != NULL);
}
