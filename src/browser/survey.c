#include "browser/survey.h"

#include "browser/internal.h"

#define MODULES "inpage/name.js inpage/survey.js"

typedef struct {
    cJSON *items;
    bool with_hidden;
    const WtDeadline *deadline;
} Survey;

static bool survey_frame(const Survey *survey, WtFrame *frame, const cJSON *scopes,
                         const char *prefix, GError **error)
{
    g_autoptr(cJSON) items =
        wt_frame_call(frame, MODULES, "survey", survey->deadline, error, "[%j,%b,%s]", scopes,
                      survey->with_hidden, frame->page->context->test_id_attribute);
    WT_JSON_EACH(item, items) {
        g_autofree char *selector = g_strconcat(prefix, wt_json_text(item, "selector"), NULL);
        WtElement element = { frame, frame->document, wt_json_int(item, "handle"),
                              .visible = true };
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
    cJSON *item = wt_element_call(element, MODULES, "surveyOne", deadline, error, "[%s]",
                                  element->frame->page->context->test_id_attribute);
    cJSON_DeleteItemFromObject(item, "handle");
    return item;
}
