/* The style sheets of browser/devtools.h. */
#include "browser/devtools.h"
#include "browser/internal.h"

typedef struct {
    const char *name;
    WtOnText on_value;
    void *data;
} AttributeQuestion;

typedef struct {
    WtOnUsedRule on_rule;
    void *data;
} UsageQuestion;

void wt_css_enable(WtSession *session)
{
    wt_session_send(session, "DOM.enable", NULL);
    /* The browser reports existing sheets only when the domain goes from off to on. */
    wt_session_send(session, "CSS.disable", NULL);
    wt_session_send(session, "CSS.enable", NULL);
}

void wt_css_ask_text(WtSession *session, const WtStyleSheet *sheet, WtOnText on_text, void *data)
{
    wt_session_ask_text(session, "CSS.getStyleSheetText",
                        wt_json_new("{styleSheetId:%s}", sheet->id), "text", on_text, data);
}

static void on_owner_reply(WtSession *session G_GNUC_UNUSED, const cJSON *reply, void *data)
{
    const AttributeQuestion *question = data;
    /* Names and values alternate in one array. */
    const cJSON *name = wt_json_first(wt_json_get(reply, "node.attributes"));
    for (; name && name->next; name = name->next->next)
        if (!g_strcmp0(name->valuestring, question->name))
            question->on_value(name->next->valuestring, question->data);
}

void wt_css_ask_owner_attribute(WtSession *session, const WtStyleSheet *sheet, const char *name,
                                WtOnText on_value, void *data)
{
    AttributeQuestion question = { name, on_value, data };
    if (sheet->owner_node)
        wt_session_ask(session, on_owner_reply, g_memdup2(&question, sizeof question), g_free,
                       "DOM.describeNode", "{backendNodeId:%d}", sheet->owner_node);
}

void wt_css_start_usage(WtSession *session)
{
    wt_session_send(session, "CSS.startRuleUsageTracking", NULL);
}

static void on_usage_reply(WtSession *session G_GNUC_UNUSED, const cJSON *reply, void *data)
{
    const UsageQuestion *question = data;
    WT_JSON_EACH(rule, wt_json_get(reply, "coverage"))
        if (wt_json_true(rule, "used"))
            question->on_rule(wt_json_text(rule, "styleSheetId"), wt_json_int(rule, "startOffset"),
                              question->data);
}

void wt_css_take_usage(WtSession *session, WtOnUsedRule on_rule, void *data)
{
    UsageQuestion question = { on_rule, data };
    wt_session_ask(session, on_usage_reply, g_memdup2(&question, sizeof question), g_free,
                   "CSS.takeCoverageDelta", NULL);
}

void wt_devtools_free_past_documents(WtSession *session, const WtPause *pause)
{
    wt_session_send(session, "CSS.stopRuleUsageTracking", NULL);
    wt_css_start_usage(session);
    /* Precise coverage keeps what V8 has learned in each function, which points into its document.
     * To stop it would cost the living documents their counters. Before V8 looks for objects, it
     * forgets what it has learned and collects all garbage, so we look for some that cannot exist.
     */
    if (pause->scopes->len)
        wt_session_send(session, "Runtime.queryObjects",
                        "{prototypeObjectId:%s,objectGroup:'backtrace'}",
                        g_array_index(pause->scopes, WtScope, 0).object_id);
    /* A collection in a pause leaves large pages behind. This one comes after it. */
    wt_session_send(session, "HeapProfiler.collectGarbage", NULL);
}

void wt_css_stop_usage(WtSession *session, const WtDeadline *deadline)
{
    /* The second reply follows the texts of any sheets that the first brought to light. */
    cJSON_Delete(wt_session_call(session, deadline, NULL, "CSS.stopRuleUsageTracking", NULL));
    cJSON_Delete(wt_session_call(session, deadline, NULL, "CSS.disable", NULL));
}

static void add_declarations(GArray *declarations, const cJSON *style)
{
    WT_JSON_EACH(property, wt_json_get(style, "cssProperties")) {
        /* A property without a range was not written by the page, but derived by the browser. */
        if (!wt_json_get(property, "range") || wt_json_true(property, "disabled"))
            continue;
        WtDeclaration declaration = {
            .name = wt_json_text(property, "name"),
            .value = wt_json_text(property, "value"),
            .important = wt_json_true(property, "important"),
            .sheet_id = wt_json_text(style, "styleSheetId"),
            .line = wt_json_int(property, "range.startLine"),
            .column = wt_json_int(property, "range.startColumn"),
        };
        g_array_append_val(declarations, declaration);
    }
}

static GArray *list_declarations(const cJSON *styles)
{
    GArray *declarations = g_array_new(FALSE, FALSE, sizeof(WtDeclaration));
    WT_JSON_EACH(match, wt_json_get(styles, "matchedCSSRules"))
        add_declarations(declarations, wt_json_get(match, "rule.style"));
    add_declarations(declarations, wt_json_get(styles, "inlineStyle"));
    return declarations;
}

WtMatchedStyles *wt_css_match(WtSession *session, const char *object_id, const WtDeadline *deadline)
{
    cJSON_Delete(wt_session_call(session, deadline, NULL, "CSS.enable", NULL));
    wt_session_send(session, "DOM.getDocument", "{depth:0}");
    g_autoptr(cJSON) node =
        wt_session_call(session, deadline, NULL, "DOM.requestNode", "{objectId:%s}", object_id);
    cJSON *reply = wt_session_call(session, deadline, NULL, "CSS.getMatchedStylesForNode",
                                   "{nodeId:%d}", wt_json_int(node, "nodeId"));
    /* This reply follows the texts of the sheets. */
    cJSON_Delete(wt_session_call(session, deadline, NULL, "DOM.getDocument", "{depth:0}"));
    if (!reply)
        return NULL;
    WtMatchedStyles *styles = g_new(WtMatchedStyles, 1);
    styles->own = list_declarations(reply);
    styles->parent = list_declarations(wt_json_first(wt_json_get(reply, "inherited")));
    styles->reply = reply;
    return styles;
}

void wt_matched_styles_free(WtMatchedStyles *styles)
{
    g_array_unref(styles->own);
    g_array_unref(styles->parent);
    cJSON_Delete(styles->reply);
    g_free(styles);
}
