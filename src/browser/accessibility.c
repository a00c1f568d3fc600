#include "browser/accessibility.h"

#include "browser/internal.h"

/* Where Chromium's name for a role is not, or not only, ARIA's. */
static const char *const aliases[][2] = {
    { "img", "image" },
    { "table", "LayoutTable" },
    { "row", "LayoutTableRow" },
    { "cell", "LayoutTableCell" },
    { "button", "DisclosureTriangle" },
};

char *wt_node_get_state(const cJSON *node, const char *name)
{
    WT_JSON_EACH(property, wt_json_get(node, "properties")) {
        const cJSON *value = wt_json_get(property, "value.value");
        if (value && wt_json_is(property, "name", name))
            return value->valuestring ? g_strdup(value->valuestring) : wt_json_print(value);
    }
    return g_strdup("false");
}

static bool fits(const cJSON *node, const char *role, const cJSON *part)
{
    if (!wt_json_is(node, "role.value", role) ||
        (wt_json_true(node, "ignored") && !wt_json_true(part, "includeHidden")))
        return false;
    WT_JSON_EACH(wanted, wt_json_get(part, "states")) {
        g_autofree char *state = wt_node_get_state(node, wanted->string);
        if (!g_str_equal(state, wanted->valuestring))
            return false;
    }
    return true;
}

static cJSON *read_tree(WtFrame *frame, const char *role, const WtDeadline *deadline,
                        GError **error)
{
    /* A query waits for the frame to be drawn, which one that is out of sight never is. */
    if (frame->parent)
        return wt_session_call(frame->session, deadline, error, "Accessibility.getFullAXTree",
                               "{frameId:%s}", frame->id);
    g_autoptr(cJSON) document = wt_frame_invoke(frame, NULL, "(() => document)",
                                                cJSON_CreateArray(), false, deadline, error);
    return document
               ? wt_session_call(frame->session, deadline, error, "Accessibility.queryAXTree",
                                 "{objectId:%s,role:%s}", wt_json_text(document, "objectId"), role)
               : NULL;
}

static bool add_nodes(WtFrame *frame, const char *role, const cJSON *part, cJSON *nodes,
                      const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) tree = read_tree(frame, role, deadline, error);
    WT_JSON_EACH(node, wt_json_get(tree, "nodes"))
        if (fits(node, role, part))
            wt_json_push(nodes, "{backendDOMNodeId:%d,name:%s}",
                         wt_json_int(node, "backendDOMNodeId"), wt_json_text(node, "name.value"));
    return tree != NULL;
}

static cJSON *list_names(const cJSON *nodes)
{
    cJSON *names = cJSON_CreateArray();
    WT_JSON_EACH(node, nodes)
        wt_json_push(names, "%s", wt_json_text(node, "name"));
    return names;
}

/* Before they are resolved, which costs a call for each. */
static bool drop_other_names(WtFrame *frame, cJSON *nodes, const cJSON *pattern,
                             const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) picked = wt_frame_call(frame, NULL, "pickNames", deadline, error, "[%J,%j]",
                                            list_names(nodes), pattern);
    cJSON *node = nodes->child;
    WT_JSON_EACH(keep, picked) {
        cJSON *next = node->next;
        if (!cJSON_IsTrue(keep))
            cJSON_Delete(cJSON_DetachItemViaPointer(nodes, node));
        node = next;
    }
    return picked != NULL;
}

static cJSON *query_role(WtFrame *frame, const char *role, const cJSON *part, const cJSON *scopes,
                         const WtDeadline *deadline, GError **error)
{
    const cJSON *pattern = wt_json_get(part, "name");
    g_autoptr(cJSON) nodes = cJSON_CreateArray();
    if (!add_nodes(frame, role, part, nodes, deadline, error) ||
        (pattern && nodes->child && !drop_other_names(frame, nodes, pattern, deadline, error)))
        return NULL;
    if (!nodes->child)
        return cJSON_CreateArray();
    cJSON *handles = wt_frame_resolve_nodes(frame, nodes, deadline, error);
    return handles ? wt_frame_call(frame, NULL, "pickRoles", deadline, error, "[%J,%J,%j,%j]",
                                   handles, list_names(nodes), pattern, scopes)
                   : NULL;
}

cJSON *wt_frame_query_role(WtFrame *frame, const cJSON *part, const cJSON *scopes,
                           const WtDeadline *deadline, GError **error)
{
    const char *role = wt_json_text(part, "role");
    cJSON *handles = query_role(frame, role, part, scopes, deadline, error);
    for (size_t i = 0; handles && !handles->child && i < G_N_ELEMENTS(aliases); i++) {
        if (g_str_equal(role, aliases[i][0])) {
            cJSON_Delete(handles);
            handles = query_role(frame, aliases[i][1], part, scopes, deadline, error);
        }
    }
    if (handles && wt_json_true(part, "includeHidden"))
        return wt_frame_call(frame, "inpage/hidden-roles.js", "addHiddenRoles", deadline, error,
                             "[%J,%j,%j]", handles, part, scopes);
    return handles;
}

cJSON *wt_frame_list_accessible_names(WtFrame *frame, const cJSON *elements,
                                      const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) members =
        wt_session_call(frame->session, deadline, error, "Runtime.getProperties",
                        "{objectId:%s,ownProperties:true}", wt_json_text(elements, "objectId"));
    if (!members)
        return NULL;

    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(int));
    WT_JSON_EACH(member, wt_json_get(members, "result")) {
        if (!wt_json_is(member, "value.subtype", "node"))
            continue;
        /* With the domain on, Chromium builds its tree once and not for each question. */
        if (!calls->len)
            wt_session_send(frame->session, "Accessibility.enable", NULL);
        int started = wt_session_start(frame->session, "Accessibility.getPartialAXTree",
                                       "{objectId:%s,fetchRelatives:false}",
                                       wt_json_text(member, "value.objectId"));
        g_array_append_val(calls, started);
    }
    g_autoptr(cJSON) names = cJSON_CreateArray();
    for (guint i = 0; i < calls->len; i++) {
        g_autoptr(cJSON) tree =
            wt_context_await(frame->page->context, g_array_index(calls, int, i), deadline, error);
        if (!tree)
            return NULL;
        const cJSON *node = wt_json_first(wt_json_get(tree, "nodes"));
        g_autofree char *name = g_strstrip(g_strdup(wt_json_text(node, "name.value")));
        if (node && !wt_json_true(node, "ignored"))
            wt_json_push(names, "{index:%d,role:%s,name:%s}", (int)i,
                         wt_json_text(node, "role.value"), name);
    }
    return g_steal_pointer(&names);
}
