#include "flow/css.h"

#include "base/text.h"
#include "flow/literal.h"

#define DEPTH_LIMIT 16

typedef struct {
    const char *at;
    int depth;
    GError **error;
} Parser;

static const char *const pseudo_classes[] = {
    "has-text",
    "text",
    "text-is",
    "text-matches",
    "visible",
    "nth-match",
    "has",
    "is",
    "not",
    "where",
    "scope",
    "active",
    "any-link",
    "autofill",
    "checked",
    "default",
    "defined",
    "dir",
    "disabled",
    "empty",
    "enabled",
    "first-child",
    "first-of-type",
    "focus",
    "focus-visible",
    "focus-within",
    "fullscreen",
    "hover",
    "in-range",
    "indeterminate",
    "invalid",
    "lang",
    "last-child",
    "last-of-type",
    "link",
    "modal",
    "nth-child",
    "nth-last-child",
    "nth-last-of-type",
    "nth-of-type",
    "only-child",
    "only-of-type",
    "open",
    "optional",
    "out-of-range",
    "placeholder-shown",
    "popover-open",
    "read-only",
    "read-write",
    "required",
    "root",
    "state",
    "target",
    "user-invalid",
    "user-valid",
    "valid",
    "visited",
    NULL,
};

static cJSON *parse_list(Parser *parser);

static bool expected(Parser *parser, const char *what)
{
    g_autofree char *rest = wt_text_clip(parser->at, 24);
    return *rest ? wt_fail(parser->error, WT_ERROR_USAGE, "expected %s at \"%s\"", what, rest)
                 : wt_fail(parser->error, WT_ERROR_USAGE, "expected %s at its end", what);
}

static void skip_space(Parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool take(Parser *parser, char letter)
{
    skip_space(parser);
    if (*parser->at != letter)
        return expected(parser, (char[]){ '"', letter, '"', 0 });
    parser->at++;
    return true;
}

static bool is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '-' || letter == '_' || (guchar)letter >= 0x80;
}

static bool skip_name(Parser *parser)
{
    const char *at = parser->at;
    while (is_name_letter(*at) || (*at == '\\' && at[1])) {
        if (*at++ != '\\')
            continue;
        size_t digits = MIN(strspn(at, "0123456789abcdefABCDEF"), 6);
        at += digits ? digits + (at[digits] == ' ') : 1;
    }
    if (at == parser->at)
        return expected(parser, "a name");
    if (g_ascii_isdigit(*parser->at))
        return expected(parser, "a name that starts with a letter (or use [id=\"…\"])");
    parser->at = at;
    return true;
}

/* The value of a CSS string, in which "\e9 " is a letter's code. */
static char *unescape_string(const char *start, const char *end)
{
    GString *text = g_string_new(NULL);
    for (const char *at = start + 1; at < end - 1; at++) {
        if (*at != '\\' || !g_ascii_isxdigit(at[1])) {
            g_string_append_c(text, *at == '\\' ? *++at : *at);
            continue;
        }
        gunichar code = 0;
        for (int digits = 0; digits < 6 && g_ascii_isxdigit(at[1]); digits++)
            code = code * 16 + (gunichar)g_ascii_xdigit_value(*++at);
        at += g_ascii_isspace(at[1]);
        g_string_append_unichar(text, code && g_unichar_validate(code) ? code : 0xfffd);
    }
    return g_string_free(text, FALSE);
}

static char *parse_string(Parser *parser)
{
    skip_space(parser);
    const char *start = parser->at;
    bool quoted = *start == '"' || *start == '\'';
    const char *end = quoted ? wt_literal_skip(start) : NULL;
    if (!end) {
        expected(parser, quoted ? "a closing quote for the text" : "text in quotes");
        return NULL;
    }
    parser->at = end;
    return unescape_string(start, end);
}

