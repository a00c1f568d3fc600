#include "project/ini.h"

#include "base/file.h"
#include "base/text.h"

#include <ini.h>

#define LINE_LIMIT 65536

typedef struct {
    const char *const *known;
    GHashTable *values;
    char *complaint; /* about the first bad line */
} Reading;

char *wt_ini_get_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "web-tester", "config.ini", NULL);
}

static bool starts_comment(const char *text)
{
    return *text == ';' || *text == '#';
}

/* The value without its quotes or its comment; NULL if a quote is left open. A command is shell
 * text, in which ";" and quotes mean something, so it loses only quotes that hold all of it. */
static char *read_value(const char *typed, bool is_command)
{
    /* inih trims only ASCII, and a line pasted from a web page may have a no-break space. */
    while (g_unichar_isspace(g_utf8_get_char(typed)))
        typed = g_utf8_next_char(typed);
    if (*typed == '"' || *typed == '\'') {
        const char *close = strchr(typed + 1, *typed);
        if (!close)
            return NULL;
        const char *rest = close + 1 + strspn(close + 1, " \t");
        g_autofree char *inside = g_strndup(typed + 1, close - typed - 1);
        /* The shell needs the quotes around a program's path. */
        if (is_command && *inside == '/' && g_file_test(inside, G_FILE_TEST_EXISTS))
            return *rest && !starts_comment(rest) ? g_strdup(typed) : g_shell_quote(inside);
        if (!*rest || starts_comment(rest))
            return g_steal_pointer(&inside);
    }
    for (const char *at = typed; *at; at++)
        if (starts_comment(at) && (at == typed || (!is_command && g_ascii_isspace(at[-1]))))
            return g_strchomp(g_strndup(typed, at - typed));
    return g_strdup(typed);
}

static int take_value(void *data, const char *section, const char *name, const char *value)
{
    Reading *reading = data;
    g_autofree char *trimmed = g_strstrip(g_strdup(section));
    g_autofree char *typed = g_strconcat(trimmed, ".", name, NULL);
    g_autofree char *key = g_ascii_strdown(typed, -1);
    if (g_strv_contains(reading->known, key)) {
        char *meant = read_value(value, g_str_has_suffix(key, ".command"));
        if (meant)
            g_hash_table_replace(reading->values, g_steal_pointer(&key), meant);
        else if (!reading->complaint)
            reading->complaint = g_strdup_printf("the value of %s has no closing quote", name);
        return meant != NULL;
    }
    if (reading->complaint)
        return false;
    const char *nearest = wt_text_nearest(key, reading->known);
    g_auto(GStrv) parts = nearest ? g_strsplit(nearest, ".", 2) : NULL;
    reading->complaint = parts ? g_strdup_printf("unknown setting [%s] %s; did you mean [%s] %s?",
                                                 trimmed, name, parts[0], parts[1])
                               : g_strdup_printf("unknown setting [%s] %s", trimmed, name);
    return false;
}

GHashTable *wt_ini_read(const char *const *known, GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = wt_ini_get_path();
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&values);
    g_autofree char *text = wt_file_read_text(path, error);
    if (!text)
        return NULL;

    /* By default inih cuts long lines, ends a command at " ;" and joins indented lines. */
    ini_max_line = LINE_LIMIT;
    ini_allow_inline_comments = false;
    ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    Reading reading = { known, values, NULL };
    int bad_line = ini_parse_string(text, take_value, &reading);
    g_autofree char *complaint = reading.complaint;
    if (bad_line == 0)
        return g_steal_pointer(&values);
    wt_fail(error, WT_ERROR_USAGE, "%s:%d: %s", path, bad_line,
            complaint ? complaint : "expected [section] or key = value");
    return NULL;
}
