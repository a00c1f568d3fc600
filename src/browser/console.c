#include "browser/console.h"

#include "browser/internal.h"
#include "browser/remote_value.h"

typedef struct {
    const WtConsoleObserver *observer;
    void *data;
} Subscriber;

static void on_caught(const Subscriber *subscriber, const cJSON *call)
{
    const cJSON *catcher = cJSON_GetArrayItem(wt_json_get(call, "args"), 1);
    const cJSON *thrown = cJSON_GetArrayItem(wt_json_get(call, "args"), 2);
    g_autofree char *text = wt_remote_describe(thrown, false);
    g_autoptr(cJSON) frames = wt_remote_list_frames(wt_json_get(call, "stackTrace.callFrames"));
    WtPageError error = { text, wt_json_text(thrown, "description"), .frames = frames };
    if (subscriber->observer->caught)
        subscriber->observer->caught(&error, wt_json_text(catcher, "value"), subscriber->data);
}

static void on_console_call(const Subscriber *subscriber, const cJSON *call)
{
    if (wt_json_is(wt_json_first(wt_json_get(call, "args")), "value", "web-tester-crash")) {
        on_caught(subscriber, call);
        return;
    }
    g_autofree char *text = wt_remote_format(wt_json_get(call, "args"));
    g_autoptr(cJSON) frames = wt_remote_list_frames(wt_json_get(call, "stackTrace.callFrames"));
    WtConsoleMessage message = {
        .type = wt_json_is(call, "type", "assert") ? "error" : wt_json_text(call, "type"),
        .text = text,
        .frames = frames,
    };
    subscriber->observer->message(&message, subscriber->data);
}

/* The network says nothing against code of the wrong type, or with the wrong digest. */
static char *find_refused_code(const cJSON *entry)
{
    static const char *const refusals[] = {
        "Refused to apply style from '",
        "Refused to execute script from '",
        "Failed to find a valid digest in the 'integrity' attribute for resource '",
    };
    const char *text = wt_json_text(entry, "text");
    if (g_str_has_prefix(text, "Failed to load module script"))
        return g_strdup(wt_json_string(entry, "url"));
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        const char *url = wt_text_after(text, refusals[i]);
        if (url)
            return g_strndup(url, strcspn(url, "'"));
    }
    return NULL;
}

/* A log entry is a message from the browser itself, such as a blocked request. */
static void on_log_entry(const Subscriber *subscriber, const WtSession *session, const cJSON *entry)
{
    /* A worker's messages also arrive on its own session. */
    if (wt_json_is(entry, "source", "worker"))
        return;
    g_autoptr(cJSON) frames = wt_remote_list_frames(wt_json_get(entry, "stackTrace.callFrames"));
    if (!frames->child)
        wt_json_push(frames, "{functionName:'',url:%s,line:%d,column:1}",
                     wt_json_text(entry, "url"),
                     wt_json_get(entry, "lineNumber") ? wt_json_int(entry, "lineNumber") + 1 : 0);
    const char *text = wt_json_text(entry, "text");
    g_autofree char *refused_url = find_refused_code(entry);
    bool cut_off = session->context->was_offline && strstr(text, "ERR_INTERNET_DISCONNECTED");
    bool is_verbose = wt_json_is(entry, "level", "verbose");
    WtConsoleMessage message = {
        .type = is_verbose ? "debug" : wt_json_text(entry, "level"),
        .text = text,
        .frames = frames,
        .refused_url = refused_url,
        /* The network log already has the failed requests, and it is our own scripts that are
         * blocked in a frame that allows none. */
        .is_noise = cut_off || g_str_has_prefix(text, "Failed to load resource") ||
                    g_str_has_prefix(text, "Blocked script execution"),
        .is_verbose = is_verbose,
    };
    subscriber->observer->message(&message, subscriber->data);
}

static char *name_rejection(const WtSession *session, const cJSON *details)
{
    return g_strdup_printf("%s %d", session->id, wt_json_int(details, "exceptionId"));
}

