#include "base/mask.h"
#include "base/url.h"
#include "flow/literal.h"
#include "flow/selector.h"
#include "run/arrival.h"
#include "run/closest.h"
#include "run/internal.h"
#include "run/recorders.h"
#include "run/steps/steps.h"

#define READ "inpage/read.js inpage/words.js"
#define SHOWN_LIMIT 120

static bool fail_showing(GError **error, const char *before, const char *text)
{
    g_autofree char *masked = wt_mask_clip(text, SHOWN_LIMIT);
    g_autofree char *line = wt_text_line(masked, G_MAXINT);
    return wt_fail(error, WT_ERROR_FAILED, "%s \"%s\"", before, line);
}

/* Text */

static bool parse_text(const char *argument, cJSON *fields G_GNUC_UNUSED, GError **error)
{
    g_autoptr(cJSON) pattern = wt_pattern_parse(argument, error);
    return pattern != NULL;
}

/* Calls a function in each frame that can be seen, and returns the first answer that is neither
 * null nor false; else null. */
static cJSON *ask_frames(WtRun *run, const char *function, const cJSON *fields,
                         const WtDeadline *deadline, GError **error)
{
    const char *text = wt_json_text(fields, "text");
    g_autoptr(cJSON) pattern = wt_pattern_parse(text, error);
    g_autoptr(GPtrArray) frames =
        pattern ? wt_page_list_shown_frames(wt_run_get_page(run), deadline, error) : NULL;
    WT_EACH(WtFrame, frame, frames) {
        g_autoptr(cJSON) answer =
            wt_frame_call(frame, READ, function, deadline, error, "[%j,%s]", pattern, text);
        if (!cJSON_IsNull(answer) && !cJSON_IsFalse(answer))
            return g_steal_pointer(&answer);
    }
    return frames ? cJSON_CreateNull() : NULL;
}

static bool check_text(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) found = ask_frames(run, "seesWords", fields, deadline, error);
    if (!cJSON_IsNull(found))
        return found != NULL;
    if (!wt_json_true(fields, "passive"))
        cJSON_Delete(ask_frames(run, "revealText", fields, deadline, NULL));
    return wt_fail(error, WT_ERROR_FAILED, "is not on the page");
}

static bool check_no_text(WtRun *run, const cJSON *fields, const WtDeadline *deadline,
                          GError **error)
{
    g_autoptr(cJSON) found = ask_frames(run, "seesText", fields, deadline, error);
    return found && (cJSON_IsNull(found) || fail_showing(error, "found", found->valuestring));
}

static char *explain_text(WtRun *run, const cJSON *fields, const WtDeadline *deadline)
{
    g_autoptr(cJSON) part = ask_frames(run, "findText", fields, deadline, NULL);
    if (cJSON_IsString(part)) {
        g_autofree char *whole = wt_mask_clip(part->valuestring, SHOWN_LIMIT);
        return g_strdup_printf("it is only a part of a word or number: \"%s\"", whole);
    }
    g_autoptr(cJSON) around = ask_frames(run, "surroundText", fields, deadline, NULL);
    if (wt_json_string(around, "hidden"))
        return g_strconcat("it is in ", wt_json_text(around, "hidden"), NULL);
    if (wt_json_string(around, "field"))
        return g_strdup_printf("it is the value of %s; use value=SEL=VALUE",
                               wt_json_text(around, "field"));
    const char *best = NULL;
    double best_score = 0.4;
    g_autoptr(GString) start = g_string_new(NULL);
    WT_JSON_EACH(block, wt_json_get(around, "blocks")) {
        double score = wt_closest_score(wt_json_text(fields, "text"), block->valuestring);
        best = score > best_score ? block->valuestring : best;
        best_score = MAX(score, best_score);
        if (start->len < (gsize)2 * SHOWN_LIMIT && !strstr(start->str, block->valuestring))
            g_string_append_printf(start, "%s%s", start->len ? " " : "", block->valuestring);
    }
    const char *alert = wt_json_string(around, "alert");
    g_autofree char *shown = wt_mask_clip(best ? best : (alert ? alert : start->str), SHOWN_LIMIT);
    return *shown ? g_strdup_printf("%s: \"%s\"", best ? "closest text" : "the page says", shown)
                  : g_strdup(wt_describe_textless_page(wt_run_get_page(run), deadline));
}

/* Elements */

