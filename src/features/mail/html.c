#include "features/mail/html.h"

#include "base/text.h"

#define LABEL_LIMIT 200

typedef struct {
    GString *text;
    cJSON *links;
    char *href; /* of the open anchor */
    gsize label_start;
} Reader;

/* The character of the reference at *at, which moves past it; else 0. */
static gunichar read_reference(const char **at)
{
    static const struct {
        const char *name;
        gunichar character;
    } named[] = {
        { "&amp;", '&' },      { "&lt;", '<' },       { "&gt;", '>' },       { "&quot;", '"' },
        { "&apos;", '\'' },    { "&nbsp;", ' ' },     { "&equals;", '=' },   { "&sol;", '/' },
        { "&copy;", 0xa9 },    { "&reg;", 0xae },     { "&middot;", 0xb7 },  { "&shy;", 0xad },
        { "&zwnj;", 0x200c },  { "&ndash;", 0x2013 }, { "&mdash;", 0x2014 }, { "&lsquo;", 0x2018 },
        { "&rsquo;", 0x2019 }, { "&ldquo;", 0x201c }, { "&rdquo;", 0x201d }, { "&hellip;", 0x2026 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        if (strncmp(*at, named[i].name, strlen(named[i].name)) == 0) {
            *at += strlen(named[i].name);
            return named[i].character;
        }
    }
    if ((*at)[1] != '#')
        return 0;
    bool hex = g_ascii_tolower((*at)[2]) == 'x';
    const char *digits = *at + 2 + hex;
    char *end;
    guint64 number = g_ascii_isxdigit(*digits) ? g_ascii_strtoull(digits, &end, hex ? 16 : 10) : 0;
    if (!number || number > 0x10ffff || !g_unichar_validate(number))
        return 0;
    *at = end + (*end == ';');
    return number;
}

static void append_space(GString *text, char space)
{
    if (text->len && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    if (text->len && text->str[text->len - 1] != '\n')
        g_string_append_c(text, space);
}

static void append_text(GString *text, const char *at, const char *end)
{
    while (at < end) {
        gunichar character = *at == '&' ? read_reference(&at) : 0;
        if (!character) {
            character = g_utf8_get_char(at);
            at = g_utf8_next_char(at);
        }
        if (g_unichar_isspace(character))
            append_space(text, ' ');
        else if (g_unichar_type(character) != G_UNICODE_FORMAT)
            g_string_append_unichar(text, character);
    }
}

static void close_anchor(Reader *reader)
{
    g_autofree char *href = g_steal_pointer(&reader->href);
    if (!href)
        return;
    g_autofree char *label =
        wt_text_line(reader->text->str + MIN(reader->label_start, reader->text->len), LABEL_LIMIT);
    wt_json_push(reader->links, "{url:%s,label:%s}", g_strstrip(href), g_strstrip(label));
}

/* Reads attributes up to the tag's end, and returns what follows it. */
static const char *read_attributes(const char *at, GString *href)
{
    static const char blanks[] = " \t\r\n\f";
    while (at += strspn(at, " \t\r\n\f/"), *at && *at != '>') {
        size_t length = 1 + strcspn(at + 1, " \t\r\n\f/=>");
        bool is_href = length == 4 && g_ascii_strncasecmp(at, "href", 4) == 0;
        at += length;
        at += strspn(at, blanks);
        if (*at != '=')
            continue;
        at += 1 + strspn(at + 1, blanks);
        bool quoted = *at == '"' || *at == '\'';
        const char *ends = quoted ? (char[]){ *at, 0 } : " \t\r\n\f>";
        const char *end = at + quoted + strcspn(at + quoted, ends);
        if (is_href && !href->len)
            append_text(href, at + quoted, end);
        at = end + (quoted && *end);
    }
    return at + (*at == '>');
}

static const char *skip_to(const char *at, const char *mark)
{
    size_t length = strlen(mark);
    while (*at && g_ascii_strncasecmp(at, mark, length) != 0)
        at++;
    return at;
}

static const char *read_tag(Reader *reader, const char *at)
{
    static const char *const unseen[] = { "style", "script", "title", NULL };
    static const char *const blocks[] = { "br", "p",  "div", "tr", "li",    "h1",  "h2",     "h3",
                                          "h4", "h5", "h6",  "hr", "table", "pre", "center", NULL };
    bool closing = at[1] == '/';
    at += 1 + closing;
    g_autofree char *name = g_ascii_strdown(at, (gssize)strcspn(at, " \t\r\n\f/>"));
    g_autoptr(GString) href = g_string_new(NULL);
    at = read_attributes(at + strlen(name), href);
    if (g_strv_contains(unseen, name) && !closing) {
        g_autofree char *end = g_strconcat("</", name, NULL);
        return skip_to(at, end);
    }
    if (g_str_equal(name, "a")) {
        close_anchor(reader);
        reader->href = href->len ? g_strdup(href->str) : NULL;
        reader->label_start = reader->text->len;
    } else if (g_strv_contains(blocks, name)) {
        append_space(reader->text, '\n');
    } else if (g_str_equal(name, "td") || g_str_equal(name, "th")) {
        append_space(reader->text, ' ');
    }
    return at;
}

char *wt_message_read_html(const char *html, cJSON *links)
{
    Reader reader = { .text = g_string_new(NULL), .links = links };
    for (const char *at = html; *at;) {
        if (strncmp(at, "<!--", 4) == 0) {
            at = skip_to(at + 2, "-->");
            at += *at ? 3 : 0;
        } else if (*at == '<' && (g_ascii_isalpha(at[1]) || at[1] == '/' || at[1] == '!')) {
            at = read_tag(&reader, at);
        } else {
            const char *end = at + 1 + strcspn(at + 1, "<");
            append_text(reader.text, at, end);
            at = end;
        }
    }
    close_anchor(&reader);
    return g_strchomp(g_string_free(reader.text, FALSE));
}
