#include "source/unwind.h"

#include "source/kind.h"

#define NAME_UNITS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$#"

static int skip_token(const char *code, int at, int end, int nesting);

static bool starts_regex(const char *code, int at)
{
    while (at && g_ascii_isspace(code[at - 1]))
        at--;
    return !at || strchr("(,=:[!&|?{;", code[at - 1]) ||
           (at >= 6 && wt_code_starts_with(code + at - 6, "return"));
}

/* From an opening brace to just after its partner. */
static int skip_block(const char *code, int at, int end, int nesting)
{
    for (int depth = 0; at < end; at = skip_token(code, at, end, nesting)) {
        depth += (code[at] == '{') - (code[at] == '}');
        if (!depth)
            return at + 1;
    }
    return end;
}

static int skip_quoted(const char *code, int at, int end, int nesting)
{
    char quote = code[at++];
    for (bool in_class = false; at < end;) {
        char unit = code[at];
        if ((unit == quote && !in_class) || (unit == '\n' && quote != '`'))
            return at + 1;
        if (quote == '/' && (unit == '[' || unit == ']'))
            in_class = unit == '[';
        if (quote == '`' && unit == '$' && code[at + 1] == '{' && nesting < 32)
            at = skip_block(code, at + 1, end, nesting + 1);
        else
            at += unit == '\\' ? 2 : 1;
    }
    return end;
}

static bool starts_comment(const char *code, int at)
{
    return code[at] == '/' && (code[at + 1] == '/' || code[at + 1] == '*');
}

/* Past a comment, a string or a regular expression, or else past one unit. */
static int skip_token(const char *code, int at, int end, int nesting)
{
    if (starts_comment(code, at)) {
        bool line = code[at + 1] == '/';
        const char *close = strstr(code + at + 2, line ? "\n" : "*/");
        return close ? MIN((int)(close - code) + (line ? 0 : 2), end) : end;
    }
    if (strchr("\"'`", code[at]) || (code[at] == '/' && starts_regex(code, at)))
        return skip_quoted(code, at, end, nesting);
    return at + 1;
}

static bool is_keyword_next(const char *code, int *at, int end, const char *keyword)
{
    while (*at < end && (g_ascii_isspace(code[*at]) || starts_comment(code, *at)))
        *at = skip_token(code, *at, end, 0);
    return *at < end && wt_code_starts_with(code + *at, keyword) &&
           !g_ascii_isalnum(code[*at + (int)strlen(keyword)]);
}

static int skip_brackets(const char *code, int at, int end)
{
    for (int depth = 0; at < end; at = skip_token(code, at, end, 0)) {
        depth += (strchr("([{", code[at]) != NULL) - (strchr(")]}", code[at]) != NULL);
        if (!depth)
            return at + 1;
    }
    return end;
}

int wt_find_chain_end(const char *code, int offset, int end)
{
    for (;;) {
        int at = offset;
        while (at < end && (g_ascii_isspace(code[at]) || starts_comment(code, at)))
            at = skip_token(code, at, end, 0);
        if (at < end && (code[at] == '(' || code[at] == '['))
            offset = skip_brackets(code, at, end);
        else if (at + 1 < end && (code[at] == '.' || wt_code_starts_with(code + at, "?.")))
            offset = at + 1 + (code[at] == '?') +
                     (int)strspn(code + at + 1 + (code[at] == '?'), NAME_UNITS);
        else
            return offset;
    }
}

static void add_span(GArray *spans, int start, int end)
{
    WtSpan span = { start, end };
    if (start >= 0 && start < end)
        g_array_append_val(spans, span);
}

int wt_unwind(const char *code, int offset, int end, GArray *skipped)
{
    /* A call's arguments follow it in the text but came first, so its statement counts as run. */
    int start = -1;
    for (int at = offset, depth = 0; at < end;) {
        char unit = code[at];
        if (start < 0 && !depth && (unit == ';' || unit == '\n'))
            start = at;
        at = skip_token(code, at, end, 0);
        if (unit == '(' || unit == '[' || unit == '{') {
            depth++;
        } else if (depth && (unit == ')' || unit == ']' || unit == '}')) {
            depth--;
        } else if (unit == '}' && is_keyword_next(code, &at, end, "catch")) {
            add_span(skipped, start, at);
            return at;
        } else if (unit == '}' && is_keyword_next(code, &at, end, "finally")) {
            add_span(skipped, start, at);
            start = at = skip_block(code, at + (int)strcspn(code + at, "{"), end, 0);
        } else if (unit == '}' && start < 0) {
            start = at;
        }
    }
    add_span(skipped, start, end);
    return -1;
}
