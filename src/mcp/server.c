/* The MCP front end. One thread reads, and answers all but tool calls at once. Those run on the
 * main thread, one at a time, since an interrupt reaches every wait in the process. */
#include "base/interrupt.h"
#include "base/mask.h"
#include "base/progress.h"
#include "mcp/channel.h"
#include "mcp/tools.h"

#define HEARTBEAT_S 10

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    NO_SUCH_METHOD = -32601,
    INVALID_PARAMS = -32602,
    UNSUPPORTED_VERSION = -32022,
};

/* In this revision each request names its version, and there is no handshake. */
#define STATELESS_VERSION "2026-07-28"
#define META "io.modelcontextprotocol/"

/* Those that begin with `initialize`, newest first. */
static const char *const versions[] = { "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05",
                                        NULL };

static const char instructions[] =
    "After you edit a web app, call verify: it runs your changes in a real browser. UNPROVEN is "
    "no pass. To check an outcome, call inspect with a url, steps such as "
    "\"click:text=Save\" or \"fill:#email=a@b.c\", and expectations such as \"text=Saved\". To "
    "explore, give inspect keep, go on with do, and end with close. The step \"look\" returns a "
    "picture. help with \"steps\" lists the steps; kb has the guides.";

typedef struct {
    WtChannel *channel;
    GMutex lock; /* for the rest */
    GCond changed;
    GQueue waiting; /* requests */
    cJSON *running;
    double progress; /* the last that was sent for it */
    bool cancelled;
    bool input_ended;
    bool finished;
    int signalled; /* atomic */
} Server;

/* Tells this thread's own interrupt from a signal's. */
static _Thread_local bool cancelling;

static void send_error(Server *server, const cJSON *request, int code, const char *message)
{
    wt_channel_send(server->channel, "{id:%j,error:{code:%d,message:%s}}",
                    wt_json_get(request, "id"), code, message);
}

static const cJSON *get_meta(const cJSON *request, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(wt_json_get(request, "params._meta"), key);
}

static bool is_stateless(const cJSON *request)
{
    return wt_json_is(request, "method", "server/discover") ||
           !g_strcmp0(cJSON_GetStringValue(get_meta(request, META "protocolVersion")),
                      STATELESS_VERSION);
}

static cJSON *describe_server(void)
{
    return wt_json_new("{name:'web-tester',version:%s}", WT_VERSION);
}

static cJSON *list_versions(void)
{
    cJSON *all = wt_json_new("[%s]", STATELESS_VERSION);
    for (const char *const *version = versions; *version; version++)
        wt_json_push(all, "%s", *version);
    return all;
}

/* Sends the error, and returns false, for a request that names a version wrongly. */
static bool check_version(Server *server, const cJSON *request)
{
    const cJSON *version = get_meta(request, META "protocolVersion");
    const char *asked = cJSON_GetStringValue(version);
    if (asked && !g_str_equal(asked, STATELESS_VERSION) && !g_strv_contains(versions, asked)) {
        wt_channel_send(server->channel,
                        "{id:%j,error:{code:%d,message:'unsupported protocol version',"
                        "data:{supported:%J,requested:%s}}}",
                        wt_json_get(request, "id"), (int)UNSUPPORTED_VERSION, list_versions(),
                        asked);
        return false;
    }
    bool complete = asked && cJSON_IsObject(get_meta(request, META "clientCapabilities"));
    if (complete || !(is_stateless(request) || (version && !asked)))
        return true;
    send_error(server, request, INVALID_PARAMS,
               "_meta needs " META "protocolVersion and " META "clientCapabilities");
    return false;
}

/* A client may keep a list for as long as this, though an upgrade could change it. */
static cJSON *allow_caching(const cJSON *request, cJSON *result)
{
    if (is_stateless(request))
        wt_json_set(result, "{ttlMs:%d,cacheScope:'public'}", WT_HOUR_MS);
    return result;
}

