#include "net/static_server.h"

#include "net/loop.h"
#include "net/static_site.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define CHUNK 65536
#define SPACES_TRIED 6

struct WtStaticServer {
    char *root;
    bool spa;
    char *url;
    WtLoop *loop;
};

/* One for each connection; libwebsockets zeroes it. */
typedef struct {
    FILE *body;
    gint64 left;
} Transfer;

/* NULL if the request has none. */
static char *header_value(struct lws *socket, enum lws_token_indexes token)
{
    int size = lws_hdr_total_length(socket, token) + 1;
    g_autofree char *value = g_malloc(size);
    return lws_hdr_copy(socket, value, size, token) > 0 ? g_steal_pointer(&value) : NULL;
}

/* Like the callback, the functions below return nonzero to close the connection. */
static int send_head(struct lws *socket, int status, const char *headers, gint64 length)
{
    g_autofree char *head =
        g_strdup_printf("%*sHTTP/1.1 %d \r\n%scontent-length: %" G_GINT64_FORMAT "\r\n\r\n",
                        (int)LWS_PRE, "", status, headers, length);
    return lws_write(socket, (guint8 *)head + LWS_PRE, strlen(head + LWS_PRE),
                     LWS_WRITE_HTTP_HEADERS) < 0;
}

static void end_transfer(Transfer *transfer)
{
    if (transfer && transfer->body)
        (void)fclose(g_steal_pointer(&transfer->body));
}

/* Takes body over. */
static int send_body(struct lws *socket, Transfer *transfer, int status, const char *headers,
                     FILE *body, gint64 length)
{
    *transfer = (Transfer){ body, lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI) ? 0 : length };
    /* A paused video reads nothing for as long as it likes. */
    lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
    lws_callback_on_writable(socket);
    return send_head(socket, status, headers, length);
}

static int send_chunk(struct lws *socket, Transfer *transfer)
{
    if (!transfer || !transfer->body)
        return 0;
    guint8 buffer[LWS_PRE + CHUNK];
    size_t size = MIN(transfer->left, CHUNK);
    if (size > 0 && (fread(buffer + LWS_PRE, 1, size, transfer->body) != size ||
                     lws_write(socket, buffer + LWS_PRE, size, LWS_WRITE_HTTP) < 0))
        return 1;
    transfer->left -= (gint64)size;
    if (transfer->left > 0)
        return lws_callback_on_writable(socket) < 0;
    end_transfer(transfer);
    return lws_http_transaction_completed(socket);
}

/* With no body, a browser would show its own error page in place of the status. */
static int send_text(struct lws *socket, Transfer *transfer, int status, const char *text)
{
    FILE *body = fmemopen((char *)text, strlen(text), "r");
    return !body || send_body(socket, transfer, status, "content-type: text/plain\r\n", body,
                              (gint64)strlen(text));
}

static int send_file(struct lws *socket, Transfer *transfer, int status, const char *path)
{
    struct stat file;
    FILE *body = stat(path, &file) == 0 ? fopen(path, "rbe") : NULL;
    if (!body)
        return send_text(socket, transfer, 403, "The file cannot be read\n");
    g_autoptr(GString) headers =
        g_string_new("accept-ranges: bytes\r\ncache-control: no-cache\r\n");
    g_string_append_printf(headers, "content-type: %s\r\n", wt_static_site_content_type(path));

    g_autofree char *range = status == 200 ? header_value(socket, WSI_TOKEN_HTTP_RANGE) : NULL;
    gint64 start;
    gint64 end;
    int outcome = wt_static_site_range(range, file.st_size, &start, &end);
    if (outcome == 206)
        g_string_append_printf(headers, "content-range: bytes %jd-%jd/%jd\r\n", (intmax_t)start,
                               (intmax_t)end - 1, (intmax_t)file.st_size);
    if (outcome == 416)
        g_string_append_printf(headers, "content-range: bytes */%jd\r\n", (intmax_t)file.st_size);
    (void)fseeko(body, start, SEEK_SET);
    return send_body(socket, transfer, range ? outcome : status, headers->str, body, end - start);
}

/* Relative links in a folder's index page need the slash. The query arrives decoded, in parts. */
static int redirect_to_folder(struct lws *socket, Transfer *transfer, const char *path)
{
    g_autoptr(GString) header = g_string_new("location: /");
    g_string_append_uri_escaped(header, path + strspn(path, "/"), "/", FALSE);
    g_string_append_c(header, '/');
    int size = lws_hdr_total_length(socket, WSI_TOKEN_HTTP_URI_ARGS) + 1;
    g_autofree char *part = g_malloc(size);
    for (int i = 0; lws_hdr_copy_fragment(socket, part, size, WSI_TOKEN_HTTP_URI_ARGS, i) > 0;
         i++) {
        g_string_append_c(header, i ? '&' : '?');
        g_string_append_uri_escaped(header, part, "=", FALSE);
    }
    FILE *nothing = fopen("/dev/null", "rbe");
    return !nothing ||
           send_body(socket, transfer, 302, g_string_append(header, "\r\n")->str, nothing, 0);
}

