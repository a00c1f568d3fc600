#include "net/static_server.h"

#include "base/file.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#define BIG_SIZE 3000000

static char *top;
static char *site;
static char *big;

static void put(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(site, name, NULL);
    g_assert_true(wt_file_write(path, text, -1, NULL));
}

static void put_link(const char *name, const char *target)
{
    g_autofree char *path = g_build_filename(site, name, NULL);
    g_assert_cmpint(symlink(target, path), ==, 0);
}

static void make_site(void)
{
    top = g_dir_make_tmp("wt-static-XXXXXX", NULL);
    site = g_build_filename(top, "site", NULL);
    static const char *const files[][2] = {
        { "index.html", "home" },       { "about.html", "about" },   { "docs/index.html", "docs" },
        { "app.mjs", "module" },        { "app.WASM", "wasm" },      { "a+b.txt", "plus" },
        { "a b.txt", "space" },         { "c++ notes.txt", "both" }, { "é.txt", "accent" },
        { "digits.txt", "0123456789" }, { "empty.css", "" },         { "bare/file", "bare" },
        { ".env", "SECRET" },           { ".git/config", "SECRET" }, { "../outside.txt", "SECRET" },
        { "../site-2/x", "SECRET" },    { "100%.txt", "percent" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        put(files[i][0], files[i][1]);
    put_link("out.txt", "../outside.txt");
    put_link("twin", "../site-2");
    put_link("env.txt", ".env");
    put_link("alias.html", "about.html");
    big = g_malloc0(BIG_SIZE + 1);
    for (int i = 0; i < BIG_SIZE; i++)
        big[i] = (char)('a' + i % 23);
    put("big.bin", big);
}

static int connect_to(const WtStaticServer *server)
{
    int port = atoi(strrchr(wt_static_server_get_url(server), ':') + 1);
    struct sockaddr_in to = { .sin_family = AF_INET,
                              .sin_port = htons(port),
                              .sin_addr = { htonl(INADDR_LOOPBACK) } };
    int socket_ = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_sec = 30 },
               sizeof(struct timeval));
    g_assert_cmpint(connect(socket_, (struct sockaddr *)&to, sizeof to), ==, 0);
    return socket_;
}

static char *ask(const WtStaticServer *server, const char *line, const char *headers)
{
    int connection = connect_to(server);
    g_autofree char *request =
        g_strdup_printf("%s HTTP/1.1\r\n%s%sconnection: close\r\n\r\n", line, headers,
                        strstr(headers, "host:") ? "" : "host: 127.0.0.1\r\n");
    g_assert_cmpint(write(connection, request, strlen(request)), ==, strlen(request));
    GString *reply = g_string_new(NULL);
    char buffer[65536];
    for (ssize_t size; (size = read(connection, buffer, sizeof buffer)) > 0;)
        g_string_append_len(reply, buffer, size);
    close(connection);
    return g_string_free(reply, FALSE);
}

typedef struct {
    const char *line, *headers;
    const char *reply; /* a glob for what follows "HTTP/1.1 " */
} Case;

static void check(bool spa, const Case *row)
{
    g_autoptr(WtStaticServer) server = wt_static_server_new(site, spa, NULL);
    for (; row->line; row++) {
        g_autofree char *reply = ask(server, row->line, row->headers);
        g_autofree char *glob = g_strconcat("HTTP/1.? ", row->reply, NULL);
        if (!g_pattern_match_simple(glob, reply) || strstr(reply, "SECRET"))
            g_error("%s gave %s", row->line, reply);
    }
}

static void test_files(void)
{
    check(false, (const Case[]){
                     { "GET /", "", "200*text/html; charset=utf-8*\r\n\r\nhome" },
                     { "GET /about?x=1", "", "200*\r\n\r\nabout" },
                     { "GET /alias.html", "", "200*\r\n\r\nabout" },
                     { "GET /docs/", "", "200*\r\n\r\ndocs" },
                     { "GET /docs?a=1&b=x%20y", "", "302*location: /docs/?a=1&b=x%20y\r\n*" },
                     { "GET //docs", "", "302*location: /docs/\r\n*" },
                     { "GET /app.mjs", "", "200*text/javascript*module" },
                     { "GET /app.WASM", "", "200*application/wasm*" },
                     { "GET /bare/file", "", "200*application/octet-stream*bare" },
                     { "GET /empty.css", "", "200*content-length: 0\r\n\r\n" },
                     { "GET /a%20b.txt", "", "200*space" },
                     { "GET /a%2Bb.txt", "", "200*plus" },
                     { "GET /c++%20notes.txt", "", "200*both" },
                     { "GET /%C3%A9.txt", "", "200*accent" },
                     { "GET /100%25.txt", "", "200*percent" },
                     { "HEAD /digits.txt", "", "200*content-length: 10\r\n\r\n" },
                     { "GET /bare/", "", "404*" },
                     { "GET /cart", "accept: text/html\r\n", "404*" },
                     { "POST /", "content-length: 0\r\n", "405*" },
                     { 0 },
                 });
}

