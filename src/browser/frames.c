/* The tree of frames, with each one's navigation and execution contexts, kept from events. */
#include "base/url.h"
#include "browser/internal.h"

/* A later refresh is a session's expiry, not a redirect. */
#define REFRESH_LIMIT_S 60

WtFrame *wt_frame_new(WtPage *page, WtFrame *parent, const char *id, WtSession *session)
{
    WtFrame *frame = g_new0(WtFrame, 1);
    frame->page = page;
    frame->parent = parent;
    frame->session = session;
    frame->id = g_strdup(id);
    frame->url = g_strdup("about:blank");
    frame->parsed = frame->loaded = true;
    frame->state = g_new0(struct WtFrameState, 1);
    frame->state->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_add(page->frames, frame);
    g_ptr_array_add(page->context->frames, frame);
    g_hash_table_replace(page->context->frames_by_id, frame->id, frame);
    return frame;
}

void wt_frame_destroy(WtFrame *frame)
{
    g_free(frame->state->main_id);
    g_free(frame->state->own_id);
    g_free(frame->state->pending_url);
    g_hash_table_unref(frame->state->modules);
    g_free(frame->state);
    g_free(frame->id);
    g_free(frame->url);
    g_free(frame->loader_id);
    g_free(frame->unreachable_url);
    g_free(frame);
}

static void detach_children(WtFrame *frame)
{
    GPtrArray *frames = frame->page->frames;
    for (guint i = 0; i < frames->len;) {
        WtFrame *other = frames->pdata[i];
        if (other->parent == frame)
            wt_frame_detach(other);
        else
            i++;
    }
}

void wt_frame_detach(WtFrame *frame)
{
    detach_children(frame);
    frame->detached = true;
    frame->main_world = frame->own_world = 0;
    wt_frame_end_navigation(frame);
    g_ptr_array_remove(frame->page->frames, frame);
    g_hash_table_remove(frame->page->context->frames_by_id, frame->id);
    wt_network_drop_frame(frame);
}

void wt_frame_move(WtFrame *frame, WtSession *session)
{
    if (frame->session != session)
        frame->main_world = frame->own_world = 0;
    frame->session = session;
}

void wt_frame_end_navigation(WtFrame *frame)
{
    frame->navigating = false;
    frame->state->requested_at = 0;
}

static void begin_navigation(WtFrame *frame, const cJSON *params, bool in_browser)
{
    frame->navigating = true;
    frame->state->requested_at = in_browser ? 0 : g_get_monotonic_time();
    wt_text_set(&frame->state->pending_url, wt_json_text(params, "url"));
    frame->page->context->activity++;
}

static void set_url(WtFrame *frame, const char *url, const char *fragment)
{
    g_autofree char *full = g_strconcat(url, fragment, NULL);
    frame->page->url_changes += !frame->parent && !g_str_equal(full, frame->url);
    wt_text_set(&frame->url, full);
    frame->page->context->activity++;
}

static void commit(WtSession *session, WtFrame *frame, const cJSON *params)
{
    const cJSON *info = wt_json_get(params, "frame");
    bool restored = wt_json_is(params, "type", "BackForwardCacheRestore");
    wt_frame_move(frame, session);
    if (!restored)
        detach_children(frame);
    set_url(frame, wt_json_text(info, "url"), wt_json_text(info, "urlFragment"));
    wt_text_set(&frame->loader_id, wt_json_text(info, "loaderId"));
    wt_text_set(&frame->unreachable_url, wt_json_string(info, "unreachableUrl"));
    frame->document++;
    frame->parsed = frame->loaded = restored;
    frame->refresh_due = false;
    frame->state->refresh_at = 0;
    wt_network_drop_frame(frame);
    wt_frame_end_navigation(frame);

    char *origin = wt_url_origin(frame->url);
    if (origin && g_str_has_prefix(origin, "http"))
        g_hash_table_add(wt_context_find_profile(session->context, frame->page->profile)->origins,
                         origin);
    else
        g_free(origin);
}

static void on_tree(WtSession *session, const cJSON *reply, void *data G_GNUC_UNUSED)
{
    const cJSON *tree = wt_json_get(reply, "frameTree");
    WtFrame *frame = wt_context_find_frame(session->context, wt_json_string(tree, "frame.id"));
    const char *url = wt_json_text(tree, "frame.url");
    if (!frame || !g_strcmp0(frame->loader_id, wt_json_text(tree, "frame.loaderId")) ||
        !strchr(url, '/'))
        return;
    commit(session, frame, tree);
}