static void send_result(Server *server, const cJSON *request, cJSON *result)
{
    if (is_stateless(request)) {
        wt_json_set(result, "{resultType:'complete'}");
        cJSON_AddItemToObject(cJSON_AddObjectToObject(result, "_meta"), META "serverInfo",
                              describe_server());
    }
    wt_channel_send(server->channel, "{id:%j,result:%J}", wt_json_get(request, "id"), result);
}

static cJSON *greeting(const cJSON *request)
{
    const char *asked = wt_json_text(request, "params.protocolVersion");
    return wt_json_new("{protocolVersion:%s,capabilities:{tools:{}},"
                       "serverInfo:%J,instructions:%s}",
                       g_strv_contains(versions, asked) ? asked : versions[0], describe_server(),
                       instructions);
}

static cJSON *discovery(void)
{
    return wt_json_new("{supportedVersions:%J,capabilities:{tools:{}},instructions:%s}",
                       list_versions(), instructions);
}

static void queue_call(Server *server, const cJSON *request)
{
    const char *name = wt_json_text(request, "params.name");
    const cJSON *arguments = wt_json_get(request, "params.arguments");
    if (!wt_tools_find(name)) {
        g_autofree char *message = g_strdup_printf("unknown tool \"%s\"", name);
        send_error(server, request, INVALID_PARAMS, message);
    } else if (arguments && !cJSON_IsObject(arguments) && !cJSON_IsNull(arguments)) {
        send_error(server, request, INVALID_PARAMS, "\"arguments\" must be an object");
    } else {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
        g_queue_push_tail(&server->waiting, cJSON_Duplicate(request, true));
        g_cond_broadcast(&server->changed);
    }
}

static int compare_id(const void *request, const void *id)
{
    return !cJSON_Compare(wt_json_get(request, "id"), id, true);
}

static void cancel_call(Server *server, const cJSON *id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    GList *link = g_queue_find_custom(&server->waiting, id, compare_id);
    if (link) {
        cJSON_Delete(link->data);
        g_queue_delete_link(&server->waiting, link);
    } else if (compare_id(server->running, id) == 0 && !server->cancelled) {
        server->cancelled = cancelling = true;
        wt_interrupt_raise();
        cancelling = false;
    }
}

static void take_message(Server *server, const cJSON *message)
{
    const char *method = wt_json_string(message, "method");
    const cJSON *id = wt_json_get(message, "id");
    if (!method && (wt_json_get(message, "result") || wt_json_get(message, "error")))
        return;
    if (!method || (id && !cJSON_IsString(id) && !cJSON_IsNumber(id)))
        send_error(server, method ? NULL : message, INVALID_REQUEST,
                   "a request is one object, with a \"method\" and a string or number as \"id\"");
    else if (g_str_equal(method, "notifications/cancelled"))
        cancel_call(server, wt_json_get(message, "params.requestId"));
    else if (!id || !check_version(server, message))
        return;
    else if (g_str_equal(method, "server/discover"))
        send_result(server, message, allow_caching(message, discovery()));
    else if (g_str_equal(method, "initialize"))
        send_result(server, message, greeting(message));
    else if (g_str_equal(method, "ping"))
        send_result(server, message, cJSON_CreateObject());
    else if (g_str_equal(method, "tools/list"))
        send_result(server, message,
                    allow_caching(message, wt_json_new("{tools:%J}", wt_tools_list())));
    else if (g_str_equal(method, "tools/call"))
        queue_call(server, message);
    else
        send_error(server, message, NO_SUCH_METHOD, "this server has only tools");
}

