#include "features/assist/choice.h"

#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "features/assist/values.h"
#include "flow/expectation.h"
#include "run/run.h"

typedef struct {
    const char *name;
    bool element, to;
    const char *value;   /* what the model is told that it holds; NULL if it takes none */
    const char *pattern; /* for the whole value; NULL takes any */
    const char *spelt;   /* its name in a step or an expectation, where that differs */
    bool is_inside;      /* its value is text to look for inside the element */
} Form;

#define WORDS "(?s).*\\S.*"

/* The steps that a person could take with this one site in front of them. */
static const Form actions[] = {
    { "click", .element = true },
    { "dblclick", .element = true },
    { "right-click", .element = true },
    { "hover", .element = true },
    { "fill", .element = true, .value = "the field's new text" },
    { "type", .element = true, .value = "text to type key by key", .pattern = WORDS },
    { "press", .element = true, .value = "a key, such as Enter or Escape", .pattern = "\\S{1,40}" },
    { "select", .element = true, .value = "one of its options" },
    { "check", .element = true },
    { "uncheck", .element = true },
    { "drag", .element = true, .to = true },
    { "scroll", .value = "top or bottom", .pattern = "top|bottom" },
    { "scroll-to", .element = true, .value = "words of a row in that scrolling area",
      .pattern = "(?=.*\\S)[^\\p{Cc}\"\\\\]{1,100}", .is_inside = true },
    { "goto", .value = "a path on this site, such as /cart",
      .pattern = "/(?!/)[^\\\\\\s\\p{Cc}]*" },
    { .name = "back" },
    { .name = "reload" },
    { "tab", .value = "last for the newest tab, or a tab's number", .pattern = "last|\\d{1,2}" },
    { "dialog", .value = "accept, accept=TEXT or dismiss", .pattern = "accept(=.*)?|dismiss" },
    { .name = "settle" },
    { 0 },
};

static const Form checks[] = {
    { "text", .value = "words that the page shows", .pattern = WORDS },
    { "no-text", .value = "words that the page no longer shows", .pattern = WORDS },
    { "url", .value = "a part of the URL", .pattern = "\\S\\S+" },
    { "title", .value = "a part of the title", .pattern = WORDS },
    { "visible", .element = true, .spelt = "selector" },
    { "value", .element = true, .value = "the field's text" },
    { 0 },
};

void wt_choice_print_actions(GString *rules)
{
    for (const Form *form = actions; form->name; form++) {
        g_string_append_printf(rules, "{\"do\": \"%s\"%s%s", form->name,
                               form->element ? ", \"element\": N" : "",
                               form->to ? ", \"to\": N" : "");
        if (form->value)
            g_string_append_printf(rules, ", \"value\": \"<%s>\"", form->value);
        g_string_append(rules, "}\n");
    }
}

const cJSON *wt_choice_get_item(const cJSON *items, const cJSON *choice, const char *key)
{
    const cJSON *given = wt_json_get(choice, key);
    int number =
        cJSON_IsNumber(given) && given->valuedouble == given->valueint ? given->valueint : 0;
    if (cJSON_IsString(given))
        wt_text_to_int(given->valuestring, 1, G_MAXINT, &number);
    return number > 0 ? cJSON_GetArrayItem(items, number - 1) : NULL;
}

static const Form *find_form(const Form *forms, const cJSON *choice, const char *key,
                             GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Form *form = forms; form->name; form++) {
        if (wt_json_is(choice, key, form->name))
            return form;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", form->name);
    }
    wt_fail(error, WT_ERROR_USAGE, "\"%s\" must be one of %s", key, names->str);
    return NULL;
}

static bool leads_away(const WtScope *scope, const char *href)
{
    g_autofree char *url =
        g_uri_resolve_relative(scope->url, href, G_URI_FLAGS_PARSE_RELAXED, NULL);
    return url && g_strcmp0(g_uri_peek_scheme(url), "javascript") != 0 &&
           !wt_origins_include(scope->origins, url);
}

static char *read_selector(const WtScope *scope, const cJSON *choice, const char *key,
                           GError **error)
{
    const cJSON *item = wt_choice_get_item(scope->items, choice, key);
    const char *href = wt_json_string(item, "href");
    if (!item)
        wt_fail(error, WT_ERROR_USAGE, "\"%s\" must be the number of a listed element", key);
    else if (href && wt_json_get(choice, "do") && leads_away(scope, href))
        wt_fail(error, WT_ERROR_USAGE, "that link leads to another origin, which is not allowed");
    else if (!wt_values_cover(NULL, wt_json_text(item, "selector")))
        wt_fail(error, WT_ERROR_USAGE, "that element's name would be read as a placeholder");
    else
        return wt_values_abstract_selector(scope->values, wt_json_text(item, "selector"));
    return NULL;
}