/* Playwright takes any bare value, where CSS takes only a name; so bare values get quotes. */
static bool parse_attribute_value(Parser *parser, GString *css)
{
    skip_space(parser);
    const char *start = parser->at;
    if (*start == '"' || *start == '\'') {
        g_autofree char *value = parse_string(parser);
        g_string_append_len(css, start, parser->at - start);
        return value != NULL;
    }
    int length = (int)strcspn(start, "] \"'[");
    parser->at += length;
    g_string_append_printf(css, "\"%.*s\"", length, start);
    return length || expected(parser, "a value");
}

static bool parse_attribute(Parser *parser, GString *css)
{
    const char *start = parser->at++;
    skip_space(parser);
    if (!skip_name(parser))
        return false;
    skip_space(parser);
    size_t op = *parser->at && strchr("~|^$*", *parser->at) ? 1 : 0;
    bool has_value = parser->at[op] == '=';
    parser->at += has_value ? op + 1 : 0;
    g_string_append_len(css, start, parser->at - start);
    if (has_value && !parse_attribute_value(parser, css))
        return false;
    skip_space(parser);
    if (has_value && *parser->at && strchr("iIsS", *parser->at))
        g_string_append(css, g_ascii_tolower(*parser->at++) == 'i' ? " i" : "");
    g_string_append_c(css, ']');
    return take(parser, ']');
}

static cJSON *parse_pattern(Parser *parser, const char *name)
{
    g_autofree char *text = parse_string(parser);
    if (!text)
        return NULL;
    if (!g_str_equal(name, "text-matches"))
        return g_str_equal(name, "text-is") ? wt_pattern_new(text, "=", false)
                                            : wt_pattern_new(text, "*=", true);
    skip_space(parser);
    g_autofree char *flags =
        *parser->at == ',' ? (parser->at++, parse_string(parser)) : g_strdup("");
    return flags ? wt_pattern_new_regex(text, flags, parser->error) : NULL;
}

static bool parse_position(Parser *parser, cJSON *filter)
{
    if (!take(parser, ','))
        return false;
    g_autofree char *typed = g_strndup(parser->at, strcspn(parser->at, ")"));
    g_autofree char *digits = wt_literal_restore(typed, WT_LITERAL_TEXT);
    int index;
    if (!wt_text_to_int(g_strstrip(digits), 1, G_MAXINT, &index))
        return expected(parser, "a position from 1");
    parser->at += strlen(typed);
    wt_json_set(filter, "{index:%d}", index);
    return true;
}

static bool parse_filter(Parser *parser, const char *name, cJSON *filters)
{
    cJSON *filter = wt_json_push(filters, "{name:%s}", name);
    if (g_str_equal(name, "visible") || g_str_equal(name, "scope"))
        return true;
    if (!take(parser, '('))
        return false;
    bool textual = strstr(name, "text") != NULL;
    cJSON *argument = textual ? parse_pattern(parser, name) : parse_list(parser);
    if (!argument)
        return false;
    cJSON_AddItemToObject(filter, textual ? "pattern" : "list", argument);
    return (!g_str_equal(name, "nth-match") || parse_position(parser, filter)) && take(parser, ')');
}