static void *read_messages(void *data)
{
    Server *server = data;
    for (char *next; (next = wt_channel_read(server->channel));) {
        g_autofree char *line = next;
        g_autoptr(cJSON) message = wt_json_parse(line, "", NULL);
        if (message)
            take_message(server, message);
        else
            send_error(server, NULL, PARSE_ERROR, *line ? "not valid JSON" : "over 10 MB");
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    server->input_ended = true;
    g_cond_broadcast(&server->changed);
    return NULL;
}

/* The protocol wants each figure above the last, so a note moves it on by a little. */
static void send_progress(Server *server, int done, int total, const char *text)
{
    const cJSON *token = wt_json_get(server->running, "params._meta.progressToken");
    if (!token || server->cancelled)
        return;
    server->progress = MAX(done, server->progress + 1.0 / 1024);
    wt_channel_send(server->channel,
                    "{method:'notifications/progress',"
                    "params:{progressToken:%j,progress:%f,total?:%J,message:%s}}",
                    token, server->progress,
                    total >= server->progress ? cJSON_CreateNumber(total) : NULL, text);
}

static void on_progress(int done, int total, const char *text, void *data)
{
    Server *server = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    send_progress(server, done, total, text);
}

/* A client gives up on a call that stays silent, and one step may wait for minutes. */
static void *send_heartbeats(void *data)
{
    Server *server = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    for (gint64 next = 0; !server->finished;) {
        if (g_cond_wait_until(&server->changed, &server->lock, next))
            continue;
        send_progress(server, 0, 0, "running");
        next = g_get_monotonic_time() + HEARTBEAT_S * G_TIME_SPAN_SECOND;
    }
    return NULL;
}

/* Calls that were sent before the input ended are still answered. */
static bool take_call(Server *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    while (!server->waiting.head && !server->input_ended)
        g_cond_wait(&server->changed, &server->lock);
    if (g_atomic_int_get(&server->signalled))
        return false;
    server->running = g_queue_pop_head(&server->waiting);
    server->progress = 0;
    send_progress(server, 0, 0, "started");
    return server->running;
}

static void run_call(Server *server)
{
    g_autoptr(cJSON) request = server->running;
    wt_progress_set_sink(on_progress, server);
    g_autoptr(cJSON) result = wt_tools_call(wt_tools_find(wt_json_text(request, "params.name")),
                                            wt_json_get(request, "params.arguments"));
    wt_progress_set_sink(NULL, NULL);
    wt_mask_reset();

    g_mutex_lock(&server->lock);
    bool cancelled = server->cancelled;
    server->cancelled = false;
    server->running = NULL;
    g_mutex_unlock(&server->lock);
    if (cancelled)
        wt_interrupt_reset();
    else
        send_result(server, request, g_steal_pointer(&result));
}

static void on_interrupt(void *data)
{
    Server *server = data;
    if (cancelling)
        return;
    g_atomic_int_set(&server->signalled, true);
    wt_channel_stop(server->channel);
}

static bool serve(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome G_GNUC_UNUSED,
                  GError **error)
{
    g_autoptr(WtChannel) channel = wt_channel_open(error);
    if (!channel)
        return false;
    Server server = { .channel = channel };
    g_mutex_init(&server.lock);
    g_cond_init(&server.changed);
    wt_interrupt_watch(on_interrupt, &server);
    wt_interrupt_install();
    GThread *reader = g_thread_new("mcp", read_messages, &server);
    GThread *heart = g_thread_new("heartbeat", send_heartbeats, &server);
    while (take_call(&server))
        run_call(&server);
    g_mutex_lock(&server.lock);
    server.finished = true;
    g_cond_broadcast(&server.changed);
    g_mutex_unlock(&server.lock);
    g_thread_join(heart);
    g_thread_join(reader);
    wt_interrupt_unwatch(&server);
    g_queue_clear_full(&server.waiting, (GDestroyNotify)cJSON_Delete);
    g_cond_clear(&server.changed);
    g_mutex_clear(&server.lock);
    return true;
}

const WtCommand wt_command_mcp = {
    .name = "mcp",
    .summary = "Serve the commands as MCP tools, on stdin and stdout",
    .details = "A coding agent starts this by itself once `init --mcp` has registered it. Each "
               "command is a tool, and each flag a parameter.",
    .example = "mcp",
    .run = serve,
};