static GArray *query(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    return wt_page_query(wt_run_get_page(run), wt_json_text(fields, "selector"), deadline, error);
}

static GArray *query_seen(WtRun *run, const cJSON *fields, const WtDeadline *deadline,
                          GError **error)
{
    return wt_page_query_seen(wt_run_get_page(run), wt_json_text(fields, "selector"), deadline,
                              error);
}

static bool check_selector(WtRun *run, const cJSON *fields, const WtDeadline *deadline,
                           GError **error)
{
    g_autoptr(GArray) matches = query_seen(run, fields, deadline, error);
    if (!matches || wt_elements_first_visible(matches))
        return matches != NULL;
    if (matches->len)
        cJSON_Delete(wt_element_call(&g_array_index(matches, WtElement, 0), NULL, "reveal",
                                     deadline, NULL, NULL));
    g_autofree char *what =
        matches->len ? wt_closest_describe_miss(run, wt_json_text(fields, "selector"), 0, deadline)
                     : NULL;
    return wt_fail(error, WT_ERROR_FAILED, "%s", what ? what : "matched nothing");
}

static char *explain_selector(WtRun *run, const cJSON *fields, const WtDeadline *deadline)
{
    g_autoptr(GArray) matches = query(run, fields, deadline, NULL);
    if (!matches || wt_elements_first_visible(matches))
        return NULL;
    const char *selector = wt_json_text(fields, "selector");
    g_autofree char *usage =
        wt_json_is(fields, "kind", "value")
            ? g_strdup_printf("value=%s=%s", selector, wt_json_text(fields, "value"))
            : g_strconcat("selector=", selector, NULL);
    return wt_closest_list(run, selector, usage, deadline);
}

static bool check_no_selector(WtRun *run, const cJSON *fields, const WtDeadline *deadline,
                              GError **error)
{
    g_autoptr(GArray) matches = query_seen(run, fields, deadline, error);
    const WtElement *first = matches ? wt_elements_first_visible(matches) : NULL;
    if (!first)
        return matches != NULL;
    int count = wt_elements_count_visible(matches);
    g_autofree char *before =
        g_strdup_printf("has %d visible match%s:", count, count == 1 ? "" : "es");
    g_autoptr(cJSON) text =
        wt_element_call(first, NULL, "((element) => visibleText(element) || describe(element))",
                        deadline, error, NULL);
    return text && fail_showing(error, before, text->valuestring);
}

/* The number is what follows the last "=", since "count=label=3" counts <label> elements. */
static bool parse_count(const char *argument, cJSON *fields, GError **error)
{
    const char *equals = strrchr(argument, '=');
    g_autofree char *number = g_strstrip(g_strdup(equals ? equals + 1 : ""));
    g_autofree char *selector = g_strstrip(g_strndup(argument, equals ? equals - argument : 0));
    int count;
    if (*selector && g_str_has_prefix(number, "{{"))
        wt_json_set(fields, "{selector:%s,count:%s}", selector, number);
    else if (*selector && wt_text_to_int(number, 0, G_MAXINT, &count))
        wt_json_set(fields, "{selector:%s,count:%d}", selector, count);
    else
        return wt_fail(error, WT_ERROR_USAGE, "it needs a selector, \"=\" and a number");
    return true;
}

static bool check_count(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    int wanted = wt_json_int(fields, "count");
    if (wt_json_string(fields, "count") &&
        !wt_text_to_int(wt_json_text(fields, "count"), 0, G_MAXINT, &wanted))
        return fail_showing(error, "needs a number, not", wt_json_text(fields, "count"));
    g_autoptr(GArray) matches = query(run, fields, deadline, error);
    if (!matches)
        return false;
    int count = wt_elements_count_visible(matches);
    int hidden = (int)matches->len - count;
    return count == wanted ||
           (hidden ? wt_fail(error, WT_ERROR_FAILED, "found %d, and %d hidden", count, hidden)
                   : wt_fail(error, WT_ERROR_FAILED, "found %d", count));
}

