/* --deep: the variables at each throw. Frameworks catch an error and report it later, so every
 * throw is looked at, and those that nobody heard of are dropped at the end. */
#include "base/mask.h"
#include "browser/remote_value.h"
#include "run/internal.h"
#include "run/recorders.h"

#define THROWS_SEEN 500
#define THROWS_KEPT 25
#define SCOPES_READ 3
#define VARIABLES_READ 40
#define VALUE_LIMIT 200

struct WtDeep {
    WtRun *run;
    cJSON *throws;
    GHashTable *reasons;
    GHashTable *script_urls; /* by session and script: a paused frame names no URL */
};

static void on_session(WtSession *session, void *data G_GNUC_UNUSED)
{
    wt_session_send(session, "Debugger.enable", NULL);
    wt_session_send(session, "Debugger.setPauseOnExceptions", "{state:'all'}");
}

static void on_variables(WtSession *session G_GNUC_UNUSED, const cJSON *reply, void *variables)
{
    int count = 0;
    WT_JSON_EACH(property, wt_json_get(reply, "result")) {
        const cJSON *value = wt_json_get(property, "value");
        if (!value || wt_json_is(value, "type", "function") || count++ >= VARIABLES_READ)
            continue;
        g_autofree char *text = wt_remote_describe(value, true);
        g_autofree char *shown = wt_mask_clip(text, VALUE_LIMIT);
        cJSON_AddStringToObject(variables, wt_json_text(property, "name"), shown);
    }
}

static char *name_script(const WtSession *session, const char *id)
{
    return g_strjoin(" ", session->id, id, NULL);
}

static void add_throw(struct WtDeep *deep, WtSession *session, const cJSON *params)
{
    g_autofree char *described = wt_remote_describe(wt_json_get(params, "data"), false);
    described[strcspn(described, "\n")] = '\0';
    g_autofree char *reason = wt_mask_clip(described, 1000);
    /* The first throw of an error is where it arose. */
    if (g_hash_table_size(deep->reasons) >= THROWS_SEEN ||
        !g_hash_table_add(deep->reasons, g_strdup(reason)))
        return;
    g_autoptr(cJSON) call_frames = cJSON_Duplicate(wt_json_get(params, "callFrames"), true);
    WT_JSON_EACH(frame, call_frames) {
        g_autofree char *key = name_script(session, wt_json_text(frame, "location.scriptId"));
        wt_json_set(frame, "{url?:%s}", g_hash_table_lookup(deep->script_urls, key));
    }
    cJSON *frames = wt_remote_list_frames(call_frames);
    const cJSON *top = frames->child;
    g_autofree char *location = wt_remote_name_location(frames);
    cJSON *entry = wt_json_push(
        deep->throws,
        "{reason:%s,functionName:%s,location:%s,scopes:[],timestamp:%f,step:%d,frames:%J}", reason,
        *wt_json_text(top, "functionName") ? wt_json_text(top, "functionName") : "(anonymous)",
        location, wt_now_ms(), deep->run->step_number, frames);
    int count = 0;
    WT_JSON_EACH(scope, wt_json_get(wt_json_first(call_frames), "scopeChain")) {
        const char *type = wt_json_text(scope, "type");
        if (!g_strv_contains((const char *[]){ "local", "closure", "block", "catch", NULL },
                             type) ||
            count++ >= SCOPES_READ)
            continue;
        cJSON *kept = wt_json_push(wt_json_get(entry, "scopes"), "{type:%s,vars:{}}",
                                   g_str_equal(type, "closure") ? type : "local");
        wt_session_ask(session, on_variables, wt_json_get(kept, "vars"), NULL,
                       "Runtime.getProperties",
                       "{objectId:%s,ownProperties:true,generatePreview:true}",
                       wt_json_text(scope, "object.objectId"));
    }
}

static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    struct WtDeep *deep = data;
    if (g_str_equal(method, "Debugger.scriptParsed") && *wt_json_text(params, "url"))
        g_hash_table_insert(deep->script_urls,
                            name_script(session, wt_json_text(params, "scriptId")),
                            g_strdup(wt_json_text(params, "url")));
    else if (g_str_equal(method, "Debugger.paused") &&
             (wt_json_is(params, "reason", "exception") ||
              wt_json_is(params, "reason", "promiseRejection")))
        add_throw(deep, session, params);
}

struct WtDeep *wt_deep_new(WtRun *run)
{
    static const WtListener listener = { on_session, on_event };
    struct WtDeep *deep = g_new(struct WtDeep, 1);
    deep->run = run;
    deep->throws = cJSON_CreateArray();
    deep->reasons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    deep->script_urls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    wt_context_listen(run->context, &listener, deep);
    return deep;
}

static bool was_heard(const cJSON *result, const char *reason)
{
    WT_JSON_EACH(error, wt_json_get(result, "pageErrors"))
        if (strstr(wt_json_text(error, "message"), reason))
            return true;
    WT_JSON_EACH(line, wt_json_get(result, "console.entries"))
        if (wt_json_is(line, "type", "error") && strstr(wt_json_text(line, "text"), reason))
            return true;
    return false;
}

void wt_deep_finish(struct WtDeep *deep)
{
    cJSON *result = deep->run->result;
    int count = 0;
    WT_JSON_EACH(entry, deep->throws)
        if (was_heard(result, wt_json_text(entry, "reason")) && count++ < THROWS_KEPT)
            wt_json_push(wt_json_ensure_array(result, "deepErrors"), "%j", entry);
    WT_JSON_EACH(error, wt_json_get(result, "pageErrors"))
        if (wt_json_true(error, "rejection"))
            wt_json_push(wt_json_ensure_array(result, "unhandledRejections"), "%s",
                         wt_json_text(error, "message"));
}

void wt_deep_free(struct WtDeep *deep)
{
    cJSON_Delete(deep->throws);
    g_hash_table_unref(deep->reasons);
    g_hash_table_unref(deep->script_urls);
    g_free(deep);
}