static bool is_from_our_world(const WtSession *session, const cJSON *details)
{
    WT_EACH(const WtFrame, frame, session->has_frames ? session->page->frames : NULL)
        if (frame->session == session && frame->own_world &&
            frame->own_world == wt_json_int(details, "executionContextId"))
            return true;
    return false;
}

static void on_exception(const Subscriber *subscriber, const WtSession *session,
                         const cJSON *details)
{
    if (is_from_our_world(session, details))
        return;
    const cJSON *thrown = wt_json_get(details, "exception");
    g_autofree char *text =
        thrown ? wt_remote_describe(thrown, false) : g_strdup(wt_json_text(details, "text"));
    g_autoptr(cJSON) frames = wt_remote_list_frames(wt_json_get(details, "stackTrace.callFrames"));
    const char *url = wt_json_string(details, "url");
    g_autoptr(cJSON) place = NULL;
    bool rejected = strstr(wt_json_text(details, "text"), "(in promise)") != NULL;
    /* Where Chromium knows no place, it names the very start of the document. Only a script that
     * could not be parsed fails there. */
    bool at_start = !wt_json_int(details, "lineNumber") && !wt_json_int(details, "columnNumber");
    bool unparsed = !rejected && wt_json_is(thrown, "className", "SyntaxError");
    if (url && !g_str_has_prefix(url, WT_SCRIPT_SCHEME) && (!at_start || unparsed))
        place = wt_json_new("{functionName:'',url:%s,line:%d,column:%d,scriptId:%s}", url,
                            wt_json_int(details, "lineNumber") + 1,
                            wt_json_int(details, "columnNumber") + 1,
                            wt_json_text(details, "scriptId"));
    g_autofree char *rejection_id = rejected ? name_rejection(session, details) : NULL;
    WtPageError error = { text, wt_json_text(thrown, "description"), frames, place, rejection_id };
    subscriber->observer->error(&error, subscriber->data);
}

static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    const Subscriber *subscriber = data;
    const WtConsoleObserver *observer = subscriber->observer;
    if (observer->message && g_str_equal(method, "Runtime.consoleAPICalled")) {
        on_console_call(subscriber, params);
    } else if (observer->message && g_str_equal(method, "Log.entryAdded")) {
        on_log_entry(subscriber, session, wt_json_get(params, "entry"));
    } else if (observer->error && g_str_equal(method, "Runtime.exceptionThrown")) {
        on_exception(subscriber, session, wt_json_get(params, "exceptionDetails"));
    } else if (observer->rejection_handled && g_str_equal(method, "Runtime.exceptionRevoked")) {
        g_autofree char *rejection_id = name_rejection(session, params);
        observer->rejection_handled(rejection_id, subscriber->data);
    } else if (observer->dialog_opened && g_str_equal(method, "Page.javascriptDialogOpening")) {
        observer->dialog_opened(wt_json_text(params, "type"), wt_json_text(params, "message"),
                                subscriber->data);
    } else if (observer->dialog_closed && g_str_equal(method, "Page.javascriptDialogClosed")) {
        observer->dialog_closed(wt_json_true(params, "result"), subscriber->data);
    } else if (observer->crashed && g_str_equal(method, "Inspector.targetCrashed") &&
               session->crashed) {
        observer->crashed(g_str_equal(session->type, "page"), subscriber->data);
    }
}

void wt_console_observe(WtContext *context, const WtConsoleObserver *observer, void *data)
{
    static const WtListener listener = { .event = on_event };
    Subscriber subscriber = { observer, data };
    wt_context_subscribe(context, &listener, &subscriber, sizeof subscriber);
}

void wt_console_release_values(WtContext *context)
{
    WT_EACH(WtSession, session, wt_context_get_sessions(context))
        if (!session->gone)
            wt_session_send(session, "Runtime.releaseObjectGroup", "{objectGroup:'console'}");
}