static bool fail_pseudo_class(Parser *parser, const char *name)
{
    static const char *const elsewhere[][2] = {
        { "contains", ":has-text(\"…\")" },
        { "first", ">> nth=0" },
        { "last", ">> nth=-1" },
        { "eq", ">> nth=N" },
        { "nth", ">> nth=N" },
        { "hidden", ":not(:visible)" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(elsewhere); i++)
        if (g_str_equal(name, elsewhere[i][0]))
            return wt_fail(parser->error, WT_ERROR_USAGE, ":%s is not CSS; use %s", name,
                           elsewhere[i][1]);
    g_autofree char *hint = wt_text_suggest(name, pseudo_classes);
    return wt_fail(parser->error, WT_ERROR_USAGE, "unknown pseudo-class :%s%s", name, hint);
}

/* Moves to the ")" that ends an argument, which may hold a selector: ":nth-child(1 of :has(b))". */
static void skip_argument(Parser *parser)
{
    for (int depth = 0; *parser->at && (depth || *parser->at != ')');) {
        const char *past = strchr("\"'", *parser->at) ? wt_literal_skip(parser->at) : NULL;
        depth += (*parser->at == '(') - (*parser->at == ')');
        parser->at = past ? past : parser->at + (*parser->at == '\\' && parser->at[1] ? 2 : 1);
    }
}

static bool parse_pseudo_class(Parser *parser, GString *css, cJSON *filters)
{
    const char *start = parser->at++;
    if (!skip_name(parser))
        return false;
    g_autofree char *name = g_ascii_strdown(start + 1, parser->at - start - 1);
    bool native = false;
    const char *const *known = pseudo_classes;
    for (; *known && !g_str_equal(*known, name); known++)
        native |= g_str_equal(*known, "scope"); /* the last of ours */
    if (!*known)
        return fail_pseudo_class(parser, name);
    if (!native)
        return parse_filter(parser, name, filters);
    if (*parser->at == '(' || g_str_has_prefix(name, "nth-")) {
        if (!take(parser, '('))
            return false;
        skip_argument(parser);
        if (!take(parser, ')'))
            return false;
    }
    g_string_append_len(css, start, parser->at - start);
    return true;
}

static bool parse_simple(Parser *parser, GString *css, cJSON *filters)
{
    const char *start = parser->at;
    if (*start == '[')
        return parse_attribute(parser, css);
    if (*start == ':')
        return parse_pseudo_class(parser, css, filters);
    parser->at += strchr("#.*", *start) != NULL;
    if (*start != '*' && !skip_name(parser))
        return false;
    g_string_append_len(css, start, parser->at - start);
    return true;
}

static bool parse_compound(Parser *parser, char combinator, cJSON *compounds)
{
    g_autoptr(GString) css = g_string_new(NULL);
    g_autoptr(cJSON) filters = cJSON_CreateArray();
    if (!*parser->at || !(is_name_letter(*parser->at) || strchr("#.*[:\\", *parser->at)))
        return expected(parser, "a tag, #id, .class or [attribute]");
    do {
        if (!parse_simple(parser, css, filters))
            return false;
    } while (*parser->at && strchr("#.[:", *parser->at));
    g_autofree char *plain = wt_literal_restore(css->len ? css->str : "*", WT_LITERAL_CSS);
    wt_json_push(compounds, "{combinator:%s,css:%s,filters:%j}", (char[]){ combinator, 0 }, plain,
                 filters);
    return true;
}

static bool parse_complex(Parser *parser, cJSON *compounds)
{
    for (bool first = true;; first = false) {
        const char *before = parser->at;
        skip_space(parser);
        if (!first && (!*parser->at || strchr(",)", *parser->at)))
            return true;
        char combinator = ' ';
        if (*parser->at && strchr(">+~", *parser->at))
            combinator = *parser->at++;
        else if (!first && parser->at == before)
            return expected(parser, "a space or a combinator");
        if (first && combinator != ' ')
            wt_json_push(compounds, "{combinator:' ',css:'*',filters:[{name:'scope'}]}");
        skip_space(parser);
        if (!parse_compound(parser, combinator, compounds))
            return false;
    }
}

/* :nth-match's position follows its list after a comma. */
static bool at_position(const char *comma)
{
    g_autofree char *word = g_strndup(comma + 1, strcspn(comma + 1, ",)"));
    g_autofree char *plain = wt_literal_restore(word, WT_LITERAL_TEXT);
    return g_ascii_isdigit(*g_strchug(plain));
}

static cJSON *parse_list(Parser *parser)
{
    if (++parser->depth > DEPTH_LIMIT) {
        expected(parser, "less nesting");
        return NULL;
    }
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (;; parser->at++) {
        if (!parse_complex(parser, wt_json_push(list, "[]")))
            return NULL;
        if (*parser->at != ',' || at_position(parser->at))
            break;
    }
    parser->depth--;
    return g_steal_pointer(&list);
}

cJSON *wt_css_parse(const char *text, GError **error)
{
    Parser parser = { .at = text, .error = error };
    g_autoptr(cJSON) list = parse_list(&parser);
    return list && (!*parser.at || expected(&parser, "the end")) ? g_steal_pointer(&list) : NULL;
}
