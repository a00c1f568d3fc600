#include "run/expect.h"
#include "run/internal.h"
#include "run/settle.h"
#include "run/steps/steps.h"

#define URL_STABLE_MS 250
#define URL_CONTAINS_MS 10000

static bool parse_ms(const char *text, int *ms, GError **error)
{
    return wt_text_to_int(text, 0, WT_HOUR_MS, ms) ||
           wt_fail(error, WT_ERROR_USAGE, "a time is a number of milliseconds, up to an hour");
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, G_CSET_DIGITS)];
}

static cJSON *parse_url_part(const char *text, GError **error)
{
    const char *at = strrchr(text, '@');
    at = at && is_digits(at + 1) ? at : NULL;
    int ms = URL_CONTAINS_MS;
    g_autofree char *part = g_strndup(text, at ? (size_t)(at - text) : strlen(text));
    return !at || parse_ms(at + 1, &ms, error)
               ? wt_json_new("{kind:'urlContains',substring:%s,timeoutMs:%d}", part, ms)
               : NULL;
}

static cJSON *parse_target(const char *argument, GError **error)
{
    const char *rest;
    int ms = URL_STABLE_MS;
    if (g_strv_contains((const char *[]){ "load", "domcontentloaded", "networkidle", NULL },
                        argument))
        return wt_json_new("{kind:'loadState',state:%s}", argument);
    if (is_digits(argument))
        return parse_ms(argument, &ms, error) ? wt_json_new("{kind:'ms',ms:%d}", ms) : NULL;
    if ((rest = wt_text_after(argument, "text=")) && *rest && !strstr(rest, " >> "))
        return wt_json_new("{kind:'text',text:%s}", rest);
    if ((rest = wt_text_after(argument, "js:")) && *rest)
        return wt_json_new("{kind:'predicate',expression:%s}", rest);
    if ((rest = wt_text_after(argument, "url-stable")) && strchr("=", *rest))
        return !*rest || parse_ms(rest + 1, &ms, error)
                   ? wt_json_new("{kind:'urlStable',quietMs:%d}", ms)
                   : NULL;
    if ((rest = wt_text_after(argument, "url-contains:")) && *rest)
        return parse_url_part(rest, error);
    return wt_json_new("{kind:'selector',selector:%s}", argument);
}

static bool parse_wait(const char *argument, cJSON *fields, GError **error)
{
    cJSON *target = parse_target(argument, error);
    wt_json_set(fields, "{target?:%J}", target);
    return target != NULL;
}

static bool has_loaded(void *data)
{
    const WtPage *page = data;
    return page->closed || (!page->main->navigating && page->main->loaded);
}

static bool await_load_state(WtRun *run, const char *state, const WtDeadline *deadline,
                             GError **error)
{
    WtPage *page = wt_run_get_page(run);
    WtDeadline ceiling = wt_deadline_in(run->engine->timeouts.settle_ms);
    if (g_str_equal(state, "networkidle"))
        return wt_run_settle(run, &ceiling, error);
    return wt_page_await_document(page, deadline, error) &&
           (!g_str_equal(state, "load") ||
            wt_context_wait(run->context, has_loaded, page, deadline, error));
}

typedef struct {
    const WtPage *page;
    int url_changes;
} Address;

static bool has_changed(void *data)
{
    const Address *from = data;
    return from->page->url_changes != from->url_changes;
}

static bool await_stable_url(WtRun *run, int quiet_ms, const WtDeadline *deadline, GError **error)
{
    WtPage *page = wt_run_get_page(run);
    Address address = { page, run->url_changes };
    if (!wt_context_wait_a_while(run->context, has_changed, &address, deadline, error))
        return false;
    if (!has_changed(&address))
        return wt_fail(error, WT_ERROR_FAILED, "saw the URL stay %s", wt_page_get_url(page));
    while (has_changed(&address)) {
        address.url_changes = page->url_changes;
        WtDeadline still = wt_deadline_in(quiet_ms);
        if (wt_deadline_passed(deadline))
            return wt_fail(error, WT_ERROR_FAILED, "saw the URL change again and again");
        if (!wt_context_wait_a_while(run->context, has_changed, &address, &still, error) ||
            !wt_page_await_document(page, deadline, error))
            return false;
    }
    return true;
}

