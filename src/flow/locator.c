#include "flow/locator.h"

#include "base/text.h"
#include "flow/literal.h"
#include "flow/role.h"
#include "flow/selector.h"

#define DEPTH_LIMIT 16
#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z

typedef struct {
    const char *at;
    int depth;
    GError **error;
} Parser;

typedef struct Method Method;

struct Method {
    const char *name;
    /* Reads what stands between the call's brackets. */
    bool (*parse)(Parser *parser, const Method *method, cJSON *parts);
    const char *engine, *attribute;
};

static bool parse_chain(Parser *parser, cJSON *parts);

/* Tokens */

static bool expected(Parser *parser, const char *what)
{
    g_autofree char *rest = wt_text_clip(parser->at, 24);
    return *rest ? wt_fail(parser->error, WT_ERROR_USAGE, "expected %s at \"%s\"", what, rest)
                 : wt_fail(parser->error, WT_ERROR_USAGE, "expected %s at its end", what);
}

static char peek(Parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool skip(Parser *parser, const char *token)
{
    peek(parser);
    const char *rest = wt_text_after(parser->at, token);
    parser->at = rest ? rest : parser->at;
    return rest != NULL;
}

static bool take(Parser *parser, const char *token)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", token);
    return skip(parser, token) || expected(parser, quoted);
}

static char *read_word(Parser *parser, const char *letters)
{
    peek(parser);
    char *word = g_strndup(parser->at, strspn(parser->at, letters));
    parser->at += strlen(word);
    return word;
}

static bool check_known(Parser *parser, const char *what, const char *name,
                        const char *const *names)
{
    if (g_strv_contains(names, name))
        return true;
    g_autofree char *hint = wt_text_suggest(name, names);
    return *name ? wt_fail(parser->error, WT_ERROR_USAGE, "unknown %s \"%s\"%s", what, name, hint)
                 : expected(parser, "a name");
}

/* JSON's escapes are JavaScript's, but for those that this rewrites. */
static char *decode_string(const char *start, const char *end)
{
    g_autoptr(GString) json = g_string_new("\"");
    for (const char *at = start + 1; at < end - 1; at++) {
        bool escaped = *at == '\\';
        at += escaped;
        if (escaped && (g_ascii_isdigit(*at) || g_str_has_prefix(at, "u{")))
            return NULL;
        if (escaped && *at == 'x')
            g_string_append(json, "\\u00");
        else if (strchr("\"\\", *at) || (escaped && strchr("bfnrtu", *at)))
            g_string_append_printf(json, "\\%c", *at);
        else
            g_string_append_c(json, *at);
    }
    g_autoptr(cJSON) value = cJSON_Parse(g_string_append_c(json, '"')->str);
    return value ? g_utf8_make_valid(value->valuestring, -1) : NULL;
}

static char *parse_string(Parser *parser)
{
    char quote = peek(parser);
    const char *end = quote && strchr("\"'`", quote) ? wt_literal_skip(parser->at) : NULL;
    if (end && quote == '`' && g_strstr_len(parser->at, end - parser->at, "${")) {
        wt_fail(parser->error, WT_ERROR_USAGE, "a locator runs no code; for a value, use {{NAME}}");
        return NULL;
    }
    char *text = end ? decode_string(parser->at, end) : NULL;
    if (text)
        parser->at = end;
    else
        expected(parser, end ? "a valid escape" : "text in quotes");
    return text;
}

/* A string is a part of the text in any case, until make_exact says otherwise. */
static cJSON *parse_pattern(Parser *parser)
{
    const char *end =
        peek(parser) == '/' && parser->at[1] != '/' ? wt_literal_skip(parser->at) : NULL;
    g_autofree char *text = end ? g_strndup(parser->at, end - parser->at) : parse_string(parser);
    if (!end)
        return text ? wt_pattern_new(text, "*=", true) : NULL;
    parser->at = end;
    return wt_pattern_parse(text, parser->error);
}

static void make_exact(cJSON *pattern)
{
    if (wt_json_get(pattern, "text"))
        wt_json_set(pattern, "{op:'=',ignoreCase:false}");
}

static cJSON *parse_locator(Parser *parser)
{
    g_autoptr(cJSON) parts = cJSON_CreateArray();
    if (!parse_chain(parser, parts))
        return NULL;
    WT_JSON_EACH(part, parts) {
        if (wt_json_true(part, "frame")) {
            wt_fail(parser->error, WT_ERROR_USAGE, "a locator inside another cannot enter a frame");
            return NULL;
        }
    }
    return g_steal_pointer(&parts);
}

/* Options */