static char *read_value(const WtScope *scope, const Form *form, const cJSON *choice, GError **error)
{
    const cJSON *given = wt_json_get(choice, "value");
    g_autofree char *value =
        cJSON_IsNumber(given) ? wt_json_print(given) : g_strdup(cJSON_GetStringValue(given));
    if (value && g_str_equal(form->name, "goto")) {
        g_autofree char *full = g_steal_pointer(&value);
        value = g_strdup(wt_url_shorten(full, scope->url));
        if (wt_url_is_absolute(value) || wt_text_after(value, "//")) {
            wt_fail(error, WT_ERROR_USAGE,
                    "that address is on another origin, which is not allowed");
            return NULL;
        }
    }
    g_autofree char *whole =
        g_strdup_printf("^(?:%s)\\z", form->pattern ? form->pattern : "(?s).*");
    if (!value || !g_regex_match_simple(whole, value, 0, 0))
        wt_fail(error, WT_ERROR_USAGE, "\"value\" of %s must be %s", form->name, form->value);
    else if (!wt_values_cover(scope->values, value))
        wt_fail(error, WT_ERROR_USAGE, "only the placeholders of the goal may be used");
    else if (strstr(value, WT_MASK))
        wt_fail(error, WT_ERROR_USAGE, WT_MASK " hides a secret; write its placeholder");
    else if ((g_str_equal(form->name, "goto") || form->is_inside) && strstr(value, "{{secret."))
        wt_fail(error, WT_ERROR_USAGE, "a secret may only be typed into a field");
    else if (g_strv_contains((const char *[]){ "press", "scroll", "tab", NULL }, form->name))
        return g_steal_pointer(&value);
    else
        return wt_values_abstract(scope->values, value);
    return NULL;
}

/* NAME[SEPARATOR SELECTOR][=SECOND]. *selector is set if it has one. */
static char *spell(const WtScope *scope, const Form *form, const cJSON *choice,
                   const char *separator, char **selector, GError **error)
{
    if (form->element && !(*selector = read_selector(scope, choice, "element", error)))
        return NULL;
    g_autofree char *last = form->to      ? read_selector(scope, choice, "to", error)
                            : form->value ? read_value(scope, form, choice, error)
                                          : NULL;
    if (!last && (form->to || form->value))
        return NULL;
    if (form->is_inside) {
        g_autofree char *outer = g_steal_pointer(selector);
        *selector = g_strdup_printf("%s >> :text(\"%s\")", outer, last);
        g_clear_pointer(&last, g_free);
    }
    return g_strconcat(form->spelt ? form->spelt : form->name, *selector || last ? separator : "",
                       *selector ? *selector : "", *selector && last ? "=" : "", last, NULL);
}

/* A value must not be able to shift where the selector ends. */
static bool reads_back(const cJSON *fields, const char *selector, const GError *cause,
                       GError **error)
{
    if (fields && (!selector || wt_json_is(fields, "selector", selector)))
        return true;
    g_autofree char *why =
        wt_mask_clip(cause ? cause->message : "its value is not valid there", 200);
    return wt_fail(error, WT_ERROR_USAGE, "%s", why);
}

char *wt_choice_make_step(const WtScope *scope, const cJSON *action, GError **error)
{
    const Form *form = find_form(actions, action, "do", error);
    g_autofree char *selector = NULL;
    g_autofree char *text = form ? spell(scope, form, action, ":", &selector, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtStep) step = wt_step_parse(text, &cause);
    return reads_back(step ? step->fields : NULL, selector, cause, error) && step
               ? g_strdup(step->text)
               : NULL;
}

char *wt_choice_make_expectation(const WtScope *scope, const cJSON *check, GError **error)
{
    const Form *form = find_form(checks, check, "kind", error);
    g_autofree char *selector = NULL;
    g_autofree char *text = form ? spell(scope, form, check, "=", &selector, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(text, &cause);
    return reads_back(expectation ? expectation->fields : NULL, selector, cause, error) &&
                   expectation
               ? g_strdup(expectation->text)
               : NULL;
}
