#include "browser/accessibility.h"

#include "browser/internal.h"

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
