#include "project/dotenv.h"

#include "base/file.h"

#include <string.h>

#define BLANK " \t"
#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-"

const char *const wt_dotenv_names[] = { ".env", ".env.local", NULL };

/* The quote that closes the one at `open`, if only a comment follows it on its line. */
static const char *find_closing_quote(const char *open)
{
    const char *close = NULL;
    for (const char *at = open + 1; (at = strchr(at, *open)); at++) {
        if (strchr("#\n", at[1 + strspn(at + 1, BLANK)]))
            close = at;
        if (at[-1] != '\\')
            break;
    }
    return close;
}

static char *read_value(const char **at)
{
    const char *start = *at;
    const char *close = *start && strchr("\"'`", *start) ? find_closing_quote(start) : NULL;
    *at = close ? close : start + strcspn(start, "#\n");
    g_autofree char *raw = g_strchomp(g_strndup(start, *at - start + (close != NULL)));
    size_t length = strlen(raw);
    bool quoted = length > 1 && strchr("\"'`", *raw) && raw[length - 1] == *raw;
    GString *value = g_string_sized_new(length);
    for (size_t i = quoted; i < length - quoted; i++) {
        if (*raw == '"' && raw[i] == '\\' && (raw[i + 1] == 'n' || raw[i + 1] == 'r'))
            g_string_append_c(value, raw[++i] == 'n' ? '\n' : '\r');
        else
            g_string_append_c(value, raw[i]);
    }
    return g_string_free(value, FALSE);
}

void wt_dotenv_parse(const char *text, GHashTable *variables)
{
    for (const char *at = text; *(at += strspn(at, BLANK "\n")); at += strcspn(at, "\n")) {
        if (strncmp(at, "export", 6) == 0 && strspn(at + 6, BLANK))
            at += 6 + strspn(at + 6, BLANK);
        const char *name = at;
        size_t length = strspn(name, NAME_LETTERS);
        at += length + strspn(at + length, BLANK);
        if (!length || !(*at == '=' || (*at == ':' && strspn(at + 1, BLANK))))
            continue;
        at += 1 + strspn(at + 1, BLANK);
        g_hash_table_replace(variables, g_strndup(name, length), read_value(&at));
    }
}

bool wt_dotenv_read(const char *folder, const char *name, GHashTable *variables, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    /* A Python virtual environment is often a folder named .env. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *text = wt_file_read_lossy(path, error);
    if (text)
        wt_dotenv_parse(text, variables);
    return text != NULL;
}
