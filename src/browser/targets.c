/* Tabs, out-of-process frames and workers: each is set up while it is paused. */
#include "base/assets.h"
#include "browser/internal.h"

static const char *const scripts[] = {
    "inpage/main-hook.js", "inpage/main-crashes.js", "inpage/dom.js",  "inpage/wheel.js",
    "inpage/clips.js",     "inpage/paint.js",        "inpage/seen.js", "inpage/aria.js",
    "inpage/select.js",    "inpage/reach.js",        "inpage/act.js",  "inpage/pulse.js"
};

static void send_metrics(WtPage *page)
{
    const WtDevice *device = &page->context->device;
    bool upright = device->mobile && page->height >= page->width;
    wt_session_send(page->session, "Emulation.setDeviceMetricsOverride",
                    "{width:%d,height:%d,screenWidth:%d,screenHeight:%d,deviceScaleFactor:%f,"
                    "mobile:%b,screenOrientation:{type:%s,angle:%d}}",
                    page->width, page->height, page->width, page->height, device->scale,
                    device->mobile, upright ? "portraitPrimary" : "landscapePrimary",
                    device->mobile && !upright ? 90 : 0);
}

void wt_page_resize(WtPage *page, int width, int height)
{
    page->state->pulsed_at = 0;
    page->width = width;
    page->height = height;
    send_metrics(page);
}

static void emulate(WtSession *session)
{
    const WtContext *context = session->context;
    wt_user_agent_apply(session);
    if (!session->has_frames)
        return;
    if (context->any_certificate)
        wt_session_send(session, "Security.setIgnoreCertificateErrors", "{ignore:true}");
    if (context->device.touch)
        wt_session_send(session, "Emulation.setTouchEmulationEnabled",
                        "{enabled:true,maxTouchPoints:5}");
    wt_session_send(session, "Emulation.setEmulatedMedia",
                    "{features:[{name:'prefers-color-scheme',value:%s},"
                    "{name:'prefers-reduced-motion',value:%s}]}",
                    context->color_scheme ? context->color_scheme : "light",
                    context->reduced_motion ? "reduce" : "");
    if (context->locale)
        wt_session_send(session, "Emulation.setLocaleOverride", "{locale:%s}", context->locale);
    if (context->timezone)
        wt_session_send(session, "Emulation.setTimezoneOverride", "{timezoneId:%s}",
                        context->timezone);
}

void wt_session_run_in_worker(WtSession *session, const char *asset)
{
    g_autofree char *source =
        g_strconcat(wt_asset_get(asset), "\n//# sourceURL=" WT_SCRIPT_SCHEME, asset, NULL);
    wt_session_send(session, "Runtime.evaluate", "{expression:%s}", source);
}

static void set_up(WtSession *session)
{
    if (session->has_frames) {
        wt_session_send(session, "Page.enable", NULL);
        wt_frames_catch_up(session);
        wt_session_send(session, "Page.setLifecycleEventsEnabled", "{enabled:true}");
        /* A file dialog would stay open for ever. */
        wt_session_send(session, "Page.setInterceptFileChooserDialog", "{enabled:true}");
    }
    wt_session_send(session, "Runtime.enable", NULL);
    wt_session_send(session, "Network.enable", "{maxPostDataSize:65536}");
    wt_session_send(session, "Log.enable", NULL);
    if (wt_session_is_offline(session))
        wt_session_send_connection(session);
    if (session->context->clock.started)
        wt_session_install_clock(session);
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        wt_session_add_script(session, scripts[i]);
    if (!session->has_frames)
        wt_session_run_in_worker(session, "inpage/main-crashes.js");
    wt_guard_set_up(session);
    emulate(session);
    wt_intercept_apply(session, true);
    /* Shared and service workers come through the browser's own session, and only once. */
    wt_session_send(session, "Target.setAutoAttach",
                    "{autoAttach:true,waitForDebuggerOnStart:true,flatten:true,"
                    "filter:[{type:'iframe'},{type:'worker'}]}");
}

