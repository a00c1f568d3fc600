#include "browser/element.h"

#include "browser/internal.h"
#include "flow/selector.h"

#define OBJECT_GROUP "web-tester-nodes"

typedef struct {
    const cJSON *parts;
    GArray *found;
    bool by_sight;
    const WtDeadline *deadline;
} Query;

static bool query_frame(const Query *query, WtFrame *frame, int next, bool shown, GError **error);

static bool enter_frame(const Query *query, const WtElement *owner, int next, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WtFrame *content = wt_element_get_content(owner, query->deadline, &cause);
    return (content && query_frame(query, content, next, owner->visible, &cause)) ||
           wt_fail_with(error, &cause);
}

static bool query_frame(const Query *query, WtFrame *frame, int next, bool shown, GError **error)
{
    g_autoptr(cJSON) answer =
        wt_frame_call(frame, NULL, "query", query->deadline, error, "[%j,%d,%s,%b]", query->parts,
                      next, frame->page->context->test_id_attribute, query->by_sight);
    if (!answer)
        return false;
    next = wt_json_int(answer, "next");
    bool enters = wt_json_true(answer, "entersFrames");
    int document = frame->document;
    const cJSON *visible = wt_json_first(wt_json_get(answer, "visible"));
    const cJSON *inert = wt_json_first(wt_json_get(answer, "inert"));
    WT_JSON_EACH(handle, wt_json_get(answer, "handles")) {
        WtElement element = { frame, document, handle->valueint, shown && cJSON_IsTrue(visible),
                              cJSON_IsTrue(inert) };
        visible = visible ? visible->next : NULL;
        inert = inert ? inert->next : NULL;
        if (!enters)
            g_array_append_val(query->found, element);
        else if (!enter_frame(query, &element, next, error))
            return false;
    }
    return true;
}

static GArray *query_page(WtPage *page, const cJSON *parts, bool by_sight,
                          const WtDeadline *deadline, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(WtElement));
    if (!parts ||
        !query_frame(&(Query){ parts, found, by_sight, deadline }, page->main, 0, true, error))
        return NULL;
    return g_steal_pointer(&found);
}

GArray *wt_page_query(WtPage *page, const char *selector, const WtDeadline *deadline,
                      GError **error)
{
    g_autoptr(cJSON) parts = wt_selector_parse(selector, error);
    return query_page(page, parts, false, deadline, error);
}

GArray *wt_page_query_seen(WtPage *page, const char *selector, const WtDeadline *deadline,
                           GError **error)
{
    g_autoptr(cJSON) parts = wt_selector_parse(selector, error);
    return query_page(page, parts, true, deadline, error);
}

GArray *wt_page_query_markup(WtPage *page, const char *selector, const WtDeadline *deadline,
                             GError **error)
{
    g_autoptr(cJSON) parts = wt_selector_parse(selector, error);
    WT_JSON_EACH(part, parts)
        if (wt_json_is(part, "engine", "role") && !wt_json_get(part, "includeHidden"))
            wt_json_set(part, "{includeHidden:true}");
    return query_page(page, parts, false, deadline, error);
}

int wt_elements_count_visible(const GArray *elements)
{
    int count = 0;
    for (guint i = 0; i < elements->len; i++)
        count += g_array_index(elements, WtElement, i).visible;
    return count;
}

const WtElement *wt_elements_first_visible(const GArray *elements)
{
    const WtElement *first = NULL;
    for (guint i = 0; i < elements->len; i++) {
        const WtElement *element = &g_array_index(elements, WtElement, i);
        if (element->visible && !element->inert)
            return element;
        if (element->visible && !first)
            first = element;
    }
    return first;
}

static bool check_fresh(const WtElement *element, GError **error)
{
    return (!element->frame->detached && element->frame->document == element->document) ||
           wt_fail(error, WT_ERROR_STALE, "the page went away");
}

cJSON *wt_element_call(const WtElement *element, const char *module, const char *function,
                       const WtDeadline *deadline, GError **error, const char *shape, ...)
{
    if (!check_fresh(element, error))
        return NULL;
    va_list values;
    va_start(values, shape);
    cJSON *arguments = wt_script_arguments(shape, values);
    va_end(values);
    g_autofree char *bound =
        g_strdup_printf("%s.bind(null, elementOf(%d))", function, element->handle);
    return wt_frame_invoke(element->frame, module, bound, arguments, true, deadline, error);
}

