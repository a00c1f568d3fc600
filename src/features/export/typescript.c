#include "features/export/typescript.h"

#include "base/url.h"
#include "flow/app_origin.h"
#include "flow/literal.h"
#include "flow/selector.h"

/* While a text is parsed, placeholder number N is this private-use character plus N. */
#define FIRST_SLOT 0x100000

typedef struct {
    const WtScope *scope;
    GPtrArray *slots; /* expressions */
    bool hidden_roles;
} Writer;

static bool fill_slot(const char *name, char **value, void *data, GError **error G_GNUC_UNUSED)
{
    Writer *writer = data;
    char *expression = writer->scope->resolve(name, writer->scope->data);
    if (expression) {
        *value = g_malloc0(8);
        g_unichar_to_utf8(FIRST_SLOT + writer->slots->len, *value);
        g_ptr_array_add(writer->slots, expression);
    }
    return true;
}

static char *mark_slots(Writer *writer, const char *text, WtPlace place)
{
    const char *origin = writer->scope->get_app_origin(writer->scope->data);
    g_autofree char *moved = wt_app_origin_move(text, origin, "{{" WT_TS_APP_ORIGIN "}}");
    return wt_placeholders_expand(moved, place, fill_slot, writer, NULL);
}

static const char *slot_at(const Writer *writer, const char *at)
{
    gunichar index = g_utf8_get_char(at) - FIRST_SLOT;
    return writer && index < writer->slots->len ? writer->slots->pdata[index] : NULL;
}

static bool has_slot(const Writer *writer, const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if (slot_at(writer, text))
            return true;
    return false;
}

static void append_letter(GString *out, gunichar letter, char quote)
{
    if (letter == '\n')
        g_string_append(out, "\\n");
    else if (!g_unichar_isprint(letter) || letter == 0x2028 || letter == 0x2029)
        g_string_append_printf(out, "\\u{%x}", letter);
    else if (letter == '\\' || letter == (gunichar)quote || (quote == '`' && letter == '$'))
        g_string_append_printf(out, "\\%c", letter);
    else
        g_string_append_unichar(out, letter);
}

/* escaper, if not NULL, names the function that each slot's value goes through. */
static char *print_string(const Writer *writer, const char *text, const char *escaper,
                          bool trust_start)
{
    if (slot_at(writer, text) && !*g_utf8_next_char(text) && (!escaper || trust_start))
        return g_strdup(slot_at(writer, text));
    const char *quote = strchr(text, '\'') && !strchr(text, '"') ? "\"" : "'";
    quote = has_slot(writer, text) ? "`" : quote;
    GString *out = g_string_new(quote);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const char *slot = slot_at(writer, at);
        /* {{unique}} is letters and digits. */
        bool safe = !escaper || (trust_start && at == text) || !g_strcmp0(slot, "unique");
        if (!slot)
            append_letter(out, g_utf8_get_char(at), *quote);
        else if (safe)
            g_string_append_printf(out, "${%s}", slot);
        else
            g_string_append_printf(out, "${%s(%s)}", escaper, slot);
    }
    return g_string_free(g_string_append(out, quote), FALSE);
}

char *wt_ts_quote(const char *text)
{
    return print_string(NULL, text, NULL, false);
}

/* A value joins the string that it stands in, and is a value of its own elsewhere. */
static char *print_json(const Writer *writer, const char *marked)
{
    bool in_string = false, escaped = false;
    for (const char *at = marked; *at; at = g_utf8_next_char(at)) {
        if (slot_at(writer, at)) {
            void **slot = &writer->slots->pdata[g_utf8_get_char(at) - FIRST_SLOT];
            g_autofree char *value = *slot;
            *slot = g_strdup_printf("%s(%s)", in_string ? "inJson" : "asJson", value);
        }
        in_string ^= *at == '"' && !escaped;
        escaped = *at == '\\' && !escaped;
    }
    return print_string(writer, marked, NULL, true);
}

char *wt_ts_string(const WtScope *scope, const char *text, WtPlace place, GError **error)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    Writer writer = { scope, .slots = slots };
    bool bare_host = place == WT_PLACE_URL && wt_url_is_absolute(text) &&
                     !g_regex_match_simple("^([a-z]+://|about:|data:)", text, G_REGEX_CASELESS, 0);
    g_autofree char *whole = g_strconcat(bare_host ? "http://" : "", text, NULL);
    g_autofree char *marked = mark_slots(&writer, whole, WT_PLACE_TEXT);
    if (place == WT_PLACE_JSON && !(slot_at(&writer, marked) && !*g_utf8_next_char(marked)))
        return print_json(&writer, marked);
    if (place != WT_PLACE_SCRIPT)
        return print_string(&writer, marked, place == WT_PLACE_URL ? "encodeURIComponent" : NULL,
                            true);
    g_ptr_array_set_size(slots, 0);
    g_autofree char *quoted = mark_slots(&writer, text, WT_PLACE_SCRIPT);
    if (g_str_equal(quoted, marked))
        return print_string(&writer, marked, "inScript", true);
    wt_fail(error, WT_ERROR_USAGE, "a placeholder in a script must be inside quotes");
    return NULL;
}

