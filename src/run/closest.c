#include "run/closest.h"

#include "base/mask.h"
#include "browser/survey.h"
#include "flow/selector.h"
#include "run/arrival.h"
#include "run/internal.h"

#define MOST_HINTS 3
#define NEAR_ENOUGH 0.5

typedef struct {
    WtPage *page;
    const char *selector, *usage;
    const WtDeadline *deadline;
    GPtrArray *offered;
    GString *lines;
} Hints;

static int count_visible(const Hints *hints, const char *selector)
{
    g_autoptr(GArray) matches = wt_page_query(hints->page, selector, hints->deadline, NULL);
    return matches ? wt_elements_count_visible(matches) : 0;
}

static void offer(const Hints *hints, const char *selector, const char *remark)
{
    if (hints->offered->len == MOST_HINTS ||
        g_ptr_array_find_with_equal_func(hints->offered, selector, g_str_equal, NULL))
        return;
    g_ptr_array_add(hints->offered, g_strdup(selector));
    const char *usage = hints->usage ? hints->usage : "";
    const char *at = strstr(usage + strcspn(usage, ":="), hints->selector);
    g_string_append_printf(hints->lines, "closest: %.*s%s%s%s\n", at ? (int)(at - usage) : 0, usage,
                           selector, at ? at + strlen(hints->selector) : "", remark);
}

char *wt_closest_describe_miss(WtRun *run, const char *selector, int nth,
                               const WtDeadline *deadline)
{
    g_autoptr(GArray) matches = wt_page_query(wt_run_get_page(run), selector, deadline, NULL);
    guint count = matches ? matches->len : 0;
    if (!count)
        return g_strdup("matched nothing");
    if ((guint)nth > count)
        return g_strdup_printf("matched only %u element%s", count, wt_plural(count));
    const WtElement *element = &g_array_index(matches, WtElement, MAX(nth - 1, 0));
    g_autoptr(cJSON) why = wt_element_call(element, NULL, "whyHidden", deadline, NULL, NULL);
    if (!cJSON_IsString(why))
        return g_strdup("matched a hidden element");
    if (!*why->valuestring && !element->frame->parent)
        return g_strdup("ran out of time just as its element appeared");
    const char *reason = *why->valuestring ? why->valuestring : "in a hidden frame";
    return count == 1 || nth
               ? g_strdup_printf("matched a hidden element (%s)", reason)
               : g_strdup_printf("matched %u elements, all hidden (%s)", count, reason);
}

static void look_in_frames(const Hints *hints)
{
    g_autoptr(GPtrArray) frames = wt_page_list_shown_frames(hints->page, hints->deadline, NULL);
    WT_EACH(WtFrame, frame, frames) {
        g_autofree char *chain = frame->parent ? wt_frame_name(frame, hints->deadline, NULL) : NULL;
        g_autofree char *selector = chain ? g_strconcat(chain, hints->selector, NULL) : NULL;
        if (selector && count_visible(hints, selector))
            offer(hints, selector, "");
    }
}

/* Says where a chain stops matching. Returns whether that is before its last part. */
static bool find_broken_link(const Hints *hints)
{
    g_autofree char *start = g_strdup(hints->selector);
    g_autofree char *dead = NULL;
    for (char *link; (link = g_strrstr(start, ">>"));) {
        *link = '\0';
        g_autoptr(GArray) matches =
            wt_page_query(hints->page, g_strchomp(start), hints->deadline, NULL);
        if (matches && matches->len && !dead)
            g_string_append_printf(hints->lines, "%s matched %u, but the rest nothing there\n",
                                   start, matches->len);
        if (matches && matches->len)
            break;
        if (matches)
            wt_text_set(&dead, start);
    }
    if (dead)
        g_string_append_printf(hints->lines, "nor does %s match anything\n", dead);
    return dead != NULL;
}