void wt_frames_catch_up(WtSession *session)
{
    wt_session_ask(session, on_tree, NULL, NULL, "Page.getFrameTree", NULL);
}

static void add_world(WtSession *session, const cJSON *world)
{
    WtFrame *frame =
        wt_context_find_frame(session->context, wt_json_string(world, "auxData.frameId"));
    bool own = wt_json_is(world, "name", WT_WORLD);
    if (!frame || (!own && !wt_json_true(world, "auxData.isDefault")))
        return;
    wt_frame_move(frame, session);
    *(own ? &frame->own_world : &frame->main_world) = wt_json_int(world, "id");
    char **id = own ? &frame->state->own_id : &frame->state->main_id;
    if (own && !wt_json_is(world, "uniqueId", *id ? *id : ""))
        g_hash_table_remove_all(frame->state->modules);
    wt_text_set(id, wt_json_text(world, "uniqueId"));
}

/* With no id, all of the session's. */
static void remove_world(WtSession *session, const char *id)
{
    WT_EACH(WtFrame, frame, session->page->frames) {
        if (frame->session != session)
            continue;
        if (!id || !g_strcmp0(id, frame->state->main_id))
            frame->main_world = 0;
        if (!id || !g_strcmp0(id, frame->state->own_id))
            frame->own_world = 0;
    }
}

static void handle_progress(WtFrame *frame, const char *event, const cJSON *params)
{
    if (g_str_equal(event, "frameRequestedNavigation")) {
        if (wt_json_is(params, "disposition", "currentTab"))
            begin_navigation(frame, params, false);
    } else if (g_str_equal(event, "frameStartedNavigating")) {
        if (!g_str_has_suffix(wt_json_text(params, "navigationType"), "ameDocument"))
            begin_navigation(frame, params, true);
    } else if (g_str_equal(event, "frameScheduledNavigation")) {
        double delay = wt_json_number(params, "delay");
        frame->refresh_due |= delay > 0 && delay <= REFRESH_LIMIT_S;
        /* A page that refreshes itself is a poll, and would never be quiet. */
        if (delay > 0 && delay <= REFRESH_LIMIT_S && !wt_json_is(params, "url", frame->url)) {
            frame->state->refresh_ms = (int)(delay * 1000);
            frame->state->refresh_at = wt_now_ms() + delay * 1000;
        }
    } else if (g_str_equal(event, "navigatedWithinDocument")) {
        set_url(frame, wt_json_text(params, "url"), "");
        /* A page may tidy its address just after asking to leave. */
        if (!wt_network_loads_document(frame) && !g_strcmp0(frame->url, frame->state->pending_url))
            wt_frame_end_navigation(frame);
    } else if (g_str_equal(event, "frameStoppedLoading")) {
        frame->parsed = frame->loaded = true;
        if (!frame->state->requested_at && !wt_network_loads_document(frame))
            wt_frame_end_navigation(frame);
    } else if (g_str_equal(event, "lifecycleEvent") &&
               !g_strcmp0(frame->loader_id, wt_json_text(params, "loaderId"))) {
        frame->loaded |= wt_json_is(params, "name", "load");
        frame->parsed |= frame->loaded || wt_json_is(params, "name", "DOMContentLoaded");
    }
}

void wt_frames_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (!session->has_frames || !session->page)
        return;
    if (g_str_equal(method, "Runtime.executionContextCreated"))
        add_world(session, wt_json_get(params, "context"));
    else if (g_str_equal(method, "Runtime.executionContextDestroyed"))
        remove_world(session, wt_json_text(params, "executionContextUniqueId"));
    else if (g_str_equal(method, "Runtime.executionContextsCleared"))
        remove_world(session, NULL);

    const char *event = wt_text_after(method, "Page.");
    if (!event)
        return;
    const char *id =
        wt_json_string(params, g_str_equal(event, "frameNavigated") ? "frame.id" : "frameId");
    WtFrame *frame = wt_context_find_frame(session->context, id);
    if (g_str_equal(event, "frameAttached")) {
        WtFrame *parent =
            wt_context_find_frame(session->context, wt_json_string(params, "parentFrameId"));
        if (!frame && parent)
            wt_frame_new(session->page, parent, id, session);
    } else if (!frame) {
        return;
    } else if (g_str_equal(event, "frameNavigated")) {
        commit(session, frame, params);
    } else if (g_str_equal(event, "frameDetached")) {
        /* A swap moves the frame to another process. */
        if (!wt_json_is(params, "reason", "swap"))
            wt_frame_detach(frame);
    } else {
        handle_progress(frame, event, params);
    }
}