static char *print_regex(const Writer *writer, const char *source, const char *flags)
{
    if (!has_slot(writer, source) && *source &&
        !g_regex_match_simple("[/\\v\\x{2028}\\x{2029}]", source, 0, 0))
        return g_strdup_printf("/%s/%s", source, flags);
    g_autofree char *string = print_string(writer, source, "inRegExp", false);
    return g_strdup_printf(*flags ? "new RegExp(%s, '%s')" : "new RegExp(%s%s)", string, flags);
}

static char *print_match(const Writer *writer, const char *text, const char *op, bool ignore_case)
{
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    g_autofree char *source =
        g_strconcat(strchr("=^", *op) ? "^" : "", escaped, strchr("=$", *op) ? "$" : "", NULL);
    return print_regex(writer, source, ignore_case ? "i" : "");
}

char *wt_ts_finder(const WtScope *scope, const char *text)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    Writer writer = { scope, .slots = slots };
    g_autofree char *marked = mark_slots(&writer, text, WT_PLACE_TEXT);
    return print_match(&writer, marked, "*=", true);
}

/* A getBy… takes a string as a part in any case, or with `exact` as the whole in its own. */
static char *print_pattern(const Writer *writer, const cJSON *pattern, bool *exact)
{
    const char *text = wt_json_string(pattern, "text");
    const char *op = wt_json_text(pattern, "op");
    bool ignore_case = wt_json_true(pattern, "ignoreCase");
    *exact = text && *op == '=' && !ignore_case;
    if (!text)
        return print_regex(writer, wt_json_text(pattern, "regex"), wt_json_text(pattern, "flags"));
    return *exact || (*op == '*' && ignore_case) ? print_string(writer, text, NULL, false)
                                                 : print_match(writer, text, op, ignore_case);
}

/* A part may run across elements, so it is sought in the page's text. Playwright finds the rest. */
static char *print_search(const WtScope *scope, const char *text, const char *helper,
                          GError **error)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    Writer writer = { scope, .slots = slots };
    g_autofree char *marked = mark_slots(&writer, text, WT_PLACE_TEXT);
    g_autoptr(cJSON) pattern = wt_pattern_parse(marked, error);
    if (!pattern)
        return NULL;
    bool exact;
    g_autofree char *printed = print_pattern(&writer, pattern, &exact);
    if (wt_json_is(pattern, "op", "*="))
        return helper ? g_strdup_printf("%s(%s)", helper, printed) : g_strdup("pageText(page)");
    return helper ? g_strdup("/\\S/")
                  : g_strdup_printf("matchedText(page, %s%s)", printed,
                                    exact ? ", { exact: true }" : "");
}

char *wt_ts_shown_text(const WtScope *scope, const char *text, GError **error)
{
    return print_search(scope, text, NULL, error);
}

char *wt_ts_text_finder(const WtScope *scope, const char *text, const char *helper, GError **error)
{
    return print_search(scope, text, helper, error);
}

static void append_role(GString *out, const Writer *writer, const cJSON *part)
{
    g_autoptr(GString) options = g_string_new(NULL);
    if (wt_json_get(part, "name")) {
        bool exact;
        g_autofree char *name = print_pattern(writer, wt_json_get(part, "name"), &exact);
        g_string_append_printf(options, ", name: %s%s", name, exact ? ", exact: true" : "");
    }
    WT_JSON_EACH(state, wt_json_get(part, "states"))
        g_string_append_printf(options, ", %s: %s", state->string,
                               *state->valuestring == 'm' ? "'mixed' as any" : state->valuestring);
    if (wt_json_true(part, "includeHidden") || writer->hidden_roles)
        g_string_append(options, ", includeHidden: true");
    g_string_append_printf(out, ".getByRole('%s'", wt_json_text(part, "role"));
    if (options->len)
        g_string_append_printf(out, ", {%s }", options->str + 1);
    g_string_append_c(out, ')');
}

static const char *getter_of(const cJSON *part)
{
    static const char *const getters[][2] = {
        { "text", "getByText" },   { "label", "getByLabel" },
        { "alt", "getByAltText" }, { "placeholder", "getByPlaceholder" },
        { "title", "getByTitle" }, { "testid", "getByTestId" },
    };
    const char *name =
        wt_json_text(part, wt_json_is(part, "engine", "attribute") ? "name" : "engine");
    for (size_t i = 0; i < G_N_ELEMENTS(getters); i++)
        if (g_str_equal(getters[i][0], name))
            return getters[i][1];
    return NULL;
}

static char *print_chain(const Writer *writer, const cJSON *parts);

