#include "flow/grammar.h"

#include "base/list.h"
#include "base/text.h"
#include "flow/placeholder.h"
#include "flow/selector.h"

const WtGrammar *wt_grammar_find(const GPtrArray *rows, const char *what, const char *text,
                                 char separator, const char **argument, GError **error)
{
    size_t length = strcspn(text, (char[]){ separator, 0 });
    g_autofree char *name = g_strchomp(g_ascii_strdown(text, (gssize)length));
    *argument = text + length + (text[length] != '\0');
    WT_EACH(const WtGrammar, row, rows)
        if (g_str_equal(row->name, name))
            return row;

    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    WT_EACH(const WtGrammar, row, rows)
        g_ptr_array_add(names, (char *)row->name);
    name[strcspn(name, " :=")] = '\0';
    const char *nearest = wt_text_nearest(name, (const char *const *)names->pdata);
    g_autofree char *shown = wt_text_line(text, 80);
    guint index;
    if (nearest && g_ptr_array_find(names, nearest, &index))
        wt_fail(error, WT_ERROR_USAGE, "unknown %s \"%s\"; did you mean %s?", what, shown,
                ((const WtGrammar *)rows->pdata[index])->form);
    else
        wt_fail(error, WT_ERROR_USAGE, "unknown %s \"%s\"; web-tester help steps lists them", what,
                shown);
    return NULL;
}

static void add_field(cJSON *fields, const char *name, const char *text, size_t length)
{
    g_autofree char *value = g_strndup(text, length);
    if (wt_place_of_field(name) != WT_PLACE_TEXT || g_str_equal(name, "name"))
        g_strstrip(value);
    cJSON_AddItemToObject(fields, name, wt_json_new("%s", value));
}

/* The "=" that ends the selector in "SELECTOR=VALUE", past that of any point. */
static const char *find_selector_end(const char *argument)
{
    const char *end = wt_selector_find_end(argument);
    g_autofree char *head = end ? g_strndup(argument, end - argument) : NULL;
    return head && g_regex_match_simple(">>\\s*at\\z", head, 0, 0) ? strchr(end + 1, '=') : end;
}

/* Moves a closing ">> at=X,Y" from the selector in `field` into `point`. */
static bool take_point(const WtGrammar *grammar, cJSON *fields, const char *field,
                       const char *point, GError **error)
{
    const char *selector = wt_json_text(fields, field);
    g_auto(GStrv) halves = g_regex_split_simple("\\s*>>\\s*at=([^\"'/]*)\\z", selector, 0, 0);
    if (!halves[0] || !halves[1])
        return true;
    if (!grammar->points)
        return wt_fail(error, WT_ERROR_USAGE, "at= is for clicks, hover and drag");
    g_auto(GStrv) numbers = g_strsplit(halves[1], ",", 0);
    if (!g_regex_match_simple("^\\s*\\d{1,6}(\\.\\d+)?\\s*,\\s*\\d{1,6}(\\.\\d+)?\\z", halves[1], 0,
                              0))
        return wt_fail(
            error, WT_ERROR_USAGE,
            "at= comes last, and takes X,Y in pixels from the element's top left corner");
    cJSON_ReplaceItemInObjectCaseSensitive(fields, field, wt_json_new("%s", halves[0]));
    cJSON_AddItemToObject(fields, point,
                          wt_json_new("{x:%f,y:%f}", g_ascii_strtod(numbers[0], NULL),
                                      g_ascii_strtod(numbers[1], NULL)));
    return true;
}

static bool split(const WtGrammar *grammar, const char *argument, cJSON *fields, GError **error)
{
    const char *const *names = grammar->fields;
    if (!names[0] && !grammar->parse)
        return !*argument || wt_fail(error, WT_ERROR_USAGE, "it takes no argument");
    if (!*argument)
        return grammar->optional || wt_fail(error, WT_ERROR_USAGE, "its argument is missing");
    if (!names[0])
        return true;
    const char *end = argument + strlen(argument);
    if (names[1]) {
        bool selector = wt_place_of_field(names[0]) == WT_PLACE_SELECTOR;
        end = selector ? find_selector_end(argument) : strchr(argument, '=');
        if (!end || end == argument)
            return wt_fail(error, WT_ERROR_USAGE, "it needs a %s, \"=\" and a %s", names[0],
                           g_str_equal(names[1], "to") ? "second selector" : names[1]);
        add_field(fields, names[1], end + 1, strlen(end + 1));
    }
    add_field(fields, names[0], argument, end - argument);
    return true;
}

static bool check_selectors(const cJSON *fields, GError **error)
{
    WT_JSON_EACH(field, fields) {
        if (!check_selectors(field, error))
            return false;
        if (!cJSON_IsString(field) || wt_place_of_field(field->string) != WT_PLACE_SELECTOR)
            continue;
        g_autofree char *selector = wt_placeholders_sample(field->valuestring, WT_PLACE_SELECTOR);
        if (g_str_equal(selector, "1") && *field->valuestring == '{')
            continue;
        g_autoptr(cJSON) parts = wt_selector_parse(selector, error);
        if (!parts)
            return false;
    }
    return true;
}

cJSON *wt_grammar_parse(const WtGrammar *grammar, const char *argument, GError **error)
{
    g_autoptr(cJSON) fields =
        wt_json_new("{kind:%s}", grammar->json_kind ? grammar->json_kind : grammar->name);
    g_autoptr(GError) cause = NULL;
    if (split(grammar, argument, fields, &cause) &&
        (!grammar->parse || grammar->parse(argument, fields, &cause)) &&
        take_point(grammar, fields, "selector", "at", &cause) &&
        take_point(grammar, fields, "to", "toAt", &cause))
        return check_selectors(fields, error) ? g_steal_pointer(&fields) : NULL;
    wt_fail(error, WT_ERROR_USAGE, "%s; the form is %s", cause->message, grammar->form);
    return NULL;
}
