/* The permissions, the position, the connection and the clipboard of browser/surroundings.h. */
#include "browser/surroundings.h"

#include "browser/internal.h"

/* inpage/main-clipboard.js takes this function out of the page's sight. */
#define COPIED_BINDING "webTesterCopied"

typedef struct {
    double latitude, longitude;
} Position;

typedef struct {
    WtOnText on_copied;
    void *data;
} ClipboardObserver;

static void grant(WtSession *session, void *name)
{
    if (session->page && session->page->session == session)
        wt_session_send(session->context->root, "Browser.setPermission",
                        "{permission:{name:%s},setting:'granted',browserContextId:%s}",
                        (const char *)name, session->page->profile);
}

void wt_context_grant_permission(WtContext *context, const char *name)
{
    static const WtListener listener = { .session_started = grant };
    context->altered = true;
    wt_context_subscribe(context, &listener, name, strlen(name) + 1);
}

static void place(WtSession *session, void *data)
{
    const Position *position = data;
    if (session->page && session->page->session == session)
        wt_session_send(session, "Emulation.setGeolocationOverride",
                        "{latitude:%f,longitude:%f,accuracy:10}", position->latitude,
                        position->longitude);
}

void wt_context_set_position(WtContext *context, double latitude, double longitude)
{
    static const WtListener listener = { .session_started = place };
    wt_context_grant_permission(context, "geolocation");
    wt_context_subscribe(context, &listener, &(Position){ latitude, longitude }, sizeof(Position));
}

bool wt_session_is_offline(const WtSession *session)
{
    const WtProfile *profile = wt_context_find_profile(session->context, session->profile);
    return profile && profile->offline;
}

void wt_session_send_connection(WtSession *session)
{
    wt_session_send(session, "Network.emulateNetworkConditions",
                    "{offline:%b,latency:0,downloadThroughput:-1,uploadThroughput:-1}",
                    wt_session_is_offline(session));
}

bool wt_page_set_offline(WtPage *page, bool offline, const WtDeadline *deadline, GError **error)
{
    WtContext *context = page->context;
    context->altered = true;
    context->was_offline |= offline;
    wt_context_find_profile(context, page->profile)->offline = offline;
    WT_EACH(WtSession, session, context->sessions)
        if (!session->gone && !g_strcmp0(session->profile, page->profile))
            wt_session_send_connection(session);
    return wt_page_ping(page, deadline, error);
}

static void watch_clipboard(WtSession *session, void *data G_GNUC_UNUSED)
{
    if (!session->has_frames)
        return;
    wt_session_send(session, "Runtime.addBinding", "{name:%s}", COPIED_BINDING);
    wt_session_add_script(session, "inpage/main-clipboard.js");
}

static void on_binding(WtSession *session G_GNUC_UNUSED, const char *method, const cJSON *params,
                       void *data)
{
    const ClipboardObserver *observer = data;
    if (g_str_equal(method, "Runtime.bindingCalled") && wt_json_is(params, "name", COPIED_BINDING))
        observer->on_copied(wt_json_text(params, "payload"), observer->data);
}

void wt_clipboard_observe(WtContext *context, WtOnText on_copied, void *data)
{
    static const WtListener listener = { watch_clipboard, on_binding };
    context->altered = true;
    wt_context_subscribe(context, &listener, &(ClipboardObserver){ on_copied, data },
                         sizeof(ClipboardObserver));
}
