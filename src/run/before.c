#include "run/before.h"

#include "browser/pointer.h"
#include "run/evidence.h"
#include "run/internal.h"

#define MODULE "inpage/pictured.js"

static bool keeps_pictures(const WtRun *run)
{
    return run->options->evidence & WT_EVIDENCE_PICTURES && run->folder;
}

void wt_before_note_picture(WtRun *run, const char *name)
{
    WtFrame *frame = wt_run_get_page(run)->main;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    if (keeps_pictures(run) && run->state < WT_RUN_NO_PAGE && run->flow->steps->len &&
        wt_frame_is_live(frame))
        cJSON_Delete(wt_frame_call(frame, MODULE, "notePicture", &deadline, NULL, "[%s]", name));
}

/* {box, picture?} in the tab's own document, or NULL if the element is not on the screen. */
static cJSON *locate(const WtElement *element, const WtDeadline *deadline)
{
    g_autoptr(cJSON) place =
        wt_element_call(element, MODULE, "locateOnScreen", deadline, NULL, "[null]");
    for (WtFrame *frame = element->frame; frame->parent; frame = frame->parent) {
        g_autoptr(cJSON) inner = g_steal_pointer(&place);
        WtElement owner;
        if (!wt_json_get(inner, "box") || !wt_frame_get_owner(frame, &owner, deadline, NULL))
            return NULL;
        place = wt_element_call(&owner, MODULE, "locateOnScreen", deadline, NULL, "[%j]",
                                wt_json_get(inner, "box"));
    }
    return wt_json_get(place, "box") ? g_steal_pointer(&place) : NULL;
}

static void on_aim(const WtElement *element, const WtPoint *point, const WtDeadline *deadline,
                   void *data)
{
    WtRun *run = data;
    /* A step may aim several times, as a drag does. Only the first is before its input. A step
     * that scrolls has done its work by the time that it aims. */
    if (!run->entry || wt_json_get(run->entry, "before") ||
        wt_json_is(run->entry, "step.kind", "scrollTo"))
        return;
    g_autoptr(cJSON) place = locate(element, deadline);
    if (!place)
        return;
    cJSON *before = wt_json_new("{screenshot?:%s,target:%j}", wt_json_string(place, "picture"),
                                wt_json_get(place, "box"));
    if (point)
        wt_json_set(before, "{point:{x:%d,y:%d}}", (int)(point->x * point->scale),
                    (int)(point->y * point->scale));
    g_autofree char *stem =
        g_strdup_printf("steps/%02d.before", run->earlier_steps + run->step_number);
    if (!wt_json_get(before, "screenshot"))
        wt_evidence_picture(run, WT_PICTURE_JPEG, stem, before, "screenshot", NULL);
    wt_json_set(run->entry, "{before:%J}", before);
}

void wt_before_follow(WtRun *run)
{
    wt_page_observe_aims(run->page, keeps_pictures(run) ? on_aim : NULL, run);
}
