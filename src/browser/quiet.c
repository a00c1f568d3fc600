#include "browser/quiet.h"

#include "browser/internal.h"
#include "browser/script.h"

/* How often a state that raises no event is looked at again. */
#define GLANCE_MS 50
/* A shorter wait is not worth filling with other work. */
#define LULL_MS 30
/* A refresh that is this late has been called off, or gave no page. */
#define REFRESH_GRACE_MS 1000

typedef struct {
    WtContext *context;
    guint activity;
} Mark;

static bool has_activity(void *data)
{
    const Mark *mark = data;
    return mark->context->activity != mark->activity;
}

static bool await_activity(WtContext *context, int ms, const WtDeadline *deadline, GError **error)
{
    WtDeadline soon = wt_deadline_within(deadline, ms);
    return wt_context_wait_a_while(context, has_activity, &(Mark){ context, context->activity },
                                   &soon, error);
}

guint wt_context_get_activity(const WtContext *context)
{
    return context->activity;
}

void wt_page_disturb(WtPage *page)
{
    page->state->pulsed_at = 0;
}

/* A copy, since the pages' own lists change in any wait. page's main frame is the first. */
static GPtrArray *list_frames(WtPage *page, bool all_tabs)
{
    GPtrArray *frames = g_ptr_array_copy(page->frames, NULL, NULL);
    WT_EACH(WtPage, other, page->context->pages)
        if (all_tabs && other != page && !other->closed && other->profile == page->profile)
            g_ptr_array_extend(frames, other->frames, NULL, NULL);
    return frames;
}

/* Sets *busy_ms to how long the frames are sure to stay busy, or to -1 if they are quiet. */
static bool take_pulse(WtPage *page, const WtQuiet *quiet, int *busy_ms, const WtDeadline *deadline,
                       GError **error)
{
    *busy_ms = -1;
    bool undisturbed = page->state->pulsed_at == page->context->activity;
    page->state->pulsed_at = page->context->activity;
    g_autoptr(GPtrArray) frames = list_frames(page, quiet->thorough);
    WT_EACH(WtFrame, frame, frames) {
        bool front = frame == page->main;
        if (!front &&
            (!wt_frame_is_live(frame) || frame->navigating || frame->page->main->navigating))
            continue;
        g_autoptr(GError) cause = NULL;
        g_autoptr(cJSON) pulse = wt_frame_call(
            frame, NULL, "pulse", deadline, &cause, "[%d,%b,%b,%b,%b]", quiet->horizon_ms,
            quiet->thorough, front, undisturbed, quiet->ignores_tints);
        if (wt_error_is(cause, WT_ERROR_STALE) || wt_json_get(pulse, "busy")) {
            *busy_ms = wt_json_int(pulse, "ms");
            return true;
        }
        if (cause)
            return wt_fail_with(error, &cause);
        const struct WtFrameState *state = frame->state;
        if (state->refresh_ms <= quiet->horizon_ms &&
            wt_now_ms() < state->refresh_at + REFRESH_GRACE_MS) {
            *busy_ms = GLANCE_MS;
            return true;
        }
    }
    return true;
}

static bool has_requests(WtContext *context, WtAwait classes)
{
    g_autoptr(GPtrArray) open = wt_network_list_awaited(context, classes);
    return open->len > 0;
}

bool wt_page_await_quiet(WtPage *page, const WtQuiet *quiet, const WtDeadline *deadline,
                         GError **error)
{
    WtContext *context = page->context;
    bool had_lull = false;
    for (gint64 patience = (gint64)quiet->patience_ms * 1000;
         patience > 0 && !wt_deadline_passed(deadline);) {
        if (!wt_page_await_document(page, deadline, error))
            return false;
        if (page->closed)
            return true;
        if (has_requests(context, quiet->requests)) {
            if (!await_activity(context, GLANCE_MS, deadline, error))
                return false;
            continue;
        }
        gint64 began = g_get_monotonic_time();
        Mark mark = { context, context->activity };
        int busy_ms;
        WtDeadline look = quiet->answer_ms ? wt_deadline_in(quiet->answer_ms) : *deadline;
        if (!take_pulse(page, quiet, &busy_ms, &look, error))
            return false;
        bool stirred = quiet->thorough
                           ? has_activity(&mark)
                           : page->main->navigating || has_requests(context, quiet->requests);
        if (busy_ms < 0 && !stirred)
            return true;

        if (busy_ms >= LULL_MS && !stirred && quiet->on_lull && !had_lull) {
            had_lull = true;
            quiet->on_lull(quiet->data);
            continue;
        }
        /* A timer can be cancelled, so a long one is looked at on the way. */
        if (busy_ms > 0 && !stirred &&
            !await_activity(context, MIN(busy_ms, 2 * GLANCE_MS), deadline, error))
            return false;
        patience -= g_get_monotonic_time() - began;
    }
    if (quiet->gave_up)
        *quiet->gave_up = true;
    if (wt_deadline_passed(deadline) && has_requests(context, quiet->requests))
        return wt_fail(error, WT_ERROR_TIMEOUT, "requests were still open after %d ms",
                       deadline->limit_ms);
    return wt_page_await_document(page, deadline, error);
}

bool wt_page_await_change(WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) changed =
        wt_frame_call(page->main, NULL, "untilChange", deadline, &cause, "[%d]", GLANCE_MS);
    if (wt_error_is(cause, WT_ERROR_STALE))
        return await_activity(page->context, GLANCE_MS, deadline, error);
    return changed || wt_fail_with(error, &cause);
}

bool wt_context_is_dormant(WtContext *context, int calm_ms, const WtDeadline *deadline)
{
    WT_EACH(const WtSession, session, context->sessions)
        if (!session->gone && !session->has_frames)
            return false;
    Mark mark = { context, context->activity };
    WT_EACH(WtPage, page, context->pages) {
        g_autoptr(GPtrArray) frames = list_frames(page, false);
        WT_EACH(WtFrame, frame, frames) {
            if (wt_network_is_open(context) || frame->navigating || frame->refresh_due)
                return false;
            g_autoptr(cJSON) dormant =
                wt_frame_call(frame, NULL, "isDormant", deadline, NULL, "[%d,%d]",
                              wt_deadline_left_ms(deadline), calm_ms);
            if (!cJSON_IsTrue(dormant))
                return false;
        }
    }
    return !has_activity(&mark);
}
