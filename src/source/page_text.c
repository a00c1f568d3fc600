#include "source/page_text.h"

#include "base/json.h"
#include "base/text.h"

/* Each list has a space around each name. */
#define HIDDEN " script style title "
#define VERBATIM " pre textarea "
#define INLINE " a b i em strong span code small font "

static void add_strings(GString *text, const cJSON *value)
{
    const char *string = cJSON_GetStringValue(value);
    /* Rails gives an exception as Ruby inspects it. */
    if (string && g_str_has_prefix(string, "#<") && g_str_has_suffix(string, ">"))
        g_string_append_printf(text, "%.*s\n", (int)strlen(string) - 3, string + 2);
    /* The status's own words, "Internal Server Error", would pass for the exception. */
    else if (string && !g_str_has_suffix(string, "Server Error"))
        g_string_append_printf(text, "%s\n", string);
    WT_JSON_EACH(item, value)
        add_strings(text, item);
}

/* Appends the character at `at`, or that of the entity there, and returns what follows. */
static const char *add_character(GString *text, const char *at)
{
    static const char *const entities[][2] = {
        { "&lt;", "<" }, { "&gt;", ">" }, { "&amp;", "&" }, { "&quot;", "\"" }, { "&nbsp;", " " },
    };
    for (size_t i = 0; *at == '&' && i < G_N_ELEMENTS(entities); i++) {
        if (strncmp(at, entities[i][0], strlen(entities[i][0])) == 0) {
            g_string_append(text, entities[i][1]);
            return at + strlen(entities[i][0]);
        }
    }
    if (at[0] == '&' && at[1] == '#') {
        char *end;
        guint64 code = g_ascii_strtoull(at + 2 + (at[2] == 'x'), &end, at[2] == 'x' ? 16 : 10);
        if (*end == ';' && code && code <= G_MAXINT && g_unichar_validate((gunichar)code)) {
            g_string_append_unichar(text, (gunichar)code);
            return end + 1;
        }
    }
    g_string_append_c(text, *at);
    return at + 1;
}

static const char *skip_to(const char *at, char wanted)
{
    while (*at && *at != wanted)
        at++;
    return at;
}

static void add_html(GString *text, const char *at)
{
    bool verbatim = false;
    g_autofree char *hidden_by = NULL;
    while (*at) {
        bool opens_comment = strncmp(at, "<!--", 4) == 0;
        if (!hidden_by && (opens_comment || strncmp(at, "-->", 3) == 0)) {
            verbatim = opens_comment;
            at += opens_comment ? 4 : 3;
        } else if (*at == '<' &&
                   (at[1] == '/' || (!hidden_by && (at[1] == '!' || g_ascii_isalpha(at[1]))))) {
            bool closes = at[1] == '/';
            const char *start = at + 1 + closes;
            size_t length = 0;
            while (g_ascii_isalnum(start[length]))
                length++;
            g_autofree char *bare = g_ascii_strdown(start, (gssize)length);
            g_autofree char *name = g_strconcat(" ", bare, " ", NULL);
            if (hidden_by ? g_str_equal(name, hidden_by) : !closes && strstr(HIDDEN, name))
                wt_text_set(&hidden_by, hidden_by ? NULL : name);
            verbatim = strstr(VERBATIM, name) && !hidden_by ? !closes : verbatim;
            if (!strstr(INLINE, name))
                g_string_append_c(text, '\n');
            at = skip_to(at, '>');
            at += *at != '\0';
        } else if (hidden_by) {
            at++;
        } else if (!verbatim && g_ascii_isspace(*at)) {
            if (text->len && !g_ascii_isspace(text->str[text->len - 1]))
                g_string_append_c(text, ' ');
            at++;
        } else {
            at = add_character(text, at);
        }
    }
}

char *wt_page_text(const char *body)
{
    GString *text = g_string_new(NULL);
    const char *start = body + strspn(body, " \t\r\n");
    g_autoptr(cJSON) json = *start == '{' ? wt_json_parse(start, "the reply", NULL) : NULL;
    if (json)
        add_strings(text, json);
    else if (*start == '<')
        add_html(text, start);
    else
        g_string_append(text, body);
    return g_string_free(text, FALSE);
}