/* Tries each #id and .class with the page's nearest one in its place. */
static void mend_names(const Hints *hints)
{
    g_autoptr(cJSON) present = wt_frame_call(hints->page->main, "inpage/read.js",
                                             "listIdsAndClasses", hints->deadline, NULL, NULL);
    g_autoptr(GRegex) token = g_regex_new("[#.][a-zA-Z][\\w-]*", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(token, hints->selector, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *typed = g_match_info_fetch(match, 0);
        const char *best = NULL;
        double best_score = 0.7;
        WT_JSON_EACH(name, present) {
            double score = g_str_equal(typed, name->valuestring)
                               ? 0
                               : wt_text_similarity(typed + 1, name->valuestring + 1);
            best = score > best_score ? name->valuestring : best;
            best_score = MAX(score, best_score);
        }
        g_autoptr(GString) mended = g_string_new(hints->selector);
        if (best && g_string_replace(mended, typed, best, 1) && count_visible(hints, mended->str))
            offer(hints, mended->str, "");
    }
}

double wt_closest_score(const char *wanted, const char *text)
{
    g_auto(GStrv) words = g_str_tokenize_and_fold(wanted, NULL, NULL);
    g_auto(GStrv) others = g_str_tokenize_and_fold(text, NULL, NULL);
    double shared = 0;
    for (char **word = words; *word; word++)
        shared += g_strv_contains((const char *const *)others, *word);
    guint count = g_strv_length(words);
    double overlap =
        count ? shared / count * 0.7 + shared / MAX(g_strv_length(others), count) * 0.25 : 0;
    return MAX(overlap, wt_text_similarity(wanted, text));
}

/* The texts and names in a selector's part, and the role or tag that it asks for. */
static void collect_words(const cJSON *node, GPtrArray *words, const char **kind)
{
    const char *text =
        wt_json_string(node, "text") ? wt_json_string(node, "text") : wt_json_string(node, "regex");
    if (text)
        g_ptr_array_add(words, g_strdup(text));
    if (wt_json_string(node, "role"))
        *kind = wt_json_string(node, "role");
    const char *css = wt_json_string(node, "css");
    g_auto(GStrv) names =
        css ? g_regex_split_simple("[#.\\]\"]|\\[[^=\\]]*=?|:[\\w-]+", css, 0, 0) : NULL;
    for (char **name = names; name && *name; name++) {
        if (name == names && g_ascii_isalpha(*css))
            *kind = css;
        else if (strlen(*name) > 1)
            g_ptr_array_add(words, g_strdup(*name));
    }
    WT_JSON_EACH(child, node)
        collect_words(child, words, kind);
}

static bool is_of_kind(const cJSON *item, const char *kind)
{
    const char *rest = kind ? wt_text_after(kind, wt_json_text(item, "tag")) : NULL;
    return kind && (wt_json_is(item, "role", kind) || (rest && !g_ascii_isalnum(*rest)));
}

static double score_item(const cJSON *item, const GPtrArray *words, const char *kind,
                         const char *verb)
{
    static const char *const keys[] = { "name", "id", "testId", "field", "placeholder", "classes" };
    double likeness = 0;
    WT_EACH(const char, word, words)
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            likeness = MAX(likeness, wt_closest_score(word, wt_json_text(item, keys[i])));
    bool suits = !verb || wt_json_is(item, "verb", verb);
    if (likeness >= NEAR_ENOUGH)
        return 1 + likeness + 0.2 * is_of_kind(item, kind) + 0.3 * suits -
               0.1 * wt_json_true(item, "hidden");
    /* A renamed control shares only its kind. */
    bool same_kind = kind ? is_of_kind(item, kind) : verb && suits;
    return same_kind && !wt_json_true(item, "hidden")
               ? 0.1 + likeness / 2 + 0.2 * !wt_json_get(item, "row") +
                     0.1 * !wt_json_is(item, "role", "link")
               : 0;
}

static const char *verb_of(const char *usage)
{
    static const char *const verbs[][2] = {
        { "click", "click" },     { "dblclick", "click" }, { "download", "click" },
        { "fill", "fill" },       { "type", "fill" },      { "press", "fill" },
        { "react-fill", "fill" }, { "select:", "select" }, { "check", "check" },
        { "uncheck", "check" },   { "upload", "upload" },  { "value", "fill" },
    };
    for (size_t i = 0; usage && i < G_N_ELEMENTS(verbs); i++)
        if (g_str_has_prefix(usage, verbs[i][0]))
            return verbs[i][1];
    return NULL;
}

static int by_score(const void *left, const void *right)
{
    double gap = wt_json_number(*(cJSON *const *)right, "score") -
                 wt_json_number(*(cJSON *const *)left, "score");
    return (gap > 0) - (gap < 0);
}

static void offer_controls(const Hints *hints, bool with_kin)
{
    g_autoptr(cJSON) parts = wt_selector_parse(hints->selector, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const char *kind = NULL;
    WT_JSON_EACH(part, parts) {
        if (wt_json_is(part, "engine", "nth") || wt_json_is(part, "engine", "visible"))
            continue;
        g_ptr_array_set_size(words, 0);
        kind = NULL;
        collect_words(part, words, &kind);
    }
    g_autoptr(cJSON) items = wt_page_survey(hints->page, NULL, true, hints->deadline, NULL);
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    WT_JSON_EACH(item, items) {
        wt_json_set(item, "{score:%f}", score_item(item, words, kind, verb_of(hints->usage)));
        g_ptr_array_add(ranked, item);
    }
    g_ptr_array_sort(ranked, by_score);
    /* A control that shares only its kind is offered only if none has a like name. */
    double least =
        !with_kin || (ranked->len && wt_json_number(ranked->pdata[0], "score") > 1) ? 1 : 0;
    WT_EACH(const cJSON, item, ranked)
        if (wt_json_number(item, "score") > least && !wt_json_is(item, "selector", hints->selector))
            offer(hints, wt_json_text(item, "selector"),
                  wt_json_true(item, "hidden") ? " (hidden)" : "");
}

static void quote_page(const Hints *hints)
{
    g_autoptr(cJSON) text =
        wt_frame_call(hints->page->main, NULL, "(() => visibleText().slice(0, 2000))",
                      hints->deadline, NULL, NULL);
    g_autofree char *start = text ? wt_mask_clip(text->valuestring, 120) : NULL;
    if (start && *start)
        g_string_append_printf(hints->lines, "the page says: \"%s\"", start);
    else if (start)
        g_string_append(hints->lines, wt_describe_textless_page(hints->page, hints->deadline));
}

char *wt_closest_list(WtRun *run, const char *selector, const char *usage,
                      const WtDeadline *deadline)
{
    g_autoptr(GPtrArray) offered = g_ptr_array_new_with_free_func(g_free);
    Hints hints = { wt_run_get_page(run), selector, usage, deadline, offered, g_string_new(NULL) };
    look_in_frames(&hints);
    bool early = !offered->len && find_broken_link(&hints);
    if (!offered->len)
        mend_names(&hints);
    if (!offered->len)
        offer_controls(&hints, !early);
    if (!offered->len)
        quote_page(&hints);
    return g_strchomp(g_string_free(hints.lines, FALSE));
}
