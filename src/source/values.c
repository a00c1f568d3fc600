#include "source/values.h"

#include <glib.h>
#include <math.h>

#define TOKEN "#[0-9a-f]+\\b|-?[0-9]*\\.?[0-9]+|[a-z][a-z-]*"
/* Keywords that have a synonym, and those that a tool for right-to-left pages swaps. */
#define INTERCHANGEABLE                                                                            \
    "gr[ae]y|^(aqua|cyan|fuchsia|magenta|transparent|initial|normal|none|auto|ltr|rtl)$|left|"     \
    "right|start|end"
/* Tools round to a few places. */
#define ROUNDING 0.01

/* The tokens of a line at the odd indexes, and what lies between them at the even ones. */
static GStrv split(const char *line)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(line, -1));
    return g_regex_split_simple("(" TOKEN ")", lower, G_REGEX_RAW, 0);
}

static bool is_number(const char *token)
{
    return *token != '#' && !g_ascii_isalpha(*token);
}

static bool is_keyword(const char *token)
{
    return g_ascii_isalpha(*token) && !g_regex_match_simple(INTERCHANGEABLE, token, G_REGEX_RAW, 0);
}

static bool tokens_differ(const char *before, const char *after, bool is_unit)
{
    if (*before == '#' && *after == '#')
        return strlen(before) == strlen(after);
    if (is_number(before) && is_number(after))
        return fabs(g_ascii_strtod(before, NULL) - g_ascii_strtod(after, NULL)) >= ROUNDING;
    return !is_unit && is_keyword(before) && is_keyword(after);
}

bool wt_css_values_differ(const char *before, const char *after)
{
    g_auto(GStrv) old = split(before);
    g_auto(GStrv) new = split(after);
    /* A compiler works out a function, a variable or a sum, whose result may be the old value. */
    if (g_strv_length(old) != g_strv_length(new) || strpbrk(after, "($@*+/"))
        return false;
    bool differs = false;
    bool is_value = false;
    for (guint i = 0; old[i]; i++) {
        bool is_token = i % 2;
        is_value = is_value || (!is_token && strchr(old[i], ':'));
        if (g_str_equal(old[i], new[i]))
            continue;
        if (!is_token || !is_value || !tokens_differ(old[i], new[i], !*old[i - 1]))
            return false;
        differs = true;
    }
    return differs;
}
