/* --deep: the variables at each throw. Frameworks catch an error and report it later, so every
 * throw is looked at, and those that nobody heard of are dropped at the end. */
#include "base/mask.h"
#include "base/private.h"
#include "browser/devtools.h"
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
    cJSON *earlier; /* those of the last part, whose variables may still be on their way */
    GHashTable *reasons;
    GHashTable *script_urls; /* for each session, a table of URLs by script id */
};

static void on_session(WtSession *session, void *data G_GNUC_UNUSED)
{
    wt_debugger_enable(session);
    wt_debugger_pause_on_throws(session, true);
}

static void on_script(WtSession *session, const WtParsedScript *script, void *data)
{
    struct WtDeep *deep = data;
    GHashTable *urls = g_hash_table_lookup(deep->script_urls, session);
    if (!urls) {
        urls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(deep->script_urls, session, urls);
    }
    if (*script->url)
        g_hash_table_insert(urls, g_strdup(script->id), g_strdup(script->url));
}

static void on_variable(const char *name, const char *value, void *variables)
{
    if (cJSON_GetArraySize(variables) >= VARIABLES_READ)
        return;
    /* A string comes in quotes. */
    size_t length = strlen(value);
    g_autofree char *string = *value == '"' && length > 1 ? g_strndup(value + 1, length - 2) : NULL;
    g_autofree char *shown = string && wt_is_token(name, string) ? wt_mask_named(name, string)
                                                                 : wt_mask_clip(value, VALUE_LIMIT);
    cJSON_AddStringToObject(variables, name, shown);
}

static void on_pause(WtSession *session, const WtPause *pause, void *data)
{
    struct WtDeep *deep = data;
    if (!pause->is_throw)
        return;
    g_autofree char *described = wt_pause_describe_thrown(pause);
    described[strcspn(described, "\n")] = '\0';
    g_autofree char *reason = wt_mask_clip(described, 1000);
    /* The first throw of an error is where it arose. */
    if (g_hash_table_size(deep->reasons) >= THROWS_SEEN ||
        !g_hash_table_add(deep->reasons, g_strdup(reason)))
        return;
    cJSON *frames = wt_pause_list_frames(pause, g_hash_table_lookup(deep->script_urls, session));
    const cJSON *top = frames->child;
    g_autofree char *location = wt_remote_name_location(frames);
    cJSON *entry = wt_json_push(
        deep->throws,
        "{reason:%s,functionName:%s,location:%s,scopes:[],timestamp:%f,step:%d,frames:%J}", reason,
        *wt_json_text(top, "functionName") ? wt_json_text(top, "functionName") : "(anonymous)",
        location, wt_now_ms(), deep->run->acting_step, frames);
    int count = 0;
    for (guint i = 0; i < pause->scopes->len; i++) {
        const WtScope *scope = &g_array_index(pause->scopes, WtScope, i);
        const char *type = scope->type;
        if (!g_strv_contains((const char *[]){ "local", "closure", "block", "catch", NULL },
                             type) ||
            count++ >= SCOPES_READ)
            continue;
        cJSON *kept = wt_json_push(wt_json_get(entry, "scopes"), "{type:%s,vars:{}}",
                                   g_str_equal(type, "closure") ? type : "local");
        wt_debugger_ask_variables(session, scope, on_variable, wt_json_get(kept, "vars"));
    }
}

struct WtDeep *wt_deep_new(WtRun *run)
{
    static const WtDevtoolsObserver observer = {
        .session_started = on_session,
        .script_parsed = on_script,
        .paused = on_pause,
    };
    struct WtDeep *deep = g_new0(struct WtDeep, 1);
    deep->run = run;
    deep->throws = cJSON_CreateArray();
    deep->reasons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    deep->script_urls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    wt_devtools_observe(run->context, &observer, deep);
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

void wt_deep_restart(struct WtDeep *deep)
{
    cJSON_Delete(deep->earlier);
    deep->earlier = deep->throws;
    deep->throws = cJSON_CreateArray();
    g_hash_table_remove_all(deep->reasons);
}

void wt_deep_free(struct WtDeep *deep)
{
    cJSON_Delete(deep->earlier);
    cJSON_Delete(deep->throws);
    g_hash_table_unref(deep->reasons);
    g_hash_table_unref(deep->script_urls);
    g_free(deep);
}
