#include "browser/script.h"

#include "base/assets.h"
#include "browser/internal.h"

/* A frame that has a document gets its worlds at once, or never. */
#define WORLD_MS 200

bool wt_frame_is_live(const WtFrame *frame)
{
    return frame->own_world && !frame->session->gone && !frame->session->crashed;
}

static bool has_worlds(void *data)
{
    const WtFrame *frame = data;
    return (frame->own_world && frame->main_world) || frame->detached || frame->session->crashed;
}

static bool await_worlds(WtFrame *frame, const WtDeadline *deadline, GError **error)
{
    WtDeadline soon = wt_deadline_within(deadline, WORLD_MS);
    if (!wt_frame_is_live(frame) &&
        !wt_context_wait_a_while(frame->page->context, has_worlds, frame,
                                 frame->parent ? &soon : deadline, error))
        return false;
    if (frame->session->crashed)
        return wt_fail(error, WT_ERROR_CRASHED, "the tab crashed");
    return wt_frame_is_live(frame) ||
           wt_fail(error, wt_deadline_passed(deadline) ? WT_ERROR_TIMEOUT : WT_ERROR_STALE,
                   "the page went away");
}

static char *describe_value(const cJSON *remote)
{
    const cJSON *value = wt_json_get(remote, "value");
    const char *description = wt_json_string(remote, "description");
    if (description)
        return g_strndup(description, strcspn(description, "\n"));
    return value ? wt_json_print(value) : g_strdup(wt_json_text(remote, "type"));
}

/* The RemoteObject of a reply, which it takes over. */
static cJSON *take_result(cJSON *reply, GError **error)
{
    g_autoptr(cJSON) owned = reply;
    const cJSON *thrown = wt_json_get(reply, "exceptionDetails.exception");
    if (!thrown)
        return cJSON_DetachItemFromObjectCaseSensitive(reply, "result");
    g_autofree char *message = describe_value(thrown);
    if (g_str_equal(message, "Error: web-tester: stale"))
        wt_fail(error, WT_ERROR_STALE, "the element left the page");
    else
        wt_fail(error, WT_ERROR_FAILED, "threw %s", message);
    return NULL;
}

static cJSON *take_value(cJSON *remote)
{
    g_autoptr(cJSON) owned = remote;
    if (!remote)
        return NULL;
    cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(remote, "value");
    return value ? value : wt_json_new("%s", wt_json_string(remote, "unserializableValue"));
}

static void load_modules(WtFrame *frame, const char *module)
{
    g_auto(GStrv) assets = g_strsplit(module ? module : "", " ", 0);
    for (char **asset = assets; *asset; asset++)
        if (!g_hash_table_contains(frame->session->scripts, *asset) &&
            g_hash_table_add(frame->state->modules, g_strdup(*asset)))
            wt_session_send(frame->session, "Runtime.evaluate",
                            "{expression:%s,uniqueContextId:%s}", wt_asset_get(*asset),
                            frame->state->own_id);
}

void wt_frame_load_library(WtFrame *frame, const char *source)
{
    wt_session_send(frame->session, "Runtime.evaluate", "{expression:%s,contextId:%d}", source,
                    frame->own_world);
}

cJSON *wt_frame_invoke(WtFrame *frame, const char *module, const char *function, cJSON *arguments,
                       bool by_value, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) owned = arguments;
    if (!await_worlds(frame, deadline, error))
        return NULL;
    load_modules(frame, module);
    /* A call that is terminated skips its `finally`, which is how stall.c knows of it. */
    g_autofree char *declaration =
        g_strdup_printf("(...values) => { self.inOwnCall = true; try { return %s(...values); } "
                        "finally { self.inOwnCall = false; } }",
                        function);
    cJSON *remote = take_result(
        wt_session_call(frame->session, deadline, error, "Runtime.callFunctionOn",
                        "{functionDeclaration:%s,uniqueContextId:%s,arguments:%J,returnByValue:%b,"
                        "awaitPromise:true}",
                        declaration, frame->state->own_id, g_steal_pointer(&owned), by_value),
        error);
    return by_value ? take_value(remote) : remote;
}

cJSON *wt_script_arguments(const char *shape, va_list values)
{
    g_autoptr(cJSON) list = shape ? wt_json_new_valist(shape, values) : NULL;
    cJSON *arguments = cJSON_CreateArray();
    while (list && list->child)
        wt_json_push(arguments, "{value:%J}", cJSON_DetachItemFromArray(list, 0));
    return arguments;
}

