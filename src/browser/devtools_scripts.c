/* The debugger and the profiler of browser/devtools.h. */
#include "base/json_scan.h"
#include "browser/devtools.h"
#include "browser/internal.h"
#include "browser/remote_value.h"

typedef struct {
    WtOnVariable on_variable;
    void *data;
} VariablesQuestion;

typedef struct {
    WtOnCounts on_counts;
    void *data;
} CountsQuestion;

void wt_debugger_enable(WtSession *session)
{
    wt_session_send(session, "Debugger.enable", NULL);
}

void wt_debugger_disable(WtSession *session)
{
    wt_session_send(session, "Debugger.disable", NULL);
}

void wt_debugger_report_scripts(WtSession *session, const WtDeadline *deadline)
{
    wt_debugger_disable(session);
    cJSON_Delete(wt_session_call(session, deadline, NULL, "Debugger.enable", NULL));
}

void wt_debugger_add_script(WtSession *session, const char *asset)
{
    wt_session_add_script(session, asset);
}

void wt_debugger_pause_on_throws(WtSession *session, bool pauses)
{
    wt_session_send(session, "Debugger.setPauseOnExceptions", "{state:%s}",
                    pauses ? "all" : "none");
}

void wt_debugger_ignore_scripts(WtSession *session, const char *const *patterns)
{
    cJSON *list = cJSON_CreateArray();
    for (const char *const *pattern = patterns; *pattern; pattern++)
        wt_json_push(list, "%s", *pattern);
    wt_session_send(session, "Debugger.setBlackboxPatterns", "{patterns:%J,skipAnonymous:true}",
                    list);
}

void wt_debugger_ask_source(WtSession *session, const char *script_id, WtOnText on_source,
                            void *data)
{
    wt_session_ask_text(session, "Debugger.getScriptSource",
                        wt_json_new("{scriptId:%s}", script_id), "scriptSource", on_source, data);
}

char *wt_debugger_read_source(WtSession *session, const char *script_id, const WtDeadline *deadline)
{
    g_autoptr(cJSON) reply = wt_session_call(session, deadline, NULL, "Debugger.getScriptSource",
                                             "{scriptId:%s}", script_id);
    return g_strdup(wt_json_string(reply, "scriptSource"));
}

static void on_variables_reply(WtSession *session G_GNUC_UNUSED, const cJSON *reply, void *data)
{
    const VariablesQuestion *question = data;
    WT_JSON_EACH(property, wt_json_get(reply, "result")) {
        const cJSON *value = wt_json_get(property, "value");
        if (!value || wt_json_is(value, "type", "function"))
            continue;
        g_autofree char *text = wt_remote_describe(value, true);
        question->on_variable(wt_json_text(property, "name"), text, question->data);
    }
}

void wt_debugger_ask_variables(WtSession *session, const WtScope *scope, WtOnVariable on_variable,
                               void *data)
{
    VariablesQuestion question = { on_variable, data };
    wt_session_ask(session, on_variables_reply, g_memdup2(&question, sizeof question), g_free,
                   "Runtime.getProperties", "{objectId:%s,ownProperties:true,generatePreview:true}",
                   scope->object_id);
}

char *wt_pause_describe_thrown(const WtPause *pause)
{
    return wt_remote_describe(wt_json_get(pause->event, "data"), false);
}

cJSON *wt_pause_list_frames(const WtPause *pause, GHashTable *urls_by_script_id)
{
    g_autoptr(cJSON) call_frames = cJSON_Duplicate(wt_json_get(pause->event, "callFrames"), true);
    WT_JSON_EACH(frame, urls_by_script_id ? call_frames : NULL) {
        const char *url =
            g_hash_table_lookup(urls_by_script_id, wt_json_text(frame, "location.scriptId"));
        wt_json_set(frame, "{url?:%s}", url);
    }
    return wt_remote_list_frames(call_frames);
}

void wt_profiler_start(WtSession *session, bool blocks)
{
    wt_session_send(session, "Profiler.enable", NULL);
    wt_session_send(session, "Profiler.startPreciseCoverage", "{callCount:true,detailed:%b}",
                    blocks);
}

void wt_profiler_stop(WtSession *session)
{
    wt_session_send(session, "Profiler.disable", NULL);
}

void wt_profiler_bypass_cache(WtSession *session)
{
    wt_session_send(session, "Network.setCacheDisabled", "{cacheDisabled:true}");
}

void wt_profiler_await_turn(WtSession *session, const WtDeadline *deadline)
{
    cJSON_Delete(wt_session_call(session, deadline, NULL, "Runtime.evaluate", "{expression:'0'}"));
}

static void clear_counts(void *data)
{
    WtScriptCounts *counts = data;
    g_free(counts->script_id);
    g_free(counts->url);
}

static void on_counts_reply(WtSession *session, const cJSON *reply, void *data)
{
    const CountsQuestion *question = data;
    g_autofree char *printed = cJSON_IsRaw(reply) ? NULL : wt_json_print(reply);
    const char *entries = wt_json_scan_member(printed ? printed : reply->valuestring, "result");
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WtScriptCounts));
    g_array_set_clear_func(all, clear_counts);
    for (WtJsonScan entry = wt_json_scan_open(entries); wt_json_scan_next(&entry);) {
        WtScriptCounts counts = { wt_json_scan_string(wt_json_scan_member(entry.value, "scriptId")),
                                  wt_json_scan_string(wt_json_scan_member(entry.value, "url")),
                                  wt_json_scan_member(entry.value, "functions") };
        if (counts.script_id && counts.url)
            g_array_append_val(all, counts);
        else
            clear_counts(&counts);
    }
    question->on_counts(session, reply ? all : NULL, question->data);
}

void wt_profiler_take(WtSession *session, WtOnCounts on_counts, void *data)
{
    CountsQuestion question = { on_counts, data };
    wt_session_ask_large(session, on_counts_reply, g_memdup2(&question, sizeof question), g_free,
                         "Profiler.takePreciseCoverage");
}
