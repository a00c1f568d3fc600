#include "browser/endpoint.h"

#include "base/interrupt.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "net/http.h"

#include <unistd.h>

/* A busy grid queues a request until a node is free. */
#define SESSION_WAIT_MS 300000
#define ANSWER_WAIT_MS 15000

static cJSON *exchange(const WtHttpRequest *request, const WtDeadline *deadline, GError **error)
{
    g_autoptr(WtHttpReply) reply = wt_http_send(request, deadline, error);
    if (!reply)
        return NULL;
    g_autoptr(cJSON) json = wt_json_parse(reply->body->str, "the reply", NULL);
    if (json && reply->status == 200)
        return g_steal_pointer(&json);
    const char *message = wt_json_string(json, "value.message");
    g_autofree char *shown = wt_text_line(message ? message : reply->body->str, 200);
    wt_fail(error, WT_ERROR_TOOL, "it answered %d: %s", reply->status, shown);
    return NULL;
}

static char *below(const char *url, const char *path)
{
    int length = (int)strcspn(url, "?");
    const char *query = url + length;
    while (length > 0 && url[length - 1] == '/')
        length--;
    return g_strdup_printf("%.*s/%s%s", length, url, path, query);
}

/* The socket that a server names needs the login that the server did, but only on that very host
 * and port, and never in the clear if the server's was not. */
static char *pass_login(const char *server_url, const char *socket_url)
{
    g_autoptr(GUri) server = g_uri_parse(server_url, G_URI_FLAGS_ENCODED, NULL);
    g_autoptr(GUri) socket = g_uri_parse(socket_url, G_URI_FLAGS_ENCODED, NULL);
    if (!server || !socket || !g_uri_get_userinfo(server) || g_uri_get_userinfo(socket))
        return g_strdup(socket_url);
    const char *scheme = g_str_equal(g_uri_get_scheme(server), "https") ? "wss" : "ws";
    if (!g_str_equal(g_uri_get_scheme(socket), scheme) ||
        g_strcmp0(g_uri_get_host(server), g_uri_get_host(socket)) != 0 ||
        g_uri_get_port(server) != g_uri_get_port(socket))
        return g_strdup(socket_url);
    return g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(server),
                      g_uri_get_host(socket), g_uri_get_port(socket), g_uri_get_path(socket),
                      g_uri_get_query(socket), NULL);
}

char *wt_endpoint_resolve(const char *url, const WtDeadline *deadline, GError **error)
{
    if (g_str_has_prefix(url, "ws://") || g_str_has_prefix(url, "wss://"))
        return g_strdup(url);
    g_autofree char *full = g_strconcat(strstr(url, "://") ? "" : "http://", url, NULL);
    g_autofree char *version_url = below(full, "json/version");
    g_autoptr(cJSON) version = exchange(&(WtHttpRequest){ .url = version_url }, deadline, error);
    const char *socket = wt_json_string(version, "webSocketDebuggerUrl");
    if (version && !socket)
        wt_fail(error, WT_ERROR_TOOL, "it is not a browser's debugging port");
    return socket ? pass_login(full, socket) : NULL;
}

static char *find_socket(const cJSON *capabilities, const char *grid_url, GError **error)
{
    if (wt_json_string(capabilities, "se:cdp"))
        return pass_login(grid_url, wt_json_string(capabilities, "se:cdp"));
    const char *address = wt_json_string(capabilities, "goog:chromeOptions.debuggerAddress");
    const char *port = address ? strrchr(address, ':') : NULL;
    g_autofree char *host = NULL;
    if (!port || !g_uri_split_network(grid_url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL)) {
        wt_fail(error, WT_ERROR_TOOL, "its session offers neither se:cdp nor a debugger address");
        return NULL;
    }
    /* The driver's "localhost" is its own machine. */
    g_autofree char *named = g_strconcat("http://", address, NULL);
    g_autofree char *url =
        wt_url_is_loopback(named) ? g_strconcat(host, port, NULL) : g_strdup(named);
    WtDeadline deadline = wt_deadline_in(ANSWER_WAIT_MS);
    return wt_endpoint_resolve(url, &deadline, error);
}

char *wt_endpoint_acquire(const char *grid_url, bool headed, bool no_sandbox, char **session_url,
                          GError **error)
{
    g_autoptr(cJSON) switches = wt_json_new("['--disable-back-forward-cache','--hide-scrollbars']");
    if (!headed)
        wt_json_push(switches, "'--headless=new'");
    if (no_sandbox || (geteuid() == 0 && wt_url_is_loopback(grid_url)))
        wt_json_push(switches, "'--no-sandbox'");
    g_autoptr(cJSON) wish = wt_json_new("{capabilities:{alwaysMatch:{browserName:'chrome'}}}");
    cJSON_AddItemToObject(wt_json_get(wish, "capabilities.alwaysMatch"), "goog:chromeOptions",
                          wt_json_new("{args:%j}", switches));
    g_autofree char *body = wt_json_print(wish);
    g_autofree char *url = below(grid_url, "session");

    /* A request that is given up may still make a session, which nobody could then release. */
    WtDeadline deadline = wt_deadline_in(SESSION_WAIT_MS);
    wt_interrupt_shield(true);
    g_autoptr(cJSON) reply =
        exchange(&(WtHttpRequest){ .method = "POST", .url = url, .json = body }, &deadline, error);
    wt_interrupt_shield(false);
    if (!reply)
        return NULL;
    g_autofree char *id = g_uri_escape_string(wt_json_text(reply, "value.sessionId"), NULL, FALSE);
    if (*id)
        *session_url = below(url, id);
    return find_socket(wt_json_get(reply, "value.capabilities"), grid_url, error);
}

void wt_endpoint_release(const char *session_url)
{
    WtDeadline deadline = wt_deadline_in(ANSWER_WAIT_MS);
    wt_interrupt_shield(true);
    cJSON_Delete(
        exchange(&(WtHttpRequest){ .method = "DELETE", .url = session_url }, &deadline, NULL));
    wt_interrupt_shield(false);
}
