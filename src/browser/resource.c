#include "browser/resource.h"

#include "base/url.h"
#include "browser/internal.h"
#include "browser/script.h"

#define CHUNK (1 << 20)

static GBytes *read_stream(WtSession *session, const char *stream, gsize limit,
                           const WtDeadline *deadline, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (bool ended = false; !ended && bytes->len <= limit;) {
        g_autoptr(cJSON) chunk = wt_session_call(session, deadline, error, "IO.read",
                                                 "{handle:%s,size:%d}", stream, CHUNK);
        if (!chunk)
            return NULL;
        const char *data = wt_json_text(chunk, "data");
        gsize size = strlen(data);
        g_autofree guchar *decoded =
            wt_json_true(chunk, "base64Encoded") ? g_base64_decode(data, &size) : NULL;
        g_byte_array_append(bytes, decoded ? decoded : (const guchar *)data, size);
        ended = wt_json_true(chunk, "eof");
    }
    wt_session_send(session, "IO.close", "{handle:%s}", stream);
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

/* The browser's own loader takes no headers, and obeys the page's content security policy. A fetch
 * from the isolated world is the other way round, but must stay on the page's origin. */
static cJSON *fetch_in_page(WtPage *page, const char *url, gsize limit, const WtDeadline *deadline,
                            GError **error)
{
    g_autofree char *origin = wt_url_origin(url);
    WtPage *helper = wt_page_open(page->context, page, deadline, error);
    if (!helper)
        return NULL;
    helper->muted = true;
    cJSON *reply = wt_page_goto_stub(helper, origin, deadline, error)
                       ? wt_frame_call(helper->main, "inpage/read.js", "fetchFile", deadline, error,
                                       "[%s,%f]", url, (double)limit)
                       : NULL;
    wt_page_close(helper);
    return reply;
}

/* A request from a blank tab is cross-site, and would go without the login's cookies. */
static bool stand_at_origin(WtPage *page, const char *url, const WtDeadline *deadline,
                            GError **error)
{
    const char *here = wt_page_get_url(page);
    bool blank = !*here || g_str_equal(here, "about:blank") || g_str_has_suffix(here, WT_STUB_PATH);
    if (!blank || !g_str_has_prefix(url, "http") || wt_url_same_origin(here, url))
        return true;
    g_autofree char *origin = wt_url_origin(url);
    bool muted = page->muted;
    page->muted = true;
    bool moved = wt_page_goto_stub(page, origin, deadline, error);
    page->muted = muted;
    return moved;
}

GBytes *wt_page_fetch(WtPage *page, const char *url, gsize limit, int *status,
                      const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) reply = NULL;
    if (!wt_intercept_get_headers(page->context, url) &&
        stand_at_origin(page, url, deadline, &cause))
        reply = wt_session_call(
            page->session, deadline, &cause, "Network.loadNetworkResource",
            "{frameId:%s,url:%s,options:{disableCache:true,includeCredentials:true}}",
            page->main->id, url);
    if (!reply && g_str_has_prefix(url, "http") &&
        (!cause || wt_error_is(cause, WT_ERROR_PROTOCOL))) {
        g_clear_error(&cause);
        reply = fetch_in_page(page, url, limit, deadline, &cause);
    }
    const cJSON *resource = wt_json_get(reply, "resource");
    int code = wt_json_int(resource, "httpStatusCode");
    if (status)
        *status = code;
    g_autoptr(GBytes) bytes = NULL;
    if (!reply) {
        wt_fail_with(error, &cause);
    } else if (!wt_json_true(resource, "success")) {
        if (code)
            wt_fail(error, WT_ERROR_NAVIGATION, "%s answered %d", url, code);
        else
            wt_fail(error, WT_ERROR_NAVIGATION, "cannot load %s: %s", url,
                    wt_net_error_describe(wt_json_text(resource, "netErrorName")));
    } else if (wt_json_get(resource, "stream")) {
        bytes =
            read_stream(page->session, wt_json_text(resource, "stream"), limit, deadline, error);
    } else {
        gsize size;
        guchar *decoded = g_base64_decode(wt_json_text(resource, "bytes"), &size);
        bytes = g_bytes_new_take(decoded, size);
    }
    if (!bytes || g_bytes_get_size(bytes) <= limit)
        return g_steal_pointer(&bytes);
    g_autofree char *most = g_format_size(limit);
    wt_fail(error, WT_ERROR_USAGE, "%s is larger than %s", url, most);
    return NULL;
}

int wt_page_fetch_status(WtPage *page, const char *url, const WtDeadline *deadline)
{
    if (!stand_at_origin(page, url, deadline, NULL))
        return 0;
    bool muted = page->muted;
    page->muted = true;
    g_autoptr(cJSON) reply =
        wt_frame_call(page->main, "inpage/read.js", "fetchFile", deadline, NULL, "[%s,0]", url);
    page->muted = muted;
    return wt_json_int(reply, "resource.httpStatusCode");
}

cJSON *wt_page_send_request(WtPage *page, const WtApiRequest *request, const WtDeadline *deadline,
                            GError **error)
{
    g_autoptr(cJSON) token =
        wt_url_same_origin(wt_page_get_url(page), request->url)
            ? wt_frame_call(page->main, "inpage/request.js", "readCsrfToken", deadline, NULL, NULL)
            : NULL;
    g_autofree char *origin = wt_url_origin(request->url);
    WtPage *helper = wt_page_open(page->context, page, deadline, error);
    if (!helper)
        return NULL;
    helper->muted = true;
    cJSON *reply = wt_page_goto_stub(helper, origin, deadline, error)
                       ? wt_frame_call(helper->main, "inpage/request.js", "sendRequest", deadline,
                                       error, "[%s,%s,%s,%d,%s]", request->method, request->url,
                                       request->json, request->limit, cJSON_GetStringValue(token))
                       : NULL;
    wt_page_close(helper);
    return reply;
}
