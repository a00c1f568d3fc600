#include "features/verify/markup.h"

#include "base/list.h"

#define SHORTEST_TEXT 4
#define LONGEST_LINE 2000
#define PHONE_WIDTH 375
#define PIXELS_PER_EM 16

static char *replace(const char *pattern, const char *text, const char *with)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, with, 0, NULL);
}

/* The first group of each match. The caller frees the array. */
static GPtrArray *find_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

int wt_markup_find_element(const WtLines *lines, int line, const char *names)
{
    g_autofree char *pattern = g_strdup_printf("<(/?)(?:%s)\\b", names);
    for (int at = line; at > 0; at--) {
        const char *text = wt_lines_get(lines, at);
        g_autoptr(GPtrArray) tags =
            strstr(text, "<s") || strstr(text, "</s") ? find_all(pattern, text) : NULL;
        if (tags && tags->len)
            return at == line || !*(char *)tags->pdata[tags->len - 1] ? at : 0;
    }
    return 0;
}

static void add_texts(cJSON *texts, const char *pattern, const char *line)
{
    g_autoptr(GPtrArray) found = find_all(pattern, line);
    WT_EACH(const char, whole, found) {
        g_auto(GStrv) parts = g_regex_split_simple("\\x01|&#?\\w+;|\\\\.", whole, 0, 0);
        for (char **part = parts; *part; part++)
            if (strlen(g_strstrip(*part)) >= SHORTEST_TEXT &&
                g_regex_match_simple("\\pL\\pL", *part, 0, 0))
                wt_json_push(texts, "%s", *part);
    }
}

cJSON *wt_markup_list_texts(const char *line, bool only_markup)
{
    cJSON *texts = cJSON_CreateArray();
    if (strlen(line) > LONGEST_LINE)
        return texts;
    /* What a template computes is cut out, and leaves a seam. */
    g_autofree char *plain =
        replace(only_markup ? "\\{\\{.*?\\}\\}|\\{[%#].*?[%#]\\}|<[%?].*?[%?]>|<!--.*?-->"
                            : "\\$?\\{[^{}\"'`<]*\\}|%[sd]",
                line, "\x01");
    add_texts(texts, "(?:^|>)([^<>={};\"]+)(?=<|$)", plain);
    if (only_markup) {
        add_texts(texts, "\\b(?:id|placeholder|title|alt|aria-label|value)=\"([^\"]*)\"", plain);
        g_autoptr(GPtrArray) lists = find_all("\\bclass=\"([^\"]*)\"", plain);
        WT_EACH(const char, list, lists)
            add_texts(texts, "(\\S+)", list);
    } else {
        add_texts(texts, "(?|\"([^\"]*)\"|'([^']*)'|`([^`]*)`)", plain);
    }
    return texts;
}

bool wt_markup_opens_branch(const char *line)
{
    return g_regex_match_simple(
        "(\\{[{%]|<%|<\\?php)[-#\\s}]*(if|unless|el(se|if|sif)|for|foreach|each|range)\\b", line,
        G_REGEX_RAW, 0);
}

bool wt_markup_computes(const char *line)
{
    return g_regex_match_simple("\\{\\{|<%[=-]|<\\?=", line, G_REGEX_RAW, 0);
}

bool wt_markup_adds_handler(const WtChange *change, int first, int last)
{
    for (int line = first; line <= last; line++) {
        g_autoptr(GPtrArray) handlers =
            find_all("\\s((?:on|@|x-on:|hx-)[\\w.:-]+=(?:\"[^\"]*|'[^']*))",
                     wt_lines_get(change->new, line));
        WT_EACH(const char, handler, handlers)
            if (!strstr(change->old->text, handler))
                return true;
    }
    return false;
}

/* The text before each brace that is open at a line, the outermost first. A rule that starts on
 * that line counts. The caller frees the array. */
static GPtrArray *list_preludes(const WtLines *lines, int line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int at = MAX(wt_markup_find_element(lines, line, "style"), 1); at < line; at++)
        g_string_append_printf(text, "%s\n", wt_lines_get(lines, at));
    /* The line may be one of a list of selectors, whose brace comes later. */
    for (int at = line; at <= lines->count; at++) {
        const char *own = wt_lines_get(lines, at);
        const char *brace = strrchr(own, '{');
        g_string_append_len(text, own, brace ? brace + 1 - own : (gssize)strcspn(own, "}"));
        if (strpbrk(own, "{};"))
            break;
    }
    g_autofree char *code =
        replace("/\\*.*?\\*/|(?<![:(])//[^\\n]*|<style[^>]*>|#\\{[^}]*\\}", text->str, "");
    GPtrArray *open = g_ptr_array_new_with_free_func(g_free);
    const char *start = code;
    for (const char *at = code; (at = strpbrk(at, "{};")); start = ++at) {
        if (*at == '{')
            g_ptr_array_add(open, g_strstrip(g_strndup(start, at - start)));
        else if (*at == '}' && open->len)
            g_ptr_array_remove_index(open, open->len - 1);
    }
    return open;
}

