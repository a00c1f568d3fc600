#include "flow/vars.h"

#include "base/list.h"
#include "base/text.h"
#include "flow/literal.h"
#include "flow/placeholder.h"

#define BLANKS " \t\r\n"

bool wt_vars_check_name(const char *name, GError **error)
{
    /* What was typed stays out of the message: it may be a password that lost its name. */
    return g_regex_match_simple("^[a-zA-Z_][\\w-]*\\z", name, G_REGEX_RAW, 0) ||
           wt_fail(error, WT_ERROR_USAGE,
                   "a value's name starts with a letter, and has only letters, digits, _ and -");
}

static const char *get_value(const cJSON *values, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(values, name));
}

const char *wt_vars_find_argument(const cJSON *scope, const char *name, WtVar *var)
{
    for (; scope; scope = wt_json_get(scope, "outer")) {
        WT_JSON_EACH(argument, wt_json_get(scope, "args")) {
            if (!wt_json_is(argument, "name", name))
                continue;
            if (var)
                *var = (WtVar){ wt_json_text(argument, "value"),
                                .scope = wt_json_get(scope, "outer") };
            return wt_json_text(scope, "id");
        }
    }
    return NULL;
}

/* holder is a flow's `extra` or a scope. The first of its examples counts. */
static const char *find_own(const cJSON *holder, const char *name)
{
    const char *text = get_value(wt_json_first(wt_json_get(holder, "examples")), name);
    return text ? text : get_value(wt_json_get(holder, "vars"), name);
}

WtVar wt_vars_find(const WtFlow *flow, const cJSON *scope, const char *name)
{
    WtVar var = { get_value(wt_json_get(flow->extra, "given"), name), .is_literal = true };
    if (wt_vars_find_argument(scope, name, &var) || var.text)
        return var;
    var = (WtVar){ .text = find_own(flow->extra, name) };
    if (var.text)
        return var;
    for (; scope; scope = wt_json_get(scope, "outer"))
        if (find_own(scope, name))
            var = (WtVar){ find_own(scope, name), .scope = scope };
    return var;
}

char *wt_vars_name_argument(const char *id, const char *name)
{
    return g_strconcat(id, " ", name, NULL);
}

typedef struct {
    const char *name;
    bool found;
} Search;

static bool note_mention(const char *name, char **value G_GNUC_UNUSED, void *data,
                         GError **error G_GNUC_UNUSED)
{
    Search *search = data;
    search->found |= g_str_equal(name, search->name);
    return true;
}

static void search_text(Search *search, const char *text)
{
    g_free(wt_placeholders_expand(text, WT_PLACE_TEXT, note_mention, search, NULL));
}

static void search_values(Search *search, const cJSON *holder)
{
    WT_JSON_EACH(value, wt_json_get(holder, "vars"))
        search_text(search, value->valuestring);
    WT_JSON_EACH(row, wt_json_get(holder, "examples"))
        WT_JSON_EACH(value, row)
            search_text(search, value->valuestring);
}

bool wt_flow_mentions(const WtFlow *flow, const char *name)
{
    Search search = { name, false };
    search_text(&search, flow->url);
    search_values(&search, flow->extra);
    WT_EACH(const WtStep, step, flow->steps) {
        search_text(&search, step->text);
        if (wt_json_true(step->fields, "start"))
            search_values(&search, wt_step_get_scope(step));
    }
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        search_text(&search, expectation->text);
    return search.found;
}

int wt_flow_count_examples(const WtFlow *flow)
{
    return cJSON_GetArraySize(wt_json_get(flow->extra, "examples"));
}

WtFlow *wt_flow_copy_example(const WtFlow *flow, int row)
{
    WtFlow *copy = wt_flow_copy(flow);
    wt_json_set(copy->extra, "{example:%d,examples:[%j]}", row,
                cJSON_GetArrayItem(wt_json_get(flow->extra, "examples"), row - 1));
    return copy;
}

/* Reads a quoted text, or one that runs up to a space, and moves *at past it. NULL if a quote is
 * not closed. */
static char *take_word(const char **at)
{
    const char *start = *at;
    bool quoted = *start == '"' || *start == '\'';
    const char *end = quoted ? wt_literal_skip(start) : wt_placeholders_skip_word(start);
    if (!end || !strchr(BLANKS, *end))
        return NULL;
    *at = end + strspn(end, BLANKS);
    return quoted ? wt_literal_unquote(start, end) : g_strndup(start, end - start);
}

bool wt_vars_parse_use(const char *argument, cJSON *fields, GError **error)
{
    const char *at = argument;
    g_autofree char *journey = take_word(&at);
    if (!journey || !*journey || strstr(journey, "{{"))
        return wt_fail(error, WT_ERROR_USAGE, "it needs a journey's name, with no placeholder");
    wt_json_set(fields, "{journey:%s,args:[]}", journey);
    while (*at) {
        g_autofree char *name = g_strndup(at, strcspn(at, "=" BLANKS));
        at += strlen(name);
        if (*at++ != '=')
            return wt_fail(error, WT_ERROR_USAGE, "a value with spaces needs quotes");
        if (!wt_vars_check_name(name, error))
            return false;
        if (wt_json_first(wt_json_get(fields, "args")) && wt_vars_find_argument(fields, name, NULL))
            return wt_fail(error, WT_ERROR_USAGE, "it gives %s twice", name);
        g_autofree char *value = take_word(&at);
        if (!value)
            return wt_fail(error, WT_ERROR_USAGE, "the quotes must go around all of %s's value",
                           name);
        wt_json_push(wt_json_get(fields, "args"), "{name:%s,value:%s}", name, value);
    }
    return true;
}