static cJSON *parse_option_value(Parser *parser, const char *name)
{
    if (g_str_equal(name, "name") || g_str_has_suffix(name, "Text"))
        return parse_pattern(parser);
    if (g_str_has_prefix(name, "has"))
        return parse_locator(parser);
    if (g_str_equal(name, "level")) {
        g_autofree char *digits = read_word(parser, G_CSET_DIGITS);
        if (*digits)
            return wt_json_new("%s", digits);
        expected(parser, "a number");
        return NULL;
    }
    bool value = skip(parser, "true");
    if (value || skip(parser, "false"))
        return cJSON_CreateBool(value);
    expected(parser, "true or false");
    return NULL;
}

/* Reads "{ name: value, … }", if it is there, and a comma after it. */
static cJSON *parse_options(Parser *parser, const char *const *names)
{
    g_autoptr(cJSON) options = cJSON_CreateObject();
    if (!skip(parser, "{"))
        return g_steal_pointer(&options);
    while (peek(parser) != '}') {
        bool quoted = peek(parser) == '"' || peek(parser) == '\'';
        g_autofree char *name = quoted ? parse_string(parser) : read_word(parser, NAME_LETTERS);
        bool named = name && check_known(parser, "option", name, names) && take(parser, ":");
        cJSON *value = named ? parse_option_value(parser, name) : NULL;
        if (!value)
            return NULL;
        cJSON_DeleteItemFromObjectCaseSensitive(options, name);
        cJSON_AddItemToObject(options, name, value);
        if (!skip(parser, ","))
            break;
    }
    if (!take(parser, "}"))
        return NULL;
    skip(parser, ",");
    return g_steal_pointer(&options);
}

static cJSON *parse_later_options(Parser *parser, const char *const *names)
{
    return skip(parser, ",") ? parse_options(parser, names) : cJSON_CreateObject();
}

/* Methods */

static bool parse_by_text(Parser *parser, const Method *method, cJSON *parts)
{
    g_autoptr(cJSON) pattern = parse_pattern(parser);
    g_autoptr(cJSON) options =
        pattern ? parse_later_options(parser, (const char *[]){ "exact", NULL }) : NULL;
    if (!options)
        return false;
    if (wt_json_true(options, "exact") || g_str_equal(method->engine, "testid"))
        make_exact(pattern);
    wt_json_push(parts, "{engine:%s,name?:%s,pattern:%j,locator:true}", method->engine,
                 method->attribute, pattern);
    return true;
}

static bool parse_by_role(Parser *parser, const Method *method G_GNUC_UNUSED, cJSON *parts)
{
    static const char *const names[] = { "name",     "exact",    "includeHidden", "checked",
                                         "disabled", "expanded", "level",         "pressed",
                                         "selected", NULL };
    g_autofree char *role = parse_string(parser);
    cJSON *part = wt_json_push(parts, "{engine:'role',locator:true}");
    g_autoptr(cJSON) options = role && wt_role_parse(role, part, parser->error)
                                   ? parse_later_options(parser, names)
                                   : NULL;
    if (wt_json_true(options, "exact"))
        make_exact(wt_json_get(options, "name"));
    WT_JSON_EACH(option, options) {
        const char *name =
            g_str_equal(option->string, "includeHidden") ? "include-hidden" : option->string;
        const char *flag = cJSON_IsTrue(option) ? "true" : "false";
        if (g_str_equal(name, "name"))
            wt_json_set(part, "{name:%j}", option);
        else if (!g_str_equal(name, "exact") &&
                 !wt_role_set_attribute(part, name, "=",
                                        option->valuestring ? option->valuestring : flag,
                                        parser->error))
            return false;
    }
    return options != NULL;
}

static const char *const filter_options[] = { "hasText", "hasNotText", "has",
                                              "hasNot",  "visible",    NULL };

/* Takes over options, which is NULL after a failure. */
static bool add_filters(cJSON *options, cJSON *parts)
{
    g_autoptr(cJSON) owned = options;
    WT_JSON_EACH(option, options) {
        bool negated = g_str_has_prefix(option->string, "hasNot");
        if (cJSON_IsBool(option))
            wt_json_push(parts, "{engine:'visible',visible:%j}", option);
        else if (cJSON_IsArray(option))
            wt_json_push(parts, "{engine:'has',parts:%j,negated:%b}", option, negated);
        else if (!wt_json_is(option, "text", ""))
            wt_json_push(parts, "{engine:'has-text',pattern:%j,negated:%b}", option, negated);
    }
    return options != NULL;
}

static bool parse_filter(Parser *parser, const Method *method G_GNUC_UNUSED, cJSON *parts)
{
    return add_filters(parse_options(parser, filter_options), parts);
}

