#include "flow/literal.h"

/* Protected ASCII moves to this private-use plane, where no parser sees syntax in it. */
#define PROTECTED 0xf0000

char *wt_literal_protect(const char *value)
{
    GString *text = g_string_new(NULL);
    for (; *value; value++) {
        if ((guchar)*value < 0x80)
            g_string_append_unichar(text, PROTECTED + *value);
        else
            g_string_append_c(text, *value);
    }
    return g_string_free(text, FALSE);
}

static void restore_letter(GString *out, char letter, WtLiteralPlace place)
{
    bool starts_name = g_ascii_isdigit(letter) && out->len && strchr("#.=", out->str[out->len - 1]);
    if (place == WT_LITERAL_CSS && (!g_ascii_isalnum(letter) || starts_name))
        g_string_append_printf(out, "\\%x ", letter);
    else if (place == WT_LITERAL_REGEX && !g_ascii_isalnum(letter))
        g_string_append_printf(out, "\\x%02x", letter);
    else
        g_string_append_c(out, letter);
}

/* XPath has no escapes: a string that holds its own quote must be joined from pieces. */
static char *restore_xpath(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text, *end; *at; at = end) {
        const char *close = strchr("'\"", *at) ? strchr(at + 1, *at) : NULL;
        end = close ? close + 1 : at + 1 + strcspn(at + 1, "'\"");
        g_autofree char *piece =
            close ? g_strndup(at + 1, close - at - 1) : g_strndup(at, end - at);
        g_autofree char *plain = wt_literal_restore(piece, WT_LITERAL_TEXT);
        g_auto(GStrv) pieces = g_strsplit(plain, "'", 0);
        g_autofree char *joined = g_strjoinv("',\"'\",'", pieces);
        if (!close)
            g_string_append(out, plain);
        else if (strchr(plain, *at))
            g_string_append_printf(out, "concat('%s','')", joined);
        else
            g_string_append_printf(out, "%c%s%c", *at, plain, *at);
    }
    return g_string_free(out, FALSE);
}

char *wt_literal_restore(const char *text, WtLiteralPlace place)
{
    if (place == WT_LITERAL_XPATH)
        return restore_xpath(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter > PROTECTED && letter < PROTECTED + 0x80)
            restore_letter(out, (char)(letter - PROTECTED), place);
        else
            g_string_append_unichar(out, letter);
    }
    return g_string_free(out, FALSE);
}

const char *wt_literal_skip(const char *text)
{
    bool regex = *text == '/';
    bool in_class = false;
    for (const char *at = text + 1; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (regex && (*at == '[' || *at == ']'))
            in_class = *at == '[';
        else if (*at == *text && !in_class)
            return at + 1 + (regex ? strspn(at + 1, "dgimsuvy") : 0);
    }
    return NULL;
}

char *wt_literal_unquote(const char *start, const char *end)
{
    GString *text = g_string_new(NULL);
    for (const char *at = start + 1; at < end - 1; at++)
        g_string_append_c(text, *at == '\\' ? *++at : *at);
    return g_string_free(text, FALSE);
}

cJSON *wt_pattern_new(const char *text, const char *op, bool ignore_case)
{
    g_autofree char *plain = wt_literal_restore(text, WT_LITERAL_TEXT);
    return wt_json_new("{text:%s,op:%s,ignoreCase:%b}", plain, op, ignore_case);
}

cJSON *wt_pattern_new_regex(const char *source, const char *flags, GError **error)
{
    g_autofree char *plain = wt_literal_restore(source, WT_LITERAL_REGEX);
    /* The page's engine has the last word. PCRE agrees with it on brackets and repeats, once the
     * escapes and the class that only JavaScript knows are out of the way. */
    g_autoptr(GRegex) own = g_regex_new("\\\\[pPu]\\{.*?\\}|\\\\.|\\[\\^\\]", 0, 0, NULL);
    g_autofree char *shape = g_regex_replace_literal(own, plain, -1, 0, "x", 0, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex = g_regex_new(shape, 0, 0, &cause);
    if (g_error_matches(cause, G_REGEX_ERROR, G_REGEX_ERROR_UNMATCHED_PARENTHESIS) ||
        g_error_matches(cause, G_REGEX_ERROR, G_REGEX_ERROR_NOTHING_TO_REPEAT) ||
        g_error_matches(cause, G_REGEX_ERROR, G_REGEX_ERROR_UNTERMINATED_CHARACTER_CLASS)) {
        wt_fail(error, WT_ERROR_USAGE, "/%s/ is not a valid regex", plain);
        return NULL;
    }
    return wt_json_new("{regex:%s,flags:%s}", plain, flags);
}

cJSON *wt_pattern_parse(const char *text, GError **error)
{
    if (!*text) {
        wt_fail(error, WT_ERROR_USAGE, "the text to look for is missing");
        return NULL;
    }
    const char *end = strchr("\"'/", *text) ? wt_literal_skip(text) : NULL;
    if (end && *text == '/' && !*end && text[1] != '/') {
        const char *slash = strrchr(text, '/');
        g_autofree char *source = g_strndup(text + 1, slash - text - 1);
        return wt_pattern_new_regex(source, slash + 1, error);
    }
    if (end && *text != '/' && (!*end || (strchr("is", *end) && !end[1]))) {
        g_autofree char *quoted = wt_literal_unquote(text, end);
        return wt_pattern_new(quoted, *end == 'i' ? "*=" : "=", *end == 'i');
    }
    return wt_pattern_new(text, "*=", true);
}
