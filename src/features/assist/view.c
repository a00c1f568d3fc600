#include "features/assist/view.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "browser/survey.h"
#include "flow/literal.h"

#define PLAIN_LIMIT 20

static bool has_selector(const cJSON *items, const char *selector)
{
    WT_JSON_EACH(item, items)
        if (wt_json_is(item, "selector", selector))
            return true;
    return false;
}

/* A survey has only controls, but a page may answer a double click on any of its words. */
static void add_plain_text(cJSON *items, WtPage *page, const char *text, const WtDeadline *deadline)
{
    g_autofree char *selector = g_strconcat("text=", text, NULL);
    g_autoptr(GArray) matches = wt_page_query(page, selector, deadline, NULL);
    int room = PLAIN_LIMIT;
    for (guint i = 0; matches && i < matches->len && room > 0; i++) {
        const WtElement *element = &g_array_index(matches, WtElement, i);
        g_autoptr(cJSON) item = element->visible && element->frame == page->main
                                    ? wt_element_survey(element, deadline, NULL)
                                    : NULL;
        room -= item != NULL;
        if (item && !*wt_json_text(item, "role") &&
            !has_selector(items, wt_json_text(item, "selector")))
            wt_json_push(items, "%j", item);
    }
}

static void add_panes(cJSON *items, WtFrame *frame, const WtDeadline *deadline)
{
    g_autoptr(cJSON) handles =
        wt_frame_call(frame, WT_VIEW_MODULE, "findPanes", deadline, NULL, NULL);
    g_autofree char *prefix = wt_json_first(handles) ? wt_frame_name(frame, deadline, NULL) : NULL;
    WT_JSON_EACH(handle, prefix ? handles : NULL) {
        WtElement pane = { frame, frame->document, handle->valueint, .visible = true };
        g_autoptr(cJSON) item = wt_element_survey(&pane, deadline, NULL);
        g_autofree char *selector = g_strconcat(prefix, wt_json_text(item, "selector"), NULL);
        g_autofree char *name = wt_mask_clip(wt_json_text(item, "name"), 60);
        if (item)
            wt_json_push(items, "{selector:%s,role:%s,name:%s}", selector, WT_VIEW_PANE, name);
    }
}

static cJSON *survey(WtPage *page, const char *words, const WtDeadline *deadline, GError **error)
{
    cJSON *items = wt_page_survey(page, NULL, false, deadline, error);
    if (!items || !words)
        return items;
    g_autofree char *text = wt_literal_protect(words);
    /* Past a survey's limit, only a narrower one reaches. */
    if (cJSON_GetArraySize(items) >= WT_SURVEY_LIMIT) {
        g_autofree char *scope =
            g_strdup_printf(":is(a, button, label, summary, li, tr):has-text(\"%s\"), "
                            "[aria-label*=\"%s\" i], [placeholder*=\"%s\" i]",
                            text, text, text);
        cJSON_Delete(items);
        items = wt_page_survey(page, scope, false, deadline, error);
    }
    if (items)
        add_plain_text(items, page, text, deadline);
    return items;
}

static bool read_page(WtView *view, WtPage *page, const char *words, const WtDeadline *deadline,
                      GError **error)
{
    view->items = survey(page, words, deadline, error);
    g_autoptr(GPtrArray) frames =
        view->items ? wt_page_list_shown_frames(page, deadline, error) : NULL;
    if (!frames)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    view->middle_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_EACH(WtFrame, frame, frames) {
        g_autoptr(cJSON) read =
            wt_frame_call(frame, WT_VIEW_MODULE, "readForModel", deadline, error, NULL);
        if (!read)
            return false;
        if (!frame->parent)
            wt_text_set(&view->title, wt_json_text(read, "title"));
        g_string_append_printf(text, "%s\n", wt_json_text(read, "text"));
        WT_JSON_EACH(line, wt_json_get(read, "middleRows"))
            g_hash_table_add(view->middle_rows, g_strdup(cJSON_GetStringValue(line)));
        add_panes(view->items, frame, deadline);
    }
    view->url = g_strdup(wt_page_get_url(page));
    view->text = g_string_free(g_steal_pointer(&text), FALSE);
    return true;
}

WtView *wt_view_take(WtRun *run, const char *words, GError **error)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    for (;;) {
        g_autoptr(WtView) view = g_new0(WtView, 1);
        g_autoptr(GError) cause = NULL;
        if (read_page(view, wt_run_get_page(run), words, &deadline, &cause)) {
            view->words = g_strdup(words);
            WT_EACH(const WtPage, page, wt_context_get_pages(wt_run_get_context(run)))
                view->tabs += !page->closed;
            wt_view_print(view, run);
            return g_steal_pointer(&view);
        }
        if (!wt_error_is(cause, WT_ERROR_STALE) || !wt_run_await_change(run, &deadline, NULL)) {
            wt_fail_with(error, &cause);
            return NULL;
        }
    }
}

WtView *wt_view_take_when_quiet(WtRun *run, const char *words, GError **error)
{
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->settle_ms);
    return wt_run_settle(run, &deadline, error) ? wt_view_take(run, words, error) : NULL;
}

void wt_view_free(WtView *view)
{
    if (!view)
        return;
    cJSON_Delete(view->items);
    g_free(view->url);
    g_free(view->title);
    g_free(view->text);
    g_free(view->printed);
    g_free(view->words);
    g_clear_pointer(&view->middle_rows, g_hash_table_unref);
    g_free(view);
}