static bool check_value(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GArray) matches = query(run, fields, deadline, error);
    if (!matches || !matches->len)
        return matches && wt_fail(error, WT_ERROR_FAILED, "matched nothing");
    const WtElement *visible = wt_elements_first_visible(matches);
    g_autoptr(cJSON) read =
        wt_element_call(visible ? visible : &g_array_index(matches, WtElement, 0),
                        "inpage/field.js", "readValue", deadline, error, NULL);
    if (!read)
        return false;
    const char *wanted = wt_json_text(fields, "value");
    if (wt_json_true(read, "password")) {
        wt_mask_add(wanted);
        wt_mask_add(wt_json_text(read, "value"));
    }
    if (!visible && !wt_json_true(read, "hiddenType"))
        return check_selector(run, fields, deadline, error) &&
               wt_fail(error, WT_ERROR_FAILED, "matched a hidden element");
    return wt_json_is(read, "value", wanted) || wt_json_is(read, "label", wanted) ||
           fail_showing(error, "found", wt_json_text(read, "value"));
}

static bool parse_attr(const char *argument, cJSON *fields, GError **error)
{
    const char *colon = strchr(argument, ':');
    if (!colon || colon == argument)
        return wt_fail(error, WT_ERROR_USAGE, "it needs a name, \":\" and a value");
    g_autofree char *name = g_strndup(argument, colon - argument);
    wt_json_set(fields, "{name:%s,value:%s}", name, colon + 1);
    return true;
}

static bool check_attr(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) attrs =
        wt_frame_call(wt_run_get_page(run)->main, READ, "readAttrs", deadline, error, NULL);
    const char *wanted = wt_json_text(fields, "value");
    WT_JSON_EACH(attr, attrs)
        if (wt_json_is(attr, "name", wt_json_text(fields, "name")))
            return wt_json_is(attr, "value", wanted) || wt_json_is(attr, "label", wanted) ||
                   fail_showing(
                       error, "found",
                       wt_json_text(attr, *wt_json_text(attr, "label") ? "label" : "value"));
    return attrs && wt_fail(error, WT_ERROR_FAILED, "found no element with that data-attr-name");
}

/* The page as a whole */

static bool url_has(const char *url, const char *part)
{
    g_autofree char *plain = g_uri_unescape_string(url, NULL);
    return strstr(url, part) || (plain && strstr(plain, part));
}

static bool check_url(WtRun *run, const cJSON *fields, const WtDeadline *deadline G_GNUC_UNUSED,
                      GError **error)
{
    const char *url = wt_page_get_url(wt_run_get_page(run));
    return wt_url_is_at(url, wt_json_text(fields, "substring")) ||
           fail_showing(error, "found", url);
}

static bool check_title(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) title = wt_frame_call(wt_run_get_page(run)->main, NULL,
                                           "(() => document.title)", deadline, error, NULL);
    if (!title)
        return false;
    g_autofree char *have = g_utf8_casefold(title->valuestring, -1);
    g_autofree char *want = g_utf8_casefold(wt_json_text(fields, "substring"), -1);
    return strstr(have, want) || fail_showing(error, "found", title->valuestring);
}

static bool check_js(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    bool truthy;
    g_autofree char *shown = NULL;
    return wt_frame_test(wt_run_get_page(run)->main, wt_json_text(fields, "expression"), &truthy,
                         &shown, deadline, error) &&
           (truthy || wt_fail(error, WT_ERROR_FAILED, "gave %s", shown));
}

/* Requests */

static bool parse_request(const char *argument, cJSON *fields, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^(?:(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\\s+)?(\\S+)(?:\\s+([1-5]\\d\\d|any))?$",
        G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, argument, 0, &match))
        return wt_fail(error, WT_ERROR_USAGE, "it is not a request");
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *method = *parts[1] ? g_ascii_strup(parts[1], -1) : NULL;
    wt_json_set(fields, "{method?:%s,substring:%s}", method, parts[2]);
    if (parts[3] && !g_ascii_isdigit(*parts[3]))
        wt_json_set(fields, "{anyOutcome:true}");
    else if (parts[3])
        wt_json_set(fields, "{status:%d}", (int)strtol(parts[3], NULL, 10));
    return true;
}

/* How much of what an expectation says a request must fit. Each includes those before it. */
typedef enum {
    FIT_URL,
    FIT_METHOD,
    FIT_STATUS,  /* if the expectation gives one */
    FIT_SUCCESS, /* if it gives none */
} Fit;

