#include "features/assist/counts.h"

#include "features/assist/targets.h"

/* Words with one small number among them: "Cart 2", "Inbox (12)", "Cart, 3 items", "9+ alerts".
 * "Order #17", a price and a date do not match. */
#define COUNTED "^([\\pL ]*?)[,:]? ?[(\\[]?(\\d{1,3})\\+?[)\\]]?(?: ([\\pL ]+?)s?)?\\)?$"

static bool has_number(const char *text, const char *number)
{
    g_autofree char *pattern = g_strdup_printf("(?<!\\d)%s(?!\\d)", number);
    return g_regex_match_simple(pattern, text, 0, 0);
}

/* Whether the goal has the number beside the word that it follows in the name, as in "page 2". */
static bool is_named(const char *goal, const char *before, const char *number)
{
    const char *space = strrchr(before, ' ');
    g_autofree char *pattern =
        g_strdup_printf("%s\\W*%s(?!\\d)", space ? space + 1 : before, number);
    return g_regex_match_simple(pattern, goal, G_REGEX_CASELESS, 0);
}

/* A regex for the item's name with any count or none; NULL if it has no count. */
static char *write_pattern(const cJSON *item, const char *goal)
{
    g_autoptr(GRegex) regex = g_regex_new(COUNTED, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, wt_json_text(item, "name"), 0, &match))
        return NULL;
    g_autofree char *before = g_match_info_fetch(match, 1);
    g_autofree char *number = g_match_info_fetch(match, 2);
    g_autofree char *after = g_match_info_fetch(match, 3);
    bool has_after = after && *after;
    /* A number that is in a link's address says which thing it leads to. */
    if ((!*before && !has_after) || has_number(wt_json_text(item, "href"), number) ||
        is_named(goal, before, number))
        return NULL;
    return g_strconcat("^", before, "\\W*\\d*\\W*", has_after ? after : "",
                       has_after ? "s?\\W*" : "", "$", NULL);
}

static bool matches_one(WtRun *run, const char *selector, const WtDeadline *deadline)
{
    g_autoptr(GArray) matches = wt_page_query(wt_run_get_page(run), selector, deadline, NULL);
    return matches && matches->len == 1;
}

void wt_counts_loosen(WtRun *run, const WtView *view, cJSON *item, const char *goal,
                      const WtDeadline *deadline)
{
    g_autofree char *pattern = write_pattern(item, goal);
    g_autofree char *quoted = wt_json_quote(wt_json_text(item, "name"));
    g_autofree char *general = wt_targets_generalize(run, quoted);
    const char *selector = wt_json_text(item, "selector");
    const char *name = pattern && g_str_equal(general, quoted) ? g_strrstr(selector, quoted) : NULL;
    if (!name)
        return;
    /* Beside "Page 3", the 2 of "Page 2" is what tells it apart. */
    WT_JSON_EACH(other, view->items)
        if (other != item && wt_json_is(other, "role", wt_json_text(item, "role")) &&
            g_regex_match_simple(pattern, wt_json_text(other, "name"), 0, 0))
            return;
    g_autofree char *loose = g_strdup_printf("%.*s/%s/%s", (int)(name - selector), selector,
                                             pattern, name + strlen(quoted));
    if (matches_one(run, loose, deadline))
        wt_json_set(item, "{selector:%s,loosened:true}", loose);
}

static bool agree(const cJSON *item, const cJSON *other, const char *key, bool but_for_numbers)
{
    if (!but_for_numbers)
        return g_str_equal(wt_json_text(item, key), wt_json_text(other, key));
    g_autoptr(GRegex) number = g_regex_new("\\W*\\d+\\W*|s\\b", 0, 0, NULL);
    g_autofree char *left =
        g_regex_replace_literal(number, wt_json_text(item, key), -1, 0, "", 0, NULL);
    g_autofree char *right =
        g_regex_replace_literal(number, wt_json_text(other, key), -1, 0, "", 0, NULL);
    return g_str_equal(left, right);
}

bool wt_counts_is_still_there(WtRun *run, const cJSON *item, const WtView *now,
                              const WtDeadline *deadline)
{
    const char *selector = wt_json_text(item, "selector");
    if (wt_json_true(item, "loosened") || wt_json_is(item, "role", WT_VIEW_PANE))
        return matches_one(run, selector, deadline);
    /* Where the selector goes by position, a number may be all that tells two rows apart. */
    bool by_name =
        !strstr(selector, ":nth") && !strstr(selector, "nth=") && !strstr(selector, " > ");
    WT_JSON_EACH(other, now->items)
        if (wt_json_is(other, "selector", selector) && agree(item, other, "role", false) &&
            agree(item, other, "name", by_name) && agree(item, other, "within", by_name))
            return true;
    return false;
}
