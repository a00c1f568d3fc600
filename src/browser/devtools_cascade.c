/* The declarations that compete for an element, for browser/devtools.h. */
#include "browser/devtools.h"
#include "browser/internal.h"

static int weigh(const cJSON *selector)
{
    return wt_json_int(selector, "specificity.a") * 1000000 +
           wt_json_int(selector, "specificity.b") * 1000 + wt_json_int(selector, "specificity.c");
}

/* Of a rule's selectors, the most specific one that matches, with its parents' written out. */
static cJSON *describe_rule(const cJSON *match)
{
    const cJSON *rule = wt_json_get(match, "rule");
    const cJSON *best = NULL;
    WT_JSON_EACH(index, wt_json_get(match, "matchingSelectors")) {
        const cJSON *one =
            cJSON_GetArrayItem(wt_json_get(rule, "selectorList.selectors"), index->valueint);
        best = !best || weigh(one) > weigh(best) ? one : best;
    }
    g_autoptr(GString) selector = g_string_new(wt_json_text(best, "text"));
    WT_JSON_EACH(parent, wt_json_get(rule, "nestingSelectors"))
        if (!g_string_replace(selector, "&", parent->valuestring, 1) && !selector->len)
            g_string_assign(selector, parent->valuestring);
    g_autoptr(GString) layer = g_string_new(NULL);
    WT_JSON_EACH(each, wt_json_get(rule, "layers"))
        g_string_append_printf(layer, "%s%s", layer->len ? "." : "",
                               *wt_json_text(each, "text") ? wt_json_text(each, "text")
                                                           : "(unnamed)");
    return wt_json_new("{origin:%s,selector:%s,specificity:%d,layer:%s}",
                       wt_json_is(rule, "origin", "user-agent") ? "browser" : "rule", selector->str,
                       weigh(best), layer->str);
}

/* Takes over source, which has the members that all of the style's declarations share. */
static void add_style(cJSON *declarations, const cJSON *style, cJSON *source, int depth)
{
    g_autoptr(cJSON) shared = source;
    /* A style that has a text lists what was written, and then what the browser made of that. */
    bool has_text = false;
    WT_JSON_EACH(property, wt_json_get(style, "cssProperties"))
        has_text = has_text || wt_json_get(property, "range");
    WT_JSON_EACH(property, wt_json_get(style, "cssProperties")) {
        const char *name = wt_json_text(property, "name");
        bool is_derived = has_text && !wt_json_get(property, "range");
        if (is_derived || wt_json_true(property, "disabled") ||
            (depth && g_str_has_prefix(name, "--")))
            continue;
        cJSON *declaration = wt_json_push(
            declarations, "{name:%s,value:%s,important:%b,depth:%d,sheet:%s,line:%d,column:%d}",
            name, wt_json_text(property, "value"), wt_json_true(property, "important"), depth,
            wt_json_text(style, "styleSheetId"), wt_json_int(property, "range.startLine"),
            wt_json_int(property, "range.startColumn"));
        wt_json_set(declaration, "%j", shared);
    }
}

static void add_element(cJSON *declarations, const cJSON *styles, int depth)
{
    WT_JSON_EACH(match, wt_json_get(styles, "matchedCSSRules"))
        add_style(declarations, wt_json_get(match, "rule.style"), describe_rule(match), depth);
    add_style(declarations, wt_json_get(styles, "attributesStyle"),
              wt_json_new("{origin:'attribute',selector:'',specificity:0,layer:''}"), depth);
    add_style(declarations, wt_json_get(styles, "inlineStyle"),
              wt_json_new("{origin:'inline',selector:'',specificity:0,layer:''}"), depth);
}

cJSON *wt_css_list_cascade(const WtMatchedStyles *styles)
{
    cJSON *declarations = cJSON_CreateArray();
    int depth = 0;
    add_element(declarations, styles->reply, depth);
    WT_JSON_EACH(ancestor, wt_json_get(styles->reply, "inherited"))
        add_element(declarations, ancestor, ++depth);
    return declarations;
}

char *wt_css_read_text(WtSession *session, const char *sheet_id, const WtDeadline *deadline)
{
    g_autoptr(cJSON) reply = wt_session_call(session, deadline, NULL, "CSS.getStyleSheetText",
                                             "{styleSheetId:%s}", sheet_id);
    return g_strdup(wt_json_string(reply, "text"));
}