/* The first length that pattern finds in a media query, in pixels; else 0. */
static int read_length(const char *pattern, const char *query)
{
    g_autoptr(GPtrArray) found = find_all(pattern, query);
    char *unit = NULL;
    double number = found->len ? g_ascii_strtod(found->pdata[0], &unit) : 0;
    return (int)CLAMP(unit && strstr(unit, "em") ? number * PIXELS_PER_EM : number, 0, 9000);
}

#define LENGTH "([\\d.]+(?:px|r?em))"

static void read_query(cJSON *rule, const char *query)
{
    int most = read_length("(?|max-width\\s*:\\s*" LENGTH "|width\\s*<=?\\s*" LENGTH ")", query);
    int least = read_length("(?|min-width\\s*:\\s*" LENGTH "|width\\s*>=?\\s*" LENGTH "|" LENGTH
                            "\\s*<=?\\s*width)",
                            query);
    if (most && least)
        wt_json_set(rule, "{width:%d}", (most + least) / 2);
    else if (most)
        wt_json_set(rule, "{width:%d}", CLAMP(most - 1, 100, PHONE_WIDTH));
    else if (least)
        wt_json_set(rule, "{width:%d,isLeast:true}", least + 1);
    else if (strstr(query, "portrait") || strstr(query, "max-width"))
        wt_json_set(rule, "{width:%d}", PHONE_WIDTH);
    if (g_regex_match_simple("prefers-color-scheme\\s*:\\s*dark", query, 0, 0))
        wt_json_set(rule, "{colorScheme:'dark'}");
    if (g_regex_match_simple("prefers-reduced-motion\\s*(:\\s*reduce|\\))", query, 0, 0))
        wt_json_set(rule, "{reducedMotion:true}");
}

static void add_selector(cJSON *rule, const char *selector)
{
    g_autoptr(GPtrArray) names = find_all("[.#]([A-Za-z_][\\w-]*)", selector);
    WT_EACH(const char, name, names)
        wt_json_push(wt_json_get(rule, "names"), "%s", name);
    /* In `.card:hover .tools`, it is the card that has to be pointed at. */
    g_autofree char *subject = replace(":(hover|focus(-visible|-within)?)\\b.*", selector, "");
    g_autofree char *bare = replace("::[\\w-]+(\\(.*?\\))?|:(before|after|active)\\b|"
                                    ":(?:global|deep)\\((.*?)\\)",
                                    subject, "\\3");
    const char *state = selector + strlen(subject);
    bool lacks_subject = !*bare || g_ascii_isspace(bare[strlen(bare) - 1]);
    g_autofree char *css = g_strconcat(bare, lacks_subject ? ":is(a, button, input)" : "", NULL);
    wt_json_push(wt_json_get(rule, "selectors"), "{css:%s,verb:%s}", css,
                 g_str_has_prefix(state, ":hover") ? "hover"
                 : *state                          ? "focus"
                                                   : "");
}

/* Of the selectors around a nested one, the first stands for all. The caller frees. */
static char *nest(const char *outer, const char *inner)
{
    if (!outer)
        return g_strdup(inner);
    if (!strchr(inner, '&'))
        return g_strjoin(" ", outer, inner, NULL);
    GString *joined = g_string_new(inner);
    g_string_replace(joined, "&", outer, 1);
    return g_string_free(joined, FALSE);
}

cJSON *wt_markup_read_rule(const WtLines *lines, int line)
{
    cJSON *rule = wt_json_new("{selectors:[],names:[]}");
    g_autoptr(GPtrArray) preludes = list_preludes(lines, line);
    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func(g_free);
    WT_EACH(const char, prelude, preludes) {
        if (g_str_has_prefix(prelude, "@media") || g_str_has_prefix(prelude, "@container"))
            read_query(rule, prelude);
        if (*prelude == '@' || strlen(prelude) > LONGEST_LINE)
            continue;
        g_autofree char *outer = selectors->len ? g_strdup(selectors->pdata[0]) : NULL;
        g_auto(GStrv) parts = g_regex_split_simple(",(?![^(]*\\))", prelude, 0, 0);
        g_ptr_array_set_size(selectors, 0);
        for (char **part = parts; *part && (!outer || strlen(outer) < LONGEST_LINE); part++)
            g_ptr_array_add(selectors, nest(outer, g_strstrip(*part)));
    }
    WT_EACH(const char, selector, selectors)
        add_selector(rule, selector);
    return rule;
}