/* A web page elsewhere could point its own name at 127.0.0.1 to read the folder. */
static bool host_is_local(struct lws *socket)
{
    g_autofree char *host = header_value(socket, WSI_TOKEN_HOST);
    if (!host)
        return true;
    host[strcspn(host, ":")] = '\0';
    return g_str_equal(host, "127.0.0.1") || g_str_equal(host, "localhost") ||
           g_str_has_suffix(host, ".localhost");
}

/* A missing script or API reply must stay a 404. */
static bool wants_page(struct lws *socket)
{
    g_autofree char *accept = header_value(socket, WSI_TOKEN_HTTP_ACCEPT);
    return accept && strstr(accept, "text/html");
}

/* libwebsockets reads "+" as a space, even in the path, so each space may have been either. Leaves
 * path as it was found. */
static char *find_with_plus_signs(const char *root, char *path, bool *add_slash)
{
    char *spaces[SPACES_TRIED];
    int count = 0;
    for (char *at = path; count < SPACES_TRIED && (at = strchr(at, ' ')); at++)
        spaces[count++] = at;
    for (int choice = 0; choice < 1 << count; choice++) {
        for (int i = 0; i < count; i++)
            *spaces[i] = choice >> i & 1 ? '+' : ' ';
        char *file = wt_static_site_find(root, path, add_slash);
        if (file)
            return file;
    }
    return wt_static_site_find(root, g_strdelimit(path, " ", '+'), add_slash);
}

static int answer(const WtStaticServer *server, struct lws *socket, Transfer *transfer,
                  const char *requested)
{
    if (!host_is_local(socket))
        return send_text(socket, transfer, 403, "Only 127.0.0.1 and localhost are served\n");
    if (!lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) &&
        !lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI))
        return send_text(socket, transfer, 405, "A static site takes only GET and HEAD\n");

    bool add_slash;
    g_autofree char *path = g_strdup(requested);
    g_autofree char *file = find_with_plus_signs(server->root, path, &add_slash);
    if (add_slash)
        return redirect_to_folder(socket, transfer, path);
    if (!file && server->spa && wants_page(socket))
        file = wt_static_site_find(server->root, "/", &add_slash);
    if (file)
        return send_file(socket, transfer, 200, file);
    file = wt_static_site_find(server->root, "/404.html", &add_slash);
    return file ? send_file(socket, transfer, 404, file)
                : send_text(socket, transfer, 404, "Not found\n");
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *transfer, void *in,
                    size_t size G_GNUC_UNUSED)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return answer(lws_context_user(lws_get_context(socket)), socket, transfer, in);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return send_chunk(socket, transfer) ? -1 : 0; /* here, only a negative number closes */
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
        end_transfer(transfer);
        return 0;
    default:
        return 0;
    }
}

static bool check_folder(const char *folder, const char *root, bool spa, GError **error)
{
    if (!root)
        return wt_fail(error, WT_ERROR_USAGE, "cannot serve %s: %s", folder, g_strerror(errno));
    if (!g_file_test(root, G_FILE_TEST_IS_DIR))
        return wt_fail(error, WT_ERROR_USAGE, "cannot serve %s: it is not a folder", folder);
    bool add_slash;
    g_autofree char *index = wt_static_site_find(root, "/", &add_slash);
    return index || !spa ||
           wt_fail(error, WT_ERROR_USAGE, "--spa needs an index.html in %s", folder);
}

WtStaticServer *wt_static_server_new(const char *folder, bool spa, GError **error)
{
    static const struct lws_protocols protocols[] = {
        { .name = "http",
          .callback = on_event,
          .per_session_data_size = sizeof(Transfer),
          .tx_packet_size = CHUNK },
        { 0 },
    };
    g_autoptr(WtStaticServer) server = g_new0(WtStaticServer, 1);
    server->spa = spa;
    server->root = realpath(folder, NULL);
    if (!check_folder(folder, server->root, spa, error))
        return NULL;
    struct lws_context_creation_info info = { .port = 0, .protocols = protocols, .user = server };
    server->loop = wt_loop_new(&info, error);
    if (!server->loop)
        return NULL;
    struct lws_vhost *host = lws_get_vhost_by_name(wt_loop_get_context(server->loop), "default");
    server->url = g_strdup_printf("http://127.0.0.1:%d", lws_get_vhost_listen_port(host));
    wt_loop_start(server->loop, NULL, NULL);
    return g_steal_pointer(&server);
}

const char *wt_static_server_get_url(const WtStaticServer *server)
{
    return server->url;
}

void wt_static_server_free(WtStaticServer *server)
{
    if (server->loop)
        wt_loop_free(server->loop);
    g_free(server->root);
    g_free(server->url);
    g_free(server);
}