char *wt_element_get_object(const WtElement *element, const WtDeadline *deadline, GError **error)
{
    if (!check_fresh(element, error))
        return NULL;
    g_autoptr(cJSON) remote =
        wt_frame_invoke(element->frame, NULL, "elementOf",
                        wt_json_new("[{value:%d}]", element->handle), false, deadline, error);
    return remote ? g_strdup(wt_json_text(remote, "objectId")) : NULL;
}

WtFrame *wt_element_get_content(const WtElement *element, const WtDeadline *deadline,
                                GError **error)
{
    g_autofree char *object = wt_element_get_object(element, deadline, error);
    g_autoptr(cJSON) node = object ? wt_session_call(element->frame->session, deadline, error,
                                                     "DOM.describeNode", "{objectId:%s}", object)
                                   : NULL;
    WtFrame *content =
        wt_context_find_frame(element->frame->page->context, wt_json_string(node, "node.frameId"));
    if (node && !content)
        wt_fail(error, WT_ERROR_STALE, "the frame has no document");
    return content;
}

/* A handle, or null, for each of nodes, which are objects with a backendDOMNodeId. */
static cJSON *resolve_nodes(WtFrame *frame, const cJSON *nodes, const WtDeadline *deadline,
                            GError **error)
{
    WtSession *session = frame->session;
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(int));
    WT_JSON_EACH(node, nodes) {
        int call = wt_session_start(
            session, "DOM.resolveNode",
            "{backendNodeId:%d,executionContextId:%d,objectGroup:'" OBJECT_GROUP "'}",
            wt_json_int(node, "backendDOMNodeId"), frame->own_world);
        g_array_append_val(calls, call);
    }
    cJSON *arguments = cJSON_CreateArray();
    for (guint i = 0; i < calls->len; i++) {
        g_autoptr(cJSON) reply =
            wt_context_await(session->context, g_array_index(calls, int, i), deadline, NULL);
        wt_json_push(arguments, "{objectId?:%s}", wt_json_string(reply, "object.objectId"));
    }
    cJSON *handles = wt_frame_invoke(frame, NULL, "handlesOf", arguments, true, deadline, error);
    wt_session_send(session, "Runtime.releaseObjectGroup", "{objectGroup:'" OBJECT_GROUP "'}");
    return handles;
}

static bool adopt_node(WtFrame *frame, int node, WtElement *element, const WtDeadline *deadline,
                       GError **error)
{
    g_autoptr(cJSON) nodes = wt_json_new("[{backendDOMNodeId:%d}]", node);
    g_autoptr(cJSON) handles = resolve_nodes(frame, nodes, deadline, error);
    if (!handles)
        return false;
    if (!cJSON_IsNumber(handles->child))
        return wt_fail(error, WT_ERROR_STALE, "the element is out of reach");
    *element = (WtElement){ frame, frame->document, handles->child->valueint, .visible = true };
    return true;
}

bool wt_frame_get_owner(WtFrame *frame, WtElement *owner, const WtDeadline *deadline,
                        GError **error)
{
    g_autoptr(cJSON) node = wt_session_call(frame->parent->session, deadline, error,
                                            "DOM.getFrameOwner", "{frameId:%s}", frame->id);
    return node &&
           adopt_node(frame->parent, wt_json_int(node, "backendNodeId"), owner, deadline, error);
}

GPtrArray *wt_page_list_shown_frames(WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_copy(page->frames, NULL, NULL);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_ptr_array_add(shown, page->main);
    WT_EACH(WtFrame, frame, frames) {
        if (!frame->parent || !wt_frame_is_live(frame) ||
            !g_ptr_array_find(shown, frame->parent, NULL))
            continue;
        g_autoptr(GError) cause = NULL;
        WtElement owner;
        g_autoptr(cJSON) hidden =
            wt_frame_get_owner(frame, &owner, deadline, &cause)
                ? wt_element_call(&owner, NULL, "whyHidden", deadline, &cause, NULL)
                : NULL;
        if (cause && !wt_error_is(cause, WT_ERROR_STALE) &&
            !wt_error_is(cause, WT_ERROR_PROTOCOL)) {
            wt_fail_with(error, &cause);
            return NULL;
        }
        if (hidden && !*hidden->valuestring)
            g_ptr_array_add(shown, frame);
    }
    return g_steal_pointer(&shown);
}

bool wt_frame_set_input_files(WtFrame *frame, const char *input, const cJSON *paths,
                              const WtDeadline *deadline, GError **error)
{
    int call = wt_session_start(frame->session, "DOM.setFileInputFiles", "{objectId:%s,files:%j}",
                                input, paths);
    return wt_context_confirm(frame->page->context, call, deadline, error);
}
