/* The clock of browser/surroundings.h. inpage/main-clock.js keeps it in each page and worker. */
#include "base/assets.h"
#include "browser/internal.h"
#include "browser/script.h"
#include "browser/surroundings.h"

#define SCRIPT "inpage/main-clock.js"

/* An expression that gives an order to the clock, and is a promise of its end. */
static char *write_order(const char *name, double ms)
{
    return g_strdup_printf("((detail) => (dispatchEvent(new CustomEvent('web-tester-clock', "
                           "{ detail })), detail.done))({ %s: %.0f })",
                           name, ms);
}

/* Such scripts run in the order in which they were added, so the latest offset counts. */
static void set_for_new_documents(WtSession *session, bool also_now)
{
    g_autofree char *order = write_order("offsetMs", session->context->clock.offset_ms);
    wt_session_send(session, "Page.addScriptToEvaluateOnNewDocument",
                    "{source:%s,runImmediately:%b}", order, also_now);
}

void wt_session_install_clock(WtSession *session)
{
    if (session->has_frames) {
        wt_session_add_script(session, SCRIPT);
        set_for_new_documents(session, true);
        return;
    }
    /* A worker that has yet to start does not take orders, so its offset goes in first. */
    g_autofree char *source =
        g_strdup_printf("self.webTesterOffsetMs = %.0f; %s\n//# sourceURL=" WT_SCRIPT_SCHEME SCRIPT,
                        session->context->clock.offset_ms, wt_asset_get(SCRIPT));
    wt_session_send(session, "Runtime.evaluate", "{expression:%s}", source);
}

void wt_context_start_clock(WtContext *context, double offset_ms)
{
    context->altered = context->clock.started = true;
    context->clock.offset_ms = offset_ms;
    WT_EACH(WtSession, session, context->sessions)
        if (!session->gone)
            wt_session_install_clock(session);
}

bool wt_context_has_clock(const WtContext *context)
{
    return context->clock.started;
}

bool wt_context_advance_clock(WtContext *context, double ms, const WtDeadline *deadline,
                              GError **error)
{
    g_autofree char *order = write_order("skipMs", ms);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(int));
    context->clock.offset_ms += ms;
    WT_EACH(WtSession, session, context->sessions) {
        if (!session->gone && session->has_frames)
            set_for_new_documents(session, false);
        /* A service worker that has gone to sleep would never answer, so none is awaited. */
        else if (!session->gone)
            wt_session_send(session, "Runtime.evaluate", "{expression:%s}", order);
    }
    WT_EACH(WtFrame, frame, context->frames) {
        if (frame->detached || !wt_frame_is_live(frame) || !frame->main_world)
            continue;
        int call = wt_session_start(frame->session, "Runtime.evaluate",
                                    "{expression:%s,uniqueContextId:%s,awaitPromise:true}", order,
                                    frame->state->main_id);
        g_array_append_val(calls, call);
    }
    for (guint i = 0; i < calls->len; i++) {
        /* A timer may well lead to another page, as one that signs out does. */
        g_autoptr(GError) cause = NULL;
        if (!wt_context_confirm(context, g_array_index(calls, int, i), deadline, &cause) &&
            !wt_error_is(cause, WT_ERROR_STALE))
            return wt_fail_with(error, &cause);
    }
    return true;
}