static bool step_wait(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const cJSON *target = wt_json_get(step->fields, "target");
    const char *kind = wt_json_text(target, "kind");
    if (g_str_equal(kind, "loadState"))
        return await_load_state(run, wt_json_text(target, "state"), deadline, error);
    if (g_str_equal(kind, "urlStable"))
        return await_stable_url(run, wt_json_int(target, "quietMs"), deadline, error);
    if (g_str_equal(kind, "selector"))
        return wt_run_find(run, wt_json_text(target, "selector"), &(WtElement){ 0 }, deadline,
                           error);
    WtDeadline own =
        wt_deadline_in(wt_json_int(target, g_str_equal(kind, "ms") ? "ms" : "timeoutMs"));
    if (g_str_equal(kind, "ms"))
        return wt_context_pause(run->context, &own, error);
    if (!g_str_equal(kind, "urlContains"))
        return wt_run_await_sighting(
            run, wt_built_in_expectation(g_str_equal(kind, "text") ? "text" : "js"), target,
            deadline, error);
    int document = wt_run_get_page(run)->main->document;
    return wt_run_await_sighting(run, wt_built_in_expectation("url"), target, &own, error) &&
           wt_run_await_effects(run, document, error);
}

static bool parse_settle(const char *argument, cJSON *fields, GError **error)
{
    int ms;
    if (!*argument)
        return true;
    if (!parse_ms(argument, &ms, error))
        return false;
    wt_json_set(fields, "{timeoutMs:%d}", ms);
    return true;
}

static bool check_labels(WtRun *run, const cJSON *fields G_GNUC_UNUSED, const WtDeadline *deadline,
                         GError **error)
{
    g_autoptr(cJSON) attrs = wt_frame_call(wt_run_get_page(run)->main, "inpage/read.js",
                                           "readAttrs", deadline, error, NULL);
    WT_JSON_EACH(attr, attrs)
        if (wt_json_text(attr, "label")[strspn(wt_json_text(attr, "label"), " \t\r\n")])
            return true;
    return attrs && (!attrs->child ||
                     wt_fail(error, WT_ERROR_FAILED,
                             "saw no [data-attr-name] element get a data-attr-selected-label"));
}

static bool step_settle(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                        GError **error)
{
    static const WtExpectationKind labels = { .check = check_labels, .by_page = true };
    int asked = wt_json_int(step->fields, "timeoutMs");
    WtDeadline ceiling = wt_deadline_in(asked ? asked : run->engine->timeouts.settle_ms);
    return wt_run_settle(run, &ceiling, error) &&
           wt_run_await_sighting(run, &labels, NULL, &ceiling, error);
}

static bool parse_expect(const char *argument, cJSON *fields, GError **error)
{
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(argument, error);
    if (expectation)
        wt_json_set(fields, "{expectation:%j}", expectation->fields);
    return expectation != NULL;
}

static bool step_expect(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                        GError **error)
{
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(step->argument, error);
    WtDeadline own = wt_deadline_in(run->engine->timeouts.expect_ms);
    return expectation && wt_run_expect(run, expectation, &own, error);
}

// clang-format off
const WtStepKind wt_wait_steps[] = {
    { { "settle", "settle[:MS]", "Wait for a quiet page, at most MS", .optional = true, .parse = parse_settle }, 0, step_settle },
    { { "wait", "wait:SEL|text=TEXT|js:EXPR|MS|load|networkidle|url-stable[=MS]|url-contains:PART[@MS]",
        "Wait for an element, a text, a condition, a time, a load state or a URL", .parse = parse_wait }, 0, step_wait },
    { { "expect", "expect:EXPECTATION", "Check the page in mid-flow", .parse = parse_expect }, WT_STEP_CHECKS, step_expect },
    { .run = NULL },
};
// clang-format on
