#include "flow/selector.h"

#include "base/text.h"
#include "flow/css.h"
#include "flow/literal.h"
#include "flow/locator.h"
#include "flow/role.h"

typedef enum {
    CSS,
    LOCATOR,
    XPATH,
    ROLE,
    NTH,
    VISIBLE,
    TEXT,
    ATTRIBUTE,
    WHOLE_ATTRIBUTE
} Body;

typedef struct {
    const char *name;
    Body body;
} Engine;

static const Engine engines[] = {
    { "css", CSS },
    { "xpath", XPATH },
    { "text", TEXT },
    { "role", ROLE },
    { "nth", NTH },
    { "visible", VISIBLE },
    { "label", TEXT },
    { "placeholder", ATTRIBUTE },
    { "alt", ATTRIBUTE },
    { "title", ATTRIBUTE },
    { "testid", WHOLE_ATTRIBUTE },
    { "id", WHOLE_ATTRIBUTE },
    { "data-testid", WHOLE_ATTRIBUTE },
    { "data-test-id", WHOLE_ATTRIBUTE },
    { "data-test", WHOLE_ATTRIBUTE },
};

static const Engine locator_engine = { "locator", LOCATOR };

/* The engine of the part at *at, which moves to the part's body. */
static const Engine *read_engine(const char **at)
{
    *at += strspn(*at, " ");
    if (wt_locator_starts(*at))
        return &locator_engine;
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        const char *rest = wt_text_after(*at, engines[i].name);
        if (rest && *rest == '=') {
            *at = rest + 1;
            return &engines[i];
        }
    }
    if (g_str_has_prefix(*at + strspn(*at, "("), "//") || g_str_has_prefix(*at, ".."))
        return &engines[1];
    return **at == '"' || **at == '\'' ? &engines[2] : &engines[0];
}

/* Where a body ends: at ">>", at the text's end or, if asked, at a free "=". */
static const char *find_body_end(const char *body, const Engine *engine, bool stop_at_equals)
{
    if (engine->body == LOCATOR)
        return wt_locator_find_end(body, stop_at_equals);
    bool prose = engine->body >= TEXT;
    int depth = 0;
    const char *at = body;
    while (*at) {
        /* In prose an apostrophe is no quote, and a bracket need not close. */
        bool opens =
            prose ? at == body && strchr("\"'/", *at)
                  : strchr("\"'", *at) || (engine->body == ROLE && *at == '/' && at[-1] == '=');
        const char *past = opens ? wt_literal_skip(at) : NULL;
        if (past) {
            at = past;
            continue;
        }
        if (depth == 0 && ((*at == '>' && at[1] == '>') || (stop_at_equals && *at == '=')))
            break;
        if (strchr("([", *at) && (!prose || strchr(at, *at == '(' ? ')' : ']')))
            depth++;
        else if (strchr(")]", *at) && depth)
            depth--;
        at += *at == '\\' && at[1] && !prose ? 2 : 1;
    }
    return at;
}

const char *wt_selector_find_end(const char *text)
{
    for (;; text += strlen(">>")) {
        const Engine *engine = read_engine(&text);
        text = find_body_end(text, engine, true);
        if (*text != '>')
            return *text ? text : NULL;
    }
}

static bool parse_css(const char *body, cJSON *part, GError **error)
{
    size_t word = strspn(body, G_CSET_a_2_z G_CSET_A_2_Z "-_");
    if (word && body[word] == '=') {
        const char *names[G_N_ELEMENTS(engines) + 1] = { NULL };
        for (size_t i = 0; i < G_N_ELEMENTS(engines); i++)
            names[i] = engines[i].name;
        g_autofree char *typed = g_strndup(body, word);
        const char *nearest = wt_text_nearest(typed, names);
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" is no selector engine; use %s=…%s", typed,
                       nearest ? nearest : "text", nearest ? "" : ", role=…, label=… or CSS");
    }
    cJSON *list = wt_css_parse(body, error);
    wt_json_set(part, "{list?:%J}", list);
    return list != NULL;
}

static bool parse_xpath(const char *body, cJSON *part, GError **error)
{
    int depth = *body ? 0 : -1;
    for (const char *at = body; at && *at && depth >= 0; at = at ? at + 1 : NULL) {
        depth += (strchr("([", *at) != NULL) - (strchr(")]", *at) != NULL);
        if (strchr("\"'", *at) && !(at = strchr(at + 1, *at)))
            depth = -1;
    }
    if (depth)
        return wt_fail(error, WT_ERROR_USAGE, "the XPath's brackets or quotes do not pair up");
    g_autofree char *path = wt_literal_restore(body, WT_LITERAL_XPATH);
    wt_json_set(part, "{path:%s}", path);
    return true;
}

static bool parse_text(const Engine *engine, const char *body, cJSON *part, GError **error)
{
    bool whole = engine->body == WHOLE_ATTRIBUTE && *body && !strchr("\"'/", *body);
    cJSON *pattern = whole ? wt_pattern_new(body, "=", false) : wt_pattern_parse(body, error);
    wt_json_set(part, "{pattern?:%J}", pattern);
    if (engine->body != TEXT && !g_str_equal(engine->name, "testid"))
        wt_json_set(part, "{engine:'attribute',name:%s}", engine->name);
    return pattern != NULL;
}

static bool parse_body(const Engine *engine, const char *body, cJSON *part, GError **error)
{
    g_autofree char *plain = wt_literal_restore(body, WT_LITERAL_TEXT);
    int index;
    switch (engine->body) {
    case CSS:
        return parse_css(body, part, error);
    case XPATH:
        return parse_xpath(body, part, error);
    case ROLE:
        return wt_role_parse(body, part, error);
    case NTH:
        if (!wt_text_to_int(plain, G_MININT, G_MAXINT, &index))
            return wt_fail(error, WT_ERROR_USAGE,
                           "nth= takes a position from 0, or -1 for the last");
        wt_json_set(part, "{index:%d}", index);
        return true;
    case VISIBLE:
        wt_json_set(part, "{visible:%b}", g_str_equal(plain, "true"));
        return g_str_equal(plain, "true") || g_str_equal(plain, "false") ||
               wt_fail(error, WT_ERROR_USAGE, "visible= takes true or false");
    default:
        return parse_text(engine, body, part, error);
    }
}

bool wt_selector_append(const char *selector, bool with_source, cJSON *parts, GError **error)
{
    for (const char *at = selector;; at += strlen(">>")) {
        const char *start = at;
        const Engine *engine = read_engine(&at);
        const char *end = find_body_end(at, engine, false);
        g_autofree char *body = g_strstrip(g_strndup(at, end - at));
        g_autofree char *typed = g_strstrip(g_strndup(start, end - start));
        g_autofree char *source = with_source ? g_utf8_make_valid(typed, -1) : NULL;
        if (engine->body == LOCATOR
                ? !wt_locator_parse(body, parts, error)
                : !parse_body(engine, body,
                              wt_json_push(parts, "{engine:%s,source?:%s}", engine->name, source),
                              error))
            return false;
        if (!*end)
            return true;
        at = end;
    }
}

cJSON *wt_selector_parse(const char *selector, GError **error)
{
    g_autoptr(cJSON) parts = cJSON_CreateArray();
    if (wt_selector_append(selector, false, parts, error))
        return g_steal_pointer(&parts);
    g_prefix_error(error, "bad selector: ");
    return NULL;
}