static bool parse_selector(Parser *parser, const Method *method G_GNUC_UNUSED, cJSON *parts)
{
    if (wt_locator_starts(parser->at))
        return parse_chain(parser, parts) &&
               add_filters(parse_later_options(parser, filter_options), parts);
    g_autofree char *selector = parse_string(parser);
    return selector && wt_selector_append(selector, true, parts, parser->error) &&
           add_filters(parse_later_options(parser, filter_options), parts);
}

/* A chain enters a frame by itself. The mark is for those who write the locator out again. */
static bool parse_content_frame(Parser *parser, const Method *method G_GNUC_UNUSED, cJSON *parts)
{
    if (!parts->child)
        return expected(parser, "a locator before this");
    wt_json_set(parts->child->prev, "{frame:true}");
    return true;
}

static bool parse_frame(Parser *parser, const Method *method, cJSON *parts)
{
    return parse_selector(parser, method, parts) && parse_content_frame(parser, method, parts);
}

static bool parse_position(Parser *parser, const Method *method, cJSON *parts)
{
    int index = g_str_equal(method->name, "last") ? -1 : 0;
    if (g_str_equal(method->name, "nth")) {
        g_autofree char *typed = g_strndup(parser->at, strcspn(parser->at, ")"));
        g_autofree char *digits = wt_literal_restore(typed, WT_LITERAL_TEXT);
        if (!wt_text_to_int(g_strstrip(digits), G_MININT, G_MAXINT, &index))
            return expected(parser, "a position from 0");
        parser->at += strlen(typed);
    }
    wt_json_push(parts, "{engine:'nth',index:%d}", index);
    return true;
}

static bool parse_combination(Parser *parser, const Method *method, cJSON *parts)
{
    cJSON *other = parse_locator(parser);
    wt_json_push(parts, "{engine:%s,parts:%J}", method->name, other);
    return other != NULL;
}

static const Method methods[] = {
    { "getByRole", .parse = parse_by_role },
    { "getByText", parse_by_text, .engine = "text" },
    { "getByLabel", parse_by_text, .engine = "label" },
    { "getByTestId", parse_by_text, .engine = "testid" },
    { "getByPlaceholder", parse_by_text, "attribute", "placeholder" },
    { "getByAltText", parse_by_text, "attribute", "alt" },
    { "getByTitle", parse_by_text, "attribute", "title" },
    { "locator", .parse = parse_selector },
    { "frameLocator", .parse = parse_frame },
    { "contentFrame", .parse = parse_content_frame },
    { "filter", .parse = parse_filter },
    { "first", .parse = parse_position },
    { "last", .parse = parse_position },
    { "nth", .parse = parse_position },
    { "and", .parse = parse_combination },
    { "or", .parse = parse_combination },
};

static bool parse_call(Parser *parser, cJSON *parts)
{
    g_autofree char *name = read_word(parser, NAME_LETTERS);
    const char *names[G_N_ELEMENTS(methods) + 1] = { NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        names[i] = methods[i].name;
        if (g_str_equal(name, names[i]))
            return take(parser, "(") && methods[i].parse(parser, &methods[i], parts) &&
                   take(parser, ")");
    }
    return check_known(parser, "locator method", name, names);
}

static bool parse_chain(Parser *parser, cJSON *parts)
{
    if (++parser->depth > DEPTH_LIMIT)
        return expected(parser, "less nesting");
    if (!peek(parser) || !wt_locator_starts(parser->at))
        return expected(parser, "a locator");
    if (skip(parser, "page"))
        skip(parser, ".");
    do {
        if (!parse_call(parser, parts))
            return false;
    } while (skip(parser, "."));
    parser->depth--;
    return true;
}

bool wt_locator_starts(const char *text)
{
    const char *rest = wt_text_after(text, "page");
    rest = rest ? rest + strspn(rest, " \t\r\n") : NULL;
    const char *name = rest && *rest == '.' ? rest + 1 : text;
    return name[strspn(name, NAME_LETTERS)] == '(' &&
           (g_str_has_prefix(name, "getBy") || g_str_has_prefix(name, "locator(") ||
            g_str_has_prefix(name, "frameLocator("));
}

const char *wt_locator_find_end(const char *text, bool stop_at_equals)
{
    int depth = 0;
    while (*text &&
           (depth || !(g_str_has_prefix(text, ">>") || (stop_at_equals && *text == '=')))) {
        /* A locator has no division, so a slash starts a regex. */
        const char *past = strchr("\"'`/", *text) ? wt_literal_skip(text) : text + 1;
        depth += (*text == '(') - (*text == ')' && depth);
        text = past ? past : text + strlen(text);
    }
    return text;
}

bool wt_locator_parse(const char *text, cJSON *parts, GError **error)
{
    Parser parser = { .at = text, .error = error };
    return parse_chain(&parser, parts) && (!peek(&parser) || expected(&parser, "\".\" or the end"));
}
