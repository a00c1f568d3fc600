/* Runs the timers that are still pending at the end of a run, to find the errors that they throw.
 * It comes after all evidence has been taken; inpage/main-hook.js does the work. */
#include "browser/script.h"
#include "run/internal.h"
#include "run/recorders.h"

#define AHEAD_MS 10000

static bool may_look_ahead(const WtRun *run)
{
    return wt_run_is_users_flow(run) && !run->options->keeps_clock && run->page &&
           run->state == WT_RUN_GOING && !wt_run_has_failed(run) &&
           !wt_policy_excuses(run->policy, WT_KIND_LATE_ERRORS, "") &&
           !wt_policy_excuses(run->policy, WT_KIND_PAGE_ERRORS, "");
}

/* The frames of the current tab that have such timers. The caller frees the array. */
static GPtrArray *list_frames_with_timers(WtRun *run, const WtDeadline *deadline)
{
    GPtrArray *due = g_ptr_array_new();
    g_autoptr(GPtrArray) frames = g_ptr_array_copy(wt_run_get_page(run)->frames, NULL, NULL);
    WT_EACH(WtFrame, frame, frames) {
        if (!wt_frame_is_live(frame) || frame->navigating)
            continue;
        g_autoptr(cJSON) pending =
            wt_frame_call(frame, NULL, "hasTimersWithin", deadline, NULL, "[%d]", AHEAD_MS);
        if (cJSON_IsTrue(pending))
            g_ptr_array_add(due, frame);
    }
    return due;
}

/* What a server or a worker might yet say could call off a timer that would otherwise throw. */
static bool may_get_message(const WtRun *run)
{
    WT_EACH(const WtSession, session, wt_context_get_sessions(run->context))
        if (!session->gone && !session->has_frames)
            return true;
    return wt_network_is_open(run->context);
}

void wt_run_look_ahead(WtRun *run)
{
    if (!may_look_ahead(run))
        return;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(GPtrArray) frames = list_frames_with_timers(run, &deadline);
    if (!frames->len)
        return;
    bool is_waiting = may_get_message(run) || run->page->frames->len > 1;
    int errors = wt_console_count_events(run->console);
    if (!wt_intercept_cut_off(run->context, true, &deadline))
        return;
    wt_console_hear_late_errors(run->console, true);
    WT_EACH(WtFrame, frame, frames)
        cJSON_Delete(wt_frame_call(frame, NULL, "lookAhead", &deadline, NULL, "[%d,%b]", AHEAD_MS,
                                   is_waiting));
    wt_console_hear_late_errors(run->console, false);
    if (wt_console_count_events(run->console) == errors)
        return;
    /* Source maps load through the browser. The page's own timers and calls stay stopped. */
    wt_intercept_cut_off(run->context, false, &deadline);
    WT_TELL_FEATURES(late_errors_found, run);
}