static Fit measure_fit(const cJSON *fields, const char *method, int status)
{
    bool has_method = wt_json_get(fields, "method") != NULL;
    if (has_method && !wt_json_is(fields, "method", method))
        return FIT_URL;
    if (wt_json_get(fields, "status"))
        return wt_json_int(fields, "status") == status ? FIT_SUCCESS : FIT_METHOD;
    /* A preflight succeeds even where the request that follows it fails. */
    bool is_preflight = !has_method && g_str_equal(method, "OPTIONS");
    bool succeeded = status > 0 && status < 400 && !is_preflight;
    return succeeded || wt_json_true(fields, "anyOutcome") ? FIT_SUCCESS : FIT_STATUS;
}

/* The last request that fits so well, as "METHOD URL STATUS". */
static char *find_request(const WtRun *run, const cJSON *fields, Fit least)
{
    const GPtrArray *seen = wt_traffic_list(run->traffic);
    for (guint i = seen->len; i > 0; i--) {
        g_auto(GStrv) parts = g_strsplit(seen->pdata[i - 1], " ", 3);
        int status = (int)strtol(parts[2], NULL, 10);
        if (measure_fit(fields, parts[0], status) >= least &&
            url_has(parts[1], wt_json_text(fields, "substring")))
            return g_strjoin(" ", parts[0], wt_url_shorten(parts[1], run->url),
                             status ? parts[2] : NULL, NULL);
    }
    return NULL;
}

static bool check_request(WtRun *run, const cJSON *fields, const WtDeadline *deadline G_GNUC_UNUSED,
                          GError **error)
{
    for (int fit = FIT_SUCCESS; fit >= FIT_URL; fit--) {
        g_autofree char *found = find_request(run, fields, fit);
        if (found)
            return fit == FIT_SUCCESS ||
                   fail_showing(error, fit == FIT_STATUS ? "did not succeed:" : "found only",
                                found);
    }
    return wt_fail(error, WT_ERROR_FAILED, "was not sent");
}

static bool check_no_request(WtRun *run, const cJSON *fields,
                             const WtDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    g_autofree char *found = find_request(run, fields, FIT_STATUS);
    return !found || fail_showing(error, "found", found);
}

// clang-format off
const WtExpectationKind wt_built_in_expectations[] = {
    { { "text", "text=TEXT", "A person can see this text, in any case, from the start of a word", .fields = { "text" }, .parse = parse_text },
      WT_WHEN_SEEN, check_text, explain_text, .by_page = true },
    { { "no-text", "no-text=TEXT", "Nobody can, not even inside a word", .fields = { "text" }, .parse = parse_text },
      WT_WHEN_ABSENT, check_no_text, .by_page = true },
    { { "selector", "selector=SEL", "A person can see a match", .fields = { "selector" } },
      WT_WHEN_SEEN, check_selector, explain_selector, .by_page = true },
    { { "no-selector", "no-selector=SEL", "Nobody can", .fields = { "selector" } },
      WT_WHEN_ABSENT, check_no_selector, .by_page = true },
    { { "count", "count=SEL=N", "Exactly N matches are visible", .parse = parse_count },
      WT_WHEN_QUIET, check_count, .by_page = true },
    { { "value", "value=SEL=VALUE", "A field has exactly this value", .fields = { "selector", "value" } },
      WT_WHEN_QUIET, check_value, explain_selector, .by_page = true },
    { { "url", "url=PART", "The URL contains this, not counting an address in its query", .fields = { "substring" } }, WT_WHEN_SEEN, check_url, .by_page = true },
    { { "title", "title=PART", "The title contains this, in any case", .fields = { "substring" } },
      WT_WHEN_SEEN, check_title, .by_page = true },
    { { "js", "js=EXPR", "The expression is truthy", .fields = { "expression" } }, WT_WHEN_QUIET, .check = check_js },
    { { "request", "request=[METHOD ]PART[ STATUS]", "Such a request succeeded, or got STATUS, which may be \"any\"", .parse = parse_request },
      WT_WHEN_SEEN, check_request, .by_page = true },
    { { "no-request", "no-request=[METHOD ]PART[ STATUS]", "None was sent, not even one that failed", .parse = parse_request },
      WT_WHEN_ABSENT, check_no_request, .by_page = true },
    { { "attr", "attr=NAME:VALUE", "The element with that data-attr-name has this selected value or label", .parse = parse_attr },
      WT_WHEN_SEEN, check_attr, .by_page = true },
    { .check = NULL },
};
// clang-format on

const WtExpectationKind *wt_built_in_expectation(const char *name)
{
    const WtExpectationKind *kind = wt_built_in_expectations;
    while (!g_str_equal(kind->grammar.name, name))
        kind++;
    return kind;
}
