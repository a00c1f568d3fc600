/* The events of browser/devtools.h, and its timing. */
#include "browser/devtools.h"

#include "browser/internal.h"

typedef struct {
    const WtDevtoolsObserver *observer;
    void *data;
} Subscriber;

static void on_session(WtSession *session, void *data)
{
    const Subscriber *subscriber = data;
    if (subscriber->observer->session_started)
        subscriber->observer->session_started(session, subscriber->data);
}

static void on_script(const Subscriber *subscriber, WtSession *session, const cJSON *params)
{
    WtParsedScript script = {
        .id = wt_json_text(params, "scriptId"),
        .url = wt_json_text(params, "url"),
        .map_url = wt_json_string(params, "sourceMapURL"),
        .hash = wt_json_text(params, "hash"),
        .length = wt_json_int(params, "length"),
        .start_line = wt_json_int(params, "startLine"),
        .start_column = wt_json_int(params, "startColumn"),
    };
    subscriber->observer->script_parsed(session, &script, subscriber->data);
}

static void on_pause(const Subscriber *subscriber, WtSession *session, const cJSON *params)
{
    const cJSON *call_frames = wt_json_get(params, "callFrames");
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(WtCallFrame));
    WT_JSON_EACH(item, call_frames) {
        WtCallFrame frame = {
            .function_name = wt_json_text(item, "functionName"),
            .script_id = wt_json_text(item, "location.scriptId"),
            .line = wt_json_int(item, "location.lineNumber"),
            .column = wt_json_int(item, "location.columnNumber"),
        };
        g_array_append_val(frames, frame);
    }
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(WtScope));
    WT_JSON_EACH(item, wt_json_get(wt_json_first(call_frames), "scopeChain")) {
        WtScope scope = { wt_json_text(item, "type"), wt_json_text(item, "object.objectId") };
        g_array_append_val(scopes, scope);
    }
    bool is_rejection = wt_json_is(params, "reason", "promiseRejection");
    WtPause pause = {
        .is_throw = is_rejection || wt_json_is(params, "reason", "exception"),
        .is_rejection = is_rejection,
        .is_uncaught = wt_json_true(params, "data.uncaught"),
        .frames = frames,
        .scopes = scopes,
        .event = params,
    };
    subscriber->observer->paused(session, &pause, subscriber->data);
}

static void on_sheet(const Subscriber *subscriber, WtSession *session, const cJSON *header)
{
    if (!wt_json_is(header, "origin", "regular"))
        return;
    WtStyleSheet sheet = {
        .id = wt_json_text(header, "styleSheetId"),
        .url = wt_json_text(header, "sourceURL"),
        .map_url = wt_json_string(header, "sourceMapURL"),
        .is_inline = wt_json_true(header, "isInline"),
        .owner_node = wt_json_int(header, "ownerNode"),
    };
    subscriber->observer->sheet_added(session, &sheet, subscriber->data);
}

static bool keeps_opener(const cJSON *params)
{
    WT_JSON_EACH(feature, wt_json_get(params, "windowFeatures"))
        if (!g_strcmp0(feature->valuestring, "noopener"))
            return false;
    return true;
}

static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    const Subscriber *subscriber = data;
    const WtDevtoolsObserver *observer = subscriber->observer;
    if (observer->script_parsed && g_str_equal(method, "Debugger.scriptParsed"))
        on_script(subscriber, session, params);
    else if (observer->paused && g_str_equal(method, "Debugger.paused"))
        on_pause(subscriber, session, params);
    else if (observer->sheet_added && g_str_equal(method, "CSS.styleSheetAdded"))
        on_sheet(subscriber, session, wt_json_get(params, "header"));
    else if (observer->tab_opening && g_str_equal(method, "Page.windowOpen"))
        observer->tab_opening(keeps_opener(params), subscriber->data);
}

void wt_devtools_observe(WtContext *context, const WtDevtoolsObserver *observer, void *data)
{
    static const WtListener listener = { on_session, on_event };
    Subscriber subscriber = { observer, data };
    wt_context_subscribe(context, &listener, &subscriber, sizeof subscriber);
}

void wt_timing_start(WtPage *page)
{
    wt_session_send(page->session, "Performance.enable", NULL);
}

WtTaskTimes wt_timing_read(WtPage *page, const WtDeadline *deadline)
{
    g_autoptr(cJSON) reply =
        wt_session_call(page->session, deadline, NULL, "Performance.getMetrics", NULL);
    WtTaskTimes times = { 0 };
    WT_JSON_EACH(metric, wt_json_get(reply, "metrics")) {
        if (wt_json_is(metric, "name", "TaskDuration"))
            times.by_clock_ms = wt_json_number(metric, "value") * 1000;
        else if (wt_json_is(metric, "name", "ThreadTime"))
            times.on_core_ms = wt_json_number(metric, "value") * 1000;
    }
    return times;
}
