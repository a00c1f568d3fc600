#include "browser/downloads.h"

#include "browser/internal.h"

typedef struct {
    const char *folder;
    const WtDownloadObserver *observer;
    void *data;
} Subscriber;

static void on_session(WtSession *session, void *data)
{
    const Subscriber *subscriber = data;
    if (session->page && session->page->session == session)
        wt_session_send(wt_context_get_browser_session(session->context),
                        "Browser.setDownloadBehavior",
                        "{behavior:%s,downloadPath?:%s,browserContextId:%s,eventsEnabled:true}",
                        subscriber->folder ? "allowAndName" : "deny", subscriber->folder,
                        session->page->profile);
}

static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    const Subscriber *subscriber = data;
    const char *id = wt_json_text(params, "guid");
    if (g_str_equal(method, "Browser.downloadWillBegin") &&
        wt_context_find_frame(session->context, wt_json_string(params, "frameId")))
        subscriber->observer->started(id, wt_json_text(params, "url"),
                                      wt_json_text(params, "suggestedFilename"), subscriber->data);
    else if (g_str_equal(method, "Browser.downloadProgress") &&
             !wt_json_is(params, "state", "inProgress"))
        subscriber->observer->ended(id, wt_json_is(params, "state", "completed"), subscriber->data);
}

void wt_downloads_observe(WtContext *context, const char *folder,
                          const WtDownloadObserver *observer, void *data)
{
    static const WtListener listener = { on_session, on_event };
    Subscriber subscriber = { folder, observer, data };
    wt_context_subscribe(context, &listener, &subscriber, sizeof subscriber);
}
