#include "features/assist/fence.h"

#include "base/url.h"
#include "features/assist/view.h"

cJSON *wt_fence_list_origins(WtRun *run)
{
    cJSON *origins = wt_run_list_trusted_origins(run);
    g_autofree char *current = wt_url_origin(wt_page_get_url(wt_run_get_page(run)));
    if (current)
        cJSON_InsertItemInArray(origins, 0, cJSON_CreateString(current));
    return origins;
}

static bool refuse(const char *what, const char *url, GError **error)
{
    g_autofree char *origin = wt_url_origin(url);
    return wt_fail(error, WT_ERROR_FAILED, "%s another origin (%s), where the model may not go",
                   what, origin ? origin : "no web page");
}

bool wt_fence_check_url(const cJSON *origins, const char *url, GError **error)
{
    return wt_origins_include(origins, url) || refuse("ended up on", url, error);
}

bool wt_fence_check_element(WtRun *run, const cJSON *origins, const char *selector,
                            const WtDeadline *deadline, GError **error)
{
    g_autoptr(GArray) elements = wt_page_query(wt_run_get_page(run), selector, deadline, error);
    for (guint i = 0; elements && i < elements->len; i++) {
        /* A frame with no origin in its address, such as about:srcdoc, has its parent's. */
        for (const WtFrame *frame = g_array_index(elements, WtElement, i).frame; frame;
             frame = frame->parent) {
            g_autofree char *origin = wt_url_origin(frame->url);
            if (origin && !wt_origins_include(origins, origin))
                return refuse("is on", origin, error);
        }
    }
    return elements != NULL;
}

bool wt_fence_perform(WtRun *run, const cJSON *origins, const WtStep *step, GError **error)
{
    WtFrame *frame = wt_run_get_page(run)->main;
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->step_ms);
    g_autoptr(cJSON) raised =
        wt_frame_call(frame, WT_VIEW_MODULE, "raiseFence", &deadline, error, "[%j]", origins);
    if (!raised)
        return false;
    g_autoptr(GError) cause = NULL;
    wt_run_perform_step(run, step, &cause);
    deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) stopped =
        wt_frame_call(frame, WT_VIEW_MODULE, "lowerFence", &deadline, NULL, NULL);
    if (cJSON_IsString(stopped))
        return refuse("leads to", stopped->valuestring, error);
    return !cause || wt_fail_with(error, &cause);
}