static void add_page(WtSession *session, const cJSON *target)
{
    WtContext *context = session->context;
    WtPage *page = session->page = g_new0(WtPage, 1);
    page->context = context;
    page->session = session;
    page->state = g_new0(struct WtPageState, 1);
    page->frames = g_ptr_array_new();
    page->main = wt_frame_new(page, NULL, session->target_id, session);
    page->profile = wt_context_find_profile(context, wt_json_text(target, "browserContextId"))->id;
    WT_EACH(WtPage, other, context->pages)
        if (wt_json_is(target, "openerId", other->session->target_id))
            page->opener = other;
    g_ptr_array_add(context->pages, page);
    wt_page_resize(page, context->device.width, context->device.height);
    /* A page that has stalled could no longer be asked for this. */
    wt_session_send(session, "Performance.enable", NULL);
    wt_session_send(session, "Emulation.setFocusEmulationEnabled", "{enabled:true}");
}

void wt_page_destroy(WtPage *page)
{
    g_free(page->state->stub_url);
    cJSON_Delete(page->state->drag);
    g_free(page->state);
    g_ptr_array_unref(page->frames);
    g_free(page);
}

static void attach(WtSession *parent, const cJSON *params)
{
    WtContext *context = parent->context;
    const cJSON *target = wt_json_get(params, "targetInfo");
    WtSession *session = wt_session_new(context, wt_json_text(params, "sessionId"), target);
    session->page = parent->page;
    context->activity++;
    if (g_str_equal(session->type, "page")) {
        add_page(session, target);
    } else if (session->has_frames && session->page) {
        WtFrame *frame = wt_context_find_frame(context, session->target_id);
        WtFrame *above = wt_context_find_frame(context, wt_json_string(target, "parentFrameId"));
        if (frame)
            wt_frame_move(frame, session);
        else
            wt_frame_new(session->page, above ? above : session->page->main, session->target_id,
                         session);
    } else if (!g_str_has_suffix(session->type, "worker")) {
        /* The browser's own interface, and the like. */
        session->gone = true;
    }
    if (!session->gone) {
        set_up(session);
        wt_session_announce(session);
    }
    wt_session_send(session, "Runtime.runIfWaitingForDebugger", NULL);
}

static void end_session(WtSession *session)
{
    session->gone = true;
    session->context->activity++;
    g_hash_table_remove(session->context->sessions_by_id, session->id);
    wt_session_fail_calls(session);
    wt_network_drop_session(session);
    WtPage *page = session->page;
    if (page && page->session == session) {
        page->closed = true;
        wt_frame_detach(page->main);
        /* A closed tab's frames and workers get no word of their own. */
        WT_EACH(WtSession, other, session->context->sessions)
            if (other->page == page && !other->gone)
                end_session(other);
    }
}

static void answer_dialog(WtSession *session, const cJSON *params)
{
    WtContext *context = session->context;
    bool leaving = session->page->state->leaving_asked = wt_json_is(params, "type", "beforeunload");
    if (context->person)
        return;
    bool armed = context->dialog.armed && !session->page->muted;
    bool accept = armed ? context->dialog.accept : leaving || wt_json_is(params, "type", "alert");
    const char *text = armed ? context->dialog.text : NULL;
    wt_session_send(session, "Page.handleJavaScriptDialog", "{accept:%b,promptText:%s}", accept,
                    text ? text : wt_json_text(params, "defaultPrompt"));
    context->dialog.armed &= !armed;
}

void wt_context_arm_dialog(WtContext *context, bool accept, const char *text)
{
    context->dialog.armed = true;
    context->dialog.accept = accept;
    wt_text_set(&context->dialog.text, text);
}

void wt_targets_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (g_str_equal(method, "Target.attachedToTarget")) {
        attach(session, params);
    } else if (g_str_equal(method, "Target.detachedFromTarget")) {
        WtSession *child = g_hash_table_lookup(session->context->sessions_by_id,
                                               wt_json_text(params, "sessionId"));
        if (child)
            end_session(child);
    } else if (g_str_equal(method, "Inspector.targetCrashed")) {
        /* A worker that merely stops says the same. */
        session->crashed = session->has_frames;
        wt_session_fail_calls(session);
        wt_network_drop_session(session);
    } else if (g_str_equal(method, "Inspector.targetReloadedAfterCrash")) {
        session->crashed = false;
        wt_session_send(session, "Runtime.runIfWaitingForDebugger", NULL);
    } else if (g_str_equal(method, "Page.javascriptDialogOpening")) {
        answer_dialog(session, params);
    } else if (g_str_equal(method, "Page.javascriptDialogClosed")) {
        if (session->page->state->leaving_asked && !wt_json_true(params, "result"))
            wt_frame_end_navigation(session->page->main);
    }
}