cJSON *wt_frame_call(WtFrame *frame, const char *module, const char *function,
                     const WtDeadline *deadline, GError **error, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    cJSON *arguments = wt_script_arguments(shape, values);
    va_end(values);
    return wt_frame_invoke(frame, module, function, arguments, true, deadline, error);
}

static cJSON *call_on(WtFrame *frame, const cJSON *remote, const char *declaration, bool by_value,
                      const WtDeadline *deadline, GError **error)
{
    return take_result(wt_session_call(frame->session, deadline, error, "Runtime.callFunctionOn",
                                       "{objectId:%s,functionDeclaration:%s,returnByValue:%b,"
                                       "awaitPromise:true,userGesture:true}",
                                       wt_json_text(remote, "objectId"), declaration, by_value),
                       error);
}

/* Whether script is the text of that function, perhaps in parentheses. */
static bool is_function_literal(const char *script, const cJSON *remote)
{
    const char *found = strstr(script, wt_json_text(remote, "description"));
    return wt_json_is(remote, "type", "function") && found &&
           found <= script + strspn(script, "( \t\r\n");
}

static cJSON *evaluate(WtFrame *frame, const char *script, const WtDeadline *deadline,
                       GError **error)
{
    if (!await_worlds(frame, deadline, error))
        return NULL;
    /* The console's mode allows `await` at the top, and a `let` that a later poll declares again.
     */
    g_autoptr(cJSON) remote = take_result(
        wt_session_call(frame->session, deadline, error, "Runtime.evaluate",
                        "{expression:%s,uniqueContextId:%s,replMode:true,awaitPromise:true}",
                        script, frame->state->main_id),
        error);
    if (wt_json_is(remote, "subtype", "promise"))
        return call_on(frame, remote, "function () { return this; }", false, deadline, error);
    /* Else `js=() => false` would hold, a function being truthy. A function that a script merely
     * assigns or names is left alone. */
    if (is_function_literal(script, remote))
        return call_on(frame, remote, "function () { return this(); }", false, deadline, error);
    return g_steal_pointer(&remote);
}

cJSON *wt_frame_evaluate_in_console(WtFrame *frame, const char *expression,
                                    const WtDeadline *deadline, GError **error)
{
    if (!await_worlds(frame, deadline, error))
        return NULL;
    return take_value(
        take_result(wt_session_call(frame->session, deadline, error, "Runtime.evaluate",
                                    "{expression:%s,uniqueContextId:%s,includeCommandLineAPI:true,"
                                    "returnByValue:true}",
                                    expression, frame->state->main_id),
                    error));
}

cJSON *wt_frame_evaluate(WtFrame *frame, const char *script, const WtDeadline *deadline,
                         GError **error)
{
    g_autoptr(cJSON) remote = evaluate(frame, script, deadline, error);
    if (!wt_json_get(remote, "objectId"))
        return take_value(g_steal_pointer(&remote));
    /* Nodes, dates, errors and cycles have no useful JSON form. */
    bool plain = wt_json_is(remote, "type", "object") &&
                 (!wt_json_get(remote, "subtype") || wt_json_is(remote, "subtype", "array") ||
                  wt_json_is(remote, "subtype", "proxy"));
    /* The fields of a DOMRect and its like are getters, which only their toJSON gives. */
    const char *as_data = "function () { return JSON.parse(JSON.stringify(this, "
                          "(key, value) => typeof value === 'bigint' ? `${value}n` : value)); }";
    cJSON *value = plain ? take_value(call_on(frame, remote, as_data, true, deadline, NULL)) : NULL;
    return value ? value : wt_json_new("%s", wt_json_text(remote, "description"));
}

bool wt_frame_test(WtFrame *frame, const char *script, bool *truthy, char **shown,
                   const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) remote = evaluate(frame, script, deadline, error);
    if (!remote)
        return false;
    static const char *const falsy[] = { "false", "0",    "-0",        "0n", "NaN",
                                         "\"\"",  "null", "undefined", NULL };
    /* `form.checkValidity` without its call would hold for every form. */
    bool is_function = wt_json_is(remote, "type", "function");
    *shown = is_function ? g_strdup("a function; call it, or test it with typeof")
                         : describe_value(remote);
    *truthy = !is_function && (wt_json_get(remote, "objectId") || !g_strv_contains(falsy, *shown));
    return true;
}
