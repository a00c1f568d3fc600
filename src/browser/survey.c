#include "browser/survey.h"

#include "browser/accessibility.h"
#include "browser/internal.h"

#define MODULES "inpage/name.js inpage/survey.js"
/* Later nodes still count as rivals for a name, but are not listed. */
#define RESOLVE_LIMIT 1000
#define TREE_LIMIT 6000

static const char *const roles[] = {
    "alert",
    "alertdialog",
    "button",
    "checkbox",
    "combobox",
    "dialog",
    "heading",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "status",
    "switch",
    "tab",
    "textbox",
    "treeitem",
    NULL,
};

static cJSON *describe_node(const cJSON *node)
{
    const char *role = wt_json_text(node, "role.value");
    cJSON *item = wt_json_new(
        "{backendDOMNodeId:%d,role:%s,name:%s,states:[]}", wt_json_int(node, "backendDOMNodeId"),
        g_strv_contains(roles, role) ? role : "", wt_json_text(node, "name.value"));
    static const char *const states[] = { "checked",  "disabled", "expanded", "pressed",
                                          "selected", "required", "invalid",  "readonly" };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        g_autofree char *state = wt_node_get_state(node, states[i]);
        if (g_str_equal(state, "true"))
            wt_json_push(wt_json_get(item, "states"), "%s", states[i]);
    }
    g_autofree char *level = wt_node_get_state(node, "level");
    if (g_str_equal(role, "heading"))
        wt_json_set(item, "{level:%d}", (int)strtol(level, NULL, 10));
    return item;
}

/* null for a document so large that its tree would take many seconds. */
static cJSON *read_nodes(WtFrame *frame, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) size =
        wt_frame_call(frame, NULL, "(() => allElements().length)", deadline, error, NULL);
    if (!size || size->valueint > TREE_LIMIT)
        return size ? cJSON_CreateNull() : NULL;
    g_autoptr(cJSON) tree = wt_session_call(
        frame->session, deadline, error, "Accessibility.getFullAXTree", "{frameId:%s}", frame->id);
    if (!tree)
        return NULL;
    g_autoptr(cJSON) nodes = cJSON_CreateArray();
    g_autoptr(cJSON) first = cJSON_CreateArray();
    int count = 0;
    WT_JSON_EACH(node, wt_json_get(tree, "nodes")) {
        if (wt_json_true(node, "ignored") ||
            !g_strv_contains(roles, wt_json_text(node, "role.value")))
            continue;
        cJSON *item = wt_json_push(nodes, "%J", describe_node(node));
        if (count++ < RESOLVE_LIMIT)
            cJSON_AddItemReferenceToArray(first, item);
    }
    g_autoptr(cJSON) handles = wt_frame_resolve_nodes(frame, first, deadline, error);
    cJSON *node = nodes->child;
    WT_JSON_EACH(handle, handles) {
        wt_json_set(node, "{handle:%j}", handle);
        node = node->next;
    }
    return handles ? g_steal_pointer(&nodes) : NULL;
}

typedef struct {
    cJSON *items;
    bool with_hidden;
    const WtDeadline *deadline;
} Survey;

static bool survey_frame(const Survey *survey, WtFrame *frame, const cJSON *scopes,
                         const char *prefix, GError **error)
{
    g_autoptr(cJSON) nodes = read_nodes(frame, survey->deadline, error);
    g_autoptr(cJSON) items =
        nodes ? wt_frame_call(frame, MODULES, "survey", survey->deadline, error, "[%j,%j,%b,%s]",
                              nodes, scopes, survey->with_hidden,
                              frame->page->context->test_id_attribute)
              : NULL;
    WT_JSON_EACH(item, items) {
        g_autofree char *selector = g_strconcat(prefix, wt_json_text(item, "selector"), NULL);
        WtElement element = { frame, frame->document, wt_json_int(item, "handle"), true };
        if (!g_str_has_suffix(wt_json_text(item, "tag"), "frame")) {
            wt_json_set(item, "{selector:%s}", selector);
            cJSON_DeleteItemFromObject(item, "handle");
            wt_json_push(survey->items, "%j", item);
        } else if (!wt_json_true(item, "hidden")) {
            /* A frame that is still loading has nothing to offer. */
            WtFrame *content = wt_element_get_content(&element, survey->deadline, NULL);
            g_autofree char *inside = g_strconcat(selector, " >> ", NULL);
            if (content)
                survey_frame(survey, content, NULL, inside, NULL);
        }
    }
    return items != NULL;
}

char *wt_frame_name(WtFrame *frame, const WtDeadline *deadline, GError **error)
{
    if (!frame->parent)
        return g_strdup("");
    WtElement owner;
    g_autofree char *outer = wt_frame_name(frame->parent, deadline, error);
    g_autoptr(cJSON) path = outer && wt_frame_get_owner(frame, &owner, deadline, error)
                                ? wt_element_call(&owner, MODULES, "cssPath", deadline, error, NULL)
                                : NULL;
    return path ? g_strconcat(outer, path->valuestring, " >> ", NULL) : NULL;
}

cJSON *wt_page_survey(WtPage *page, const char *scope, bool with_hidden, const WtDeadline *deadline,
                      GError **error)
{
    WtFrame *frame = page->main;
    g_autoptr(cJSON) scopes = scope ? cJSON_CreateArray() : NULL;
    g_autoptr(GArray) found = scope ? wt_page_query(page, scope, deadline, error) : NULL;
    if (scope && !found)
        return NULL;
    for (guint i = 0; found && i < found->len; i++) {
        const WtElement *element = &g_array_index(found, WtElement, i);
        frame = i ? frame : element->frame;
        if (element->frame == frame)
            wt_json_push(scopes, "%d", element->handle);
    }
    g_autofree char *prefix = wt_frame_name(frame, deadline, error);
    g_autoptr(cJSON) items = cJSON_CreateArray();
    return prefix && survey_frame(&(Survey){ items, with_hidden, deadline }, frame, scopes, prefix,
                                  error)
               ? g_steal_pointer(&items)
               : NULL;
}

cJSON *wt_element_survey(const WtElement *element, const WtDeadline *deadline, GError **error)
{
    g_autofree char *object = wt_element_get_object(element, deadline, error);
    g_autoptr(cJSON) tree = object ? wt_session_call(element->frame->session, deadline, error,
                                                     "Accessibility.getPartialAXTree",
                                                     "{objectId:%s,fetchRelatives:false}", object)
                                   : NULL;
    if (!tree)
        return NULL;
    cJSON *node = describe_node(wt_json_first(wt_json_get(tree, "nodes")));
    wt_json_set(node, "{handle:%d}", element->handle);
    cJSON *item = wt_element_call(element, MODULES, "surveyOne", deadline, error, "[%J,%s]", node,
                                  element->frame->page->context->test_id_attribute);
    cJSON_DeleteItemFromObject(item, "handle");
    return item;
}
