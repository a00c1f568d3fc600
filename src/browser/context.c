#include "base/assets.h"
#include "browser/internal.h"

typedef struct {
    WtSession *session;
    WtOnReply on_reply; /* without it, the reply waits for wt_context_await */
    void *data;
    GDestroyNotify destroy;
    bool done;
    cJSON *reply; /* NULL where the session ended first */
} Call;

typedef struct {
    const WtListener *listener;
    void *data;
} Listening;

typedef struct {
    const char *key;
    WtOnText on_text;
    void *data;
} TextQuestion;

/* What Chromium says when the document or node of a call has gone. */
static const char *const stale_messages[] = {
    "Cannot find context",
    "uniqueContextId not found",
    "context was destroyed",
    "navigated or closed",
    "Could not find object",
    "Could not find node",
    "No node with given id",
    "No node found",
    "does not belong to the document",
    "Session with given id",
    "Not attached to an active",
    "Promise was collected",
    "given id was not found",
    "given frameId is not found",
    "Target closed",
    "Cannot find default",
    "given id does not belong",
};

static void call_free(void *data)
{
    Call *call = data;
    if (call->destroy)
        call->destroy(call->data);
    cJSON_Delete(call->reply);
    g_free(call);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

static void listening_clear(void *data)
{
    g_free(((Listening *)data)->data);
}

static void session_free(void *data)
{
    WtSession *session = data;
    g_free(session->id);
    g_free(session->target_id);
    g_free(session->profile);
    g_free(session->type);
    g_hash_table_unref(session->scripts);
    g_free(session);
}

static void profile_free(void *data)
{
    WtProfile *profile = data;
    g_free(profile->id);
    g_hash_table_unref(profile->origins);
    cJSON_Delete(profile->backup);
    g_free(profile);
}

WtSession *wt_session_new(WtContext *context, const char *id, const cJSON *target)
{
    WtSession *session = g_new0(WtSession, 1);
    session->context = context;
    session->id = g_strdup(id);
    session->target_id = g_strdup(wt_json_text(target, "targetId"));
    session->profile = g_strdup(wt_json_text(target, "browserContextId"));
    session->type = g_strdup(wt_json_text(target, "type"));
    session->has_frames =
        g_str_equal(session->type, "page") || g_str_equal(session->type, "iframe");
    session->scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (id) {
        g_ptr_array_add(context->sessions, session);
        g_hash_table_insert(context->sessions_by_id, session->id, session);
    }
    return session;
}

WtContext *wt_context_new(WtBrowser *browser, const WtEmulation *emulation)
{
    WtContext *context = g_new0(WtContext, 1);
    context->browser = browser;
    context->mailbox = wt_mailbox_new(wt_browser_get_cdp(browser));
    context->sessions = g_ptr_array_new_with_free_func(session_free);
    context->pages = g_ptr_array_new_with_free_func((GDestroyNotify)wt_page_destroy);
    context->frames = g_ptr_array_new_with_free_func((GDestroyNotify)wt_frame_destroy);
    context->profiles = g_ptr_array_new_with_free_func(profile_free);
    context->sessions_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    context->frames_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    context->calls = g_hash_table_new_full(NULL, NULL, NULL, call_free);
    context->listeners = g_array_new(FALSE, FALSE, sizeof(Listening));
    g_array_set_clear_func(context->listeners, listening_clear);
    context->root = wt_session_new(context, NULL, NULL);
    context->device = *emulation->device;
    context->device.name = g_strdup(emulation->device->name);
    context->device.user_agent = g_strdup(emulation->device->user_agent);
    wt_user_agent_adopt_version(context, wt_browser_get_product(browser));
    context->color_scheme = g_strdup(emulation->color_scheme);
    context->locale = g_strdup(emulation->locale);
    context->timezone = g_strdup(emulation->timezone);
    context->test_id_attribute =
        g_strdup(emulation->test_id_attribute ? emulation->test_id_attribute : "data-testid");
    context->reduced_motion = emulation->reduced_motion;
    context->any_certificate = emulation->any_certificate;
    context->network = wt_network_new();
    context->intercept = wt_intercept_new();
    return context;
}

void wt_context_free(WtContext *context)
{
    WT_EACH(WtProfile, profile, context->profiles)
        wt_session_send(context->root, "Target.disposeBrowserContext", "{browserContextId:%s}",
                        profile->id);
    wt_mailbox_free(context->mailbox);
    g_hash_table_unref(context->calls);
    wt_network_free(context->network);
    wt_intercept_free(context->intercept);
    g_free(context->guarding);
    g_hash_table_unref(context->sessions_by_id);
    g_hash_table_unref(context->frames_by_id);
    g_ptr_array_unref(context->frames);
    g_ptr_array_unref(context->pages);
    g_ptr_array_unref(context->sessions);
    g_ptr_array_unref(context->profiles);
    g_array_unref(context->listeners);
    session_free(context->root);
    g_free(context->device.name);
    g_free(context->device.user_agent);
    g_free(context->color_scheme);
    g_free(context->locale);
    g_free(context->timezone);
    g_free(context->test_id_attribute);
    g_free(context->dialog.text);
    g_free(context->aborted);
    g_free(context);
}

WtBrowser *wt_context_get_browser(const WtContext *context)
{
    return context->browser;
}

WtSession *wt_context_get_browser_session(WtContext *context)
{
    return context->root;
}

const GPtrArray *wt_context_get_sessions(const WtContext *context)
{
    return context->sessions;
}

const GPtrArray *wt_context_get_pages(const WtContext *context)
{
    return context->pages;
}

WtFrame *wt_context_find_frame(const WtContext *context, const char *id)
{
    return id ? g_hash_table_lookup(context->frames_by_id, id) : NULL;
}

WtProfile *wt_context_find_profile(const WtContext *context, const char *id)
{
    WT_EACH(WtProfile, profile, context->profiles)
        if (!g_strcmp0(profile->id, id))
            return profile;
    return NULL;
}

void wt_context_subscribe(WtContext *context, const WtListener *listener, const void *state,
                          size_t size)
{
    Listening listening = { listener, g_memdup2(state, size) };
    g_array_append_val(context->listeners, listening);
    WT_EACH(WtSession, session, context->sessions)
        if (!session->gone && listener->session_started)
            listener->session_started(session, listening.data);
}

void wt_context_forget_listeners(WtContext *context)
{
    g_array_set_size(context->listeners, 0);
    g_hash_table_remove_all(context->calls);
    WT_EACH(WtSession, session, context->sessions)
        if (session->paused)
            wt_pauses_handle(session, "Debugger.paused");
    wt_network_forget(context);
    wt_context_abort(context, NULL);
    context->dialog.armed = false;
    context->held_modifiers = 0;
}

void wt_session_announce(WtSession *session)
{
    const GArray *listeners = session->context->listeners;
    for (guint i = 0; i < listeners->len; i++) {
        Listening listening = g_array_index(listeners, Listening, i);
        if (listening.listener->session_started)
            listening.listener->session_started(session, listening.data);
    }
}

static int send_valist(WtSession *session, const char *method,
                       WT_SHAPE(object or NULL) const char *shape, va_list values)
{
    return wt_mailbox_send(session->context->mailbox, session->id, method,
                           shape ? wt_json_new_valist(shape, values) : NULL);
}

static int expect_reply(int id, Call call)
{
    call.done = !call.on_reply && (call.session->gone || call.session->crashed);
    g_hash_table_insert(call.session->context->calls, GINT_TO_POINTER(id),
                        g_memdup2(&call, sizeof call));
    return id;
}

void wt_session_send(WtSession *session, const char *method, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    send_valist(session, method, shape, values);
    va_end(values);
}

void wt_session_ask(WtSession *session, WtOnReply on_reply, void *data, GDestroyNotify destroy,
                    const char *method, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    int id = send_valist(session, method, shape, values);
    va_end(values);
    expect_reply(id, (Call){ session, on_reply, data, .destroy = destroy });
}

void wt_session_ask_large(WtSession *session, WtOnReply on_reply, void *data,
                          GDestroyNotify destroy, const char *method)
{
    int id = wt_mailbox_send_for_text(session->context->mailbox, session->id, method);
    expect_reply(id, (Call){ session, on_reply, data, .destroy = destroy });
}

static void on_text_reply(WtSession *session G_GNUC_UNUSED, const cJSON *result, void *data)
{
    const TextQuestion *question = data;
    question->on_text(wt_json_string(result, question->key), question->data);
}

void wt_session_ask_text(WtSession *session, const char *method, cJSON *params, const char *key,
                         WtOnText on_text, void *data)
{
    TextQuestion question = { key, on_text, data };
    wt_session_ask(session, on_text_reply, g_memdup2(&question, sizeof question), g_free, method,
                   "%J", params);
}

int wt_session_start(WtSession *session, const char *method, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    int id = send_valist(session, method, shape, values);
    va_end(values);
    return expect_reply(id, (Call){ .session = session });
}

cJSON *wt_session_call(WtSession *session, const WtDeadline *deadline, GError **error,
                       const char *method, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    int id = send_valist(session, method, shape, values);
    va_end(values);
    return wt_context_await(session->context, expect_reply(id, (Call){ .session = session }),
                            deadline, error);
}

void wt_session_add_script(WtSession *session, const char *asset)
{
    if (!session->has_frames || !g_hash_table_add(session->scripts, g_strdup(asset)))
        return;
    g_autofree char *source =
        g_strconcat(wt_asset_get(asset), "\n//# sourceURL=" WT_SCRIPT_SCHEME, asset, NULL);
    wt_session_send(session, "Page.addScriptToEvaluateOnNewDocument",
                    "{source:%s,worldName?:%s,runImmediately:true}", source,
                    strstr(asset, "/main-") ? NULL : WT_WORLD);
}

/* Takes over reply. */
static void finish_call(WtContext *context, void *id, cJSON *reply)
{
    Call *call = g_hash_table_lookup(context->calls, id);
    if (!call || call->done) {
        cJSON_Delete(reply);
        return;
    }
    call->done = true;
    call->reply = reply;
    if (call->on_reply) {
        call->on_reply(call->session, wt_json_get(reply, "result"), call->data);
        g_hash_table_remove(context->calls, id);
    }
}

void wt_session_fail_calls(WtSession *session)
{
    g_autoptr(GList) ids = g_hash_table_get_keys(session->context->calls);
    for (GList *link = ids; link; link = link->next) {
        const Call *call = g_hash_table_lookup(session->context->calls, link->data);
        if (call && call->session == session)
            finish_call(session->context, link->data, NULL);
    }
}

static void dispatch(WtContext *context, const cJSON *event)
{
    const char *id = wt_json_string(event, "sessionId");
    WtSession *session = id ? g_hash_table_lookup(context->sessions_by_id, id) : context->root;
    const char *method = wt_json_text(event, "method");
    const cJSON *params = wt_json_get(event, "params");
    if (!session)
        return;
    wt_targets_handle(session, method, params);
    wt_frames_handle(session, method, params);
    wt_network_handle(session, method, params);
    wt_intercept_handle(session, method, params);
    wt_guard_handle(session, method, params);
    wt_pictures_handle(session, method, params);
    wt_input_handle(session, method, params);
    for (guint i = 0; !(session->page && session->page->muted) && i < context->listeners->len;
         i++) {
        Listening listening = g_array_index(context->listeners, Listening, i);
        if (listening.listener->event)
            listening.listener->event(session, method, params, listening.data);
    }
    wt_pauses_handle(session, method);
}

bool wt_context_wait(WtContext *context, bool (*done)(void *data), void *data,
                     const WtDeadline *deadline, GError **error)
{
    while (!context->aborted) {
        if (done && done(data))
            return true;
        g_autoptr(GError) cause = NULL;
        cJSON *message = wt_mailbox_take(context->mailbox, deadline, &cause);
        if (!message)
            return wt_error_is(cause, WT_ERROR_TOOL)
                       ? wt_browser_explain_loss(context->browser, error)
                       : wt_fail_with(error, &cause);
        if (wt_json_get(message, "id")) {
            finish_call(context, GINT_TO_POINTER(wt_json_int(message, "id")), message);
        } else {
            dispatch(context, message);
            cJSON_Delete(message);
        }
    }
    return wt_fail(error, WT_ERROR_FAILED, "%s", context->aborted);
}

bool wt_context_wait_a_while(WtContext *context, bool (*done)(void *data), void *data,
                             const WtDeadline *until, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return wt_context_wait(context, done, data, until, &cause) ||
           wt_error_is(cause, WT_ERROR_TIMEOUT) || wt_fail_with(error, &cause);
}

bool wt_context_pause(WtContext *context, const WtDeadline *until, GError **error)
{
    return wt_context_wait_a_while(context, NULL, NULL, until, error);
}

void wt_context_wake(WtContext *context)
{
    wt_mailbox_wake(context->mailbox);
}

void wt_context_abort(WtContext *context, const char *message)
{
    wt_text_set(&context->aborted, message);
}

bool wt_context_is_pending(const WtContext *context, int id)
{
    const Call *call = g_hash_table_lookup(context->calls, GINT_TO_POINTER(id));
    return call && !call->done;
}

static bool is_done(void *call)
{
    return ((Call *)call)->done;
}

static void fail_call(const Call *call, GError **error)
{
    const char *message = wt_json_text(call->reply, "error.message");
    bool stale = !call->reply;
    for (size_t i = 0; i < G_N_ELEMENTS(stale_messages); i++)
        stale |= strstr(message, stale_messages[i]) != NULL;
    if (call->session->crashed || strstr(message, "Target crashed"))
        wt_fail(error, WT_ERROR_CRASHED, "the tab crashed");
    else if (stale)
        wt_fail(error, WT_ERROR_STALE, "the page went away");
    else
        wt_fail(error, WT_ERROR_PROTOCOL, "the browser refused: %s", message);
}

cJSON *wt_context_await(WtContext *context, int id, const WtDeadline *deadline, GError **error)
{
    g_autoptr(Call) call = g_hash_table_lookup(context->calls, GINT_TO_POINTER(id));
    bool done = wt_context_wait(context, is_done, call, deadline, error);
    g_hash_table_steal(context->calls, GINT_TO_POINTER(id));
    cJSON *result = done ? cJSON_DetachItemFromObjectCaseSensitive(call->reply, "result") : NULL;
    if (done && !result)
        fail_call(call, error);
    return result;
}

bool wt_context_confirm(WtContext *context, int call, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) result = wt_context_await(context, call, deadline, error);
    return result != NULL;
}