/* A part that holds a locator or a text, by which it narrows or widens the matches so far. */
static void append_filter(GString *out, const Writer *writer, const cJSON *part)
{
    const cJSON *pattern = wt_json_get(part, "pattern");
    bool exact;
    g_autofree char *argument = pattern ? print_pattern(writer, pattern, &exact)
                                        : print_chain(writer, wt_json_get(part, "parts"));
    if (wt_json_get(part, "negated"))
        g_string_append_printf(out, ".filter({ has%s%s: %s })",
                               wt_json_true(part, "negated") ? "Not" : "", pattern ? "Text" : "",
                               argument);
    else
        g_string_append_printf(out, ".%s(%s)", wt_json_text(part, "engine"), argument);
}

/* CSS and XPath mean the same to Playwright, and so stay as typed. So does text="…", which unlike
 * getByText() asks for one stretch of an element's own text. */
static void append_part(GString *out, const Writer *writer, const cJSON *part)
{
    const char *source = wt_json_text(part, "source");
    const char *getter = getter_of(part);
    bool own_text = wt_json_is(part, "engine", "text") && wt_json_is(part, "pattern.op", "=") &&
                    (g_str_has_suffix(source, "\"") || g_str_has_suffix(source, "'")) &&
                    !has_slot(writer, source);
    if (wt_json_get(part, "parts") || wt_json_is(part, "engine", "has-text")) {
        append_filter(out, writer, part);
    } else if (getter && !own_text) {
        bool exact;
        g_autofree char *pattern = print_pattern(writer, wt_json_get(part, "pattern"), &exact);
        exact &= !wt_json_is(part, "engine", "testid");
        g_string_append_printf(out, ".%s(%s%s)", getter, pattern, exact ? ", { exact: true }" : "");
    } else if (wt_json_is(part, "engine", "role")) {
        append_role(out, writer, part);
    } else if (wt_json_is(part, "engine", "nth")) {
        g_string_append_printf(out, ".nth(%d)", wt_json_int(part, "index"));
    } else if (wt_json_is(part, "engine", "visible")) {
        g_string_append_printf(out, ".filter({ visible: %s })",
                               wt_json_true(part, "visible") ? "true" : "false");
    } else {
        bool css = wt_json_is(part, "engine", "css");
        g_autofree char *string = print_string(writer, source, css ? "inCss" : NULL, true);
        g_string_append_printf(out, ".locator(%s)", string);
    }
}

static bool names_frame(const cJSON *part)
{
    const cJSON *compounds = wt_json_first(wt_json_get(part, "list"));
    const cJSON *last = compounds ? compounds->child->prev : NULL;
    return wt_json_true(part, "frame") ||
           g_regex_match_simple("^i?frame(?![\\w-])", wt_json_text(last, "css"), 0, 0);
}

/* "#pay" and title=Payment do not say whether they are a frame, so the spec has to look. */
static bool may_be_frame(const cJSON *part)
{
    const cJSON *compounds = wt_json_first(wt_json_get(part, "list"));
    const char *css = compounds ? wt_json_text(compounds->child->prev, "css") : "";
    const char *getter = getter_of(part);
    return (*css && strchr("#.[", *css)) || !g_strcmp0(getter, "getByTitle") ||
           !g_strcmp0(getter, "getByTestId");
}

static char *print_chain(const Writer *writer, const cJSON *parts)
{
    static const char *const narrowing[] = {
        "nth", "visible", "has-text", "has", "and", "or", NULL
    };
    GString *out = g_string_new("page");
    bool at_frame = false, in_doubt = false;
    WT_JSON_EACH(part, parts) {
        bool narrows = g_strv_contains(narrowing, wt_json_text(part, "engine"));
        if (at_frame && !narrows)
            g_string_append(out, ".contentFrame()");
        else if (in_doubt && !narrows && !strstr(wt_json_text(part, "source"), ":scope"))
            g_string_append(g_string_prepend(out, "(await within("), "))");
        append_part(out, writer, part);
        at_frame = (narrows && at_frame) || names_frame(part);
        in_doubt = (narrows && in_doubt) || may_be_frame(part);
    }
    return g_string_free(out, FALSE);
}

static char *print_locator(const WtScope *scope, const char *selector, bool hidden_roles,
                           GError **error)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    Writer writer = { scope, slots, hidden_roles };
    g_autofree char *marked = mark_slots(&writer, selector, WT_PLACE_TEXT);
    g_autoptr(cJSON) parts = cJSON_CreateArray();
    /* Playwright looks for ":scope" among the children of its parent, and the root has none. */
    if (g_regex_match_simple("(\\bhtml|:root):scope\\b", marked, 0, 0)) {
        wt_fail(error, WT_ERROR_USAGE, "Playwright never matches :scope on the root element");
        return NULL;
    }
    if (wt_selector_append(marked, true, parts, error))
        return print_chain(&writer, parts);
    g_prefix_error(error, "bad selector: ");
    return NULL;
}

char *wt_ts_locator(const WtScope *scope, const char *selector, GError **error)
{
    return print_locator(scope, selector, false, error);
}

char *wt_ts_markup_locator(const WtScope *scope, const char *selector, GError **error)
{
    return print_locator(scope, selector, true, error);
}