static void test_private_files(void)
{
    check(false, (const Case[]){
                     { "GET /.env", "", "404*" },
                     { "GET /%2eenv", "", "404*" },
                     { "GET /.git/config", "", "404*" },
                     { "GET /env.txt", "", "404*" },
                     { "GET /out.txt", "", "404*" },
                     { "GET /twin/x", "", "404*" },
                     { "GET /../outside.txt", "", "40?*" },
                     { "GET /docs/%2e%2e%2f%2e%2e%2foutside.txt", "", "40?*" },
                     { "GET /", "host: rebound.example.test\r\n", "403*" },
                     { "GET /", "host: localhost:1\r\n", "200*" },
                     { 0 },
                 });
}

static void test_ranges(void)
{
    check(false, (const Case[]){
                     { "GET /digits.txt", "range: bytes=2-4\r\n", "206*bytes 2-4/10*\r\n\r\n234" },
                     { "GET /digits.txt", "range: bytes=7-\r\n", "206*bytes 7-9/10*\r\n\r\n789" },
                     { "GET /digits.txt", "range: bytes=-2\r\n", "206*bytes 8-9/10*\r\n\r\n89" },
                     { "GET /digits.txt", "range: bytes=8-99\r\n", "206*bytes 8-9/10*\r\n\r\n89" },
                     { "GET /digits.txt", "range: bytes=10-\r\n", "416*bytes */10*" },
                     { "GET /digits.txt", "range: bytes=4-2\r\n", "200*0123456789" },
                     { "GET /digits.txt", "range: bytes=0-1,4-5\r\n", "200*0123456789" },
                     { 0 },
                 });
}

static void test_spa(void)
{
    check(true, (const Case[]){
                    { "GET /users/j.doe", "accept: text/html,*/*\r\n", "200*\r\n\r\nhome" },
                    { "GET /about", "accept: text/html\r\n", "200*\r\n\r\nabout" },
                    { "GET /missing.js", "accept: */*\r\n", "404*" },
                    { 0 },
                });
}

static void test_large_file(void)
{
    g_autoptr(WtStaticServer) server = wt_static_server_new(site, false, NULL);
    /* A reader that stalls, as a paused video does, holds up nobody. */
    int stalled = connect_to(server);
    const char request[] = "GET /big.bin HTTP/1.1\r\nhost: localhost\r\n\r\n";
    g_assert_cmpint(write(stalled, request, strlen(request)), >, 0);
    g_autofree char *reply = ask(server, "GET /big.bin", "");
    g_assert_true(g_str_equal(strstr(reply, "\r\n\r\n") + 4, big));
    g_clear_pointer(&server, wt_static_server_free);
    close(stalled);
}

static void test_bad_folder(void)
{
    static const char *const rows[][2] = { { "none", "*No such file*" },
                                           { "about.html", "*not a folder" },
                                           { "bare", "*needs an index.html*" } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *folder = g_build_filename(site, rows[i][0], NULL);
        g_autoptr(GError) error = NULL;
        g_assert_null(wt_static_server_new(folder, true, &error));
        g_assert_error(error, WT_ERROR, WT_ERROR_USAGE);
        g_assert_true(g_pattern_match_simple(rows[i][1], error->message));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    make_site();
    g_test_add_func("/static-server/finds-files-and-types", test_files);
    g_test_add_func("/static-server/keeps-dotfiles-and-other-folders-private", test_private_files);
    g_test_add_func("/static-server/serves-ranges", test_ranges);
    g_test_add_func("/static-server/falls-back-only-for-pages", test_spa);
    g_test_add_func("/static-server/sends-a-large-file-whole", test_large_file);
    g_test_add_func("/static-server/refuses-a-bad-folder", test_bad_folder);
    int status = g_test_run();
    wt_file_remove_tree(top);
    return status;
}
