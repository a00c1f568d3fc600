#include "base/text.h"

#define COMPARED_BYTES 120

/* Edits between two strings, where swapping neighbours is one edit. */
static int distance(const char *left, int rows, const char *right, int columns)
{
    guint8 cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            int best = i + j;
            if (i && j) {
                bool same = g_ascii_tolower(left[i - 1]) == g_ascii_tolower(right[j - 1]);
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            }
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (guint8)best;
        }
    }
    return cost[rows][columns];
}

double wt_text_similarity(const char *left, const char *right)
{
    int rows = (int)strnlen(left, COMPARED_BYTES);
    int columns = (int)strnlen(right, COMPARED_BYTES);
    return 1 - (double)distance(left, rows, right, columns) / MAX(MAX(rows, columns), 1);
}

const char *wt_text_nearest(const char *typed, const char *const *names)
{
    const char *nearest = NULL;
    double best = 0.55;
    for (; *names; names++) {
        double score = wt_text_similarity(typed, *names);
        if (strlen(typed) > 2 && g_str_has_prefix(*names, typed))
            score = MAX(score, 0.6);
        if (score > best) {
            best = score;
            nearest = *names;
        }
    }
    return nearest;
}

char *wt_text_suggest(const char *typed, const char *const *names)
{
    const char *nearest = wt_text_nearest(typed, names);
    return nearest ? g_strdup_printf("; did you mean %s?", nearest) : g_strdup("");
}

char *wt_text_slug(const char *text, const char *keep, size_t limit)
{
    GString *slug = g_string_new(NULL);
    for (; *text && slug->len < limit; text++) {
        if (g_ascii_isalnum(*text) || strchr(keep, *text))
            g_string_append_c(slug, g_ascii_tolower(*text));
        else if (slug->len && slug->str[slug->len - 1] != '-')
            g_string_append_c(slug, '-');
    }
    if (slug->len && slug->str[slug->len - 1] == '-')
        g_string_truncate(slug, slug->len - 1);
    return g_string_free(slug, FALSE);
}

char *wt_text_clip(const char *text, size_t limit)
{
    if (strnlen(text, limit + 1) <= limit)
        return g_strdup(text);
    size_t end = limit > strlen("…") ? limit - strlen("…") : 0;
    while (end && (text[end] & 0xc0) == 0x80)
        end--;
    return g_strdup_printf("%.*s…", (int)end, text);
}

static bool reorders_text(gunichar letter)
{
    return (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

char *wt_text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        size_t colour = g_str_has_prefix(at, "\033[") ? 2 + strspn(at + 2, "0123456789;") : 0;
        gunichar letter = g_utf8_get_char(at);
        if (colour && at[colour] == 'm')
            at += colour;
        else if (letter == '\n' || letter == '\t' ||
                 !(g_unichar_iscntrl(letter) || reorders_text(letter)))
            g_string_append_unichar(clean, letter);
    }
    return g_string_free(clean, FALSE);
}

char *wt_text_line(const char *text, size_t limit)
{
    g_autofree char *clean = wt_text_printable(text);
    char *out = clean;
    for (const char *in = clean; *in; in++) {
        if (!g_ascii_isspace(*in))
            *out++ = *in;
        else if (out > clean && out[-1] != ' ')
            *out++ = ' ';
    }
    *out = '\0';
    return wt_text_clip(g_strchomp(clean), limit);
}

char *wt_text_shell_word(const char *text)
{
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:=,@%+";
    return *text && !text[strspn(text, plain)] ? g_strdup(text) : g_shell_quote(text);
}

bool wt_text_to_int(const char *text, int min, int max, int *number)
{
    gint64 value;
    if (!g_ascii_string_to_signed(text, 10, min, max, &value, NULL))
        return false;
    *number = (int)value;
    return true;
}

const char *wt_text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool wt_text_contains_caseless(const char *text, const char *part)
{
    g_autofree char *folded_text = g_utf8_casefold(text, -1);
    g_autofree char *folded_part = g_utf8_casefold(part, -1);
    return strstr(folded_text, folded_part) != NULL;
}

void wt_text_set(char **slot, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*slot);
    *slot = copy;
}
