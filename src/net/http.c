#include "net/http.h"

#include "base/interrupt.h"
#include "base/url.h"

#include <curl/curl.h>

#define BODY_LIMIT ((size_t)64 << 20)

static size_t receive(char *bytes, size_t size, size_t count, void *data)
{
    GString *body = data;
    g_string_append_len(body, bytes, (gssize)(size * count));
    return body->len > BODY_LIMIT ? 0 : size * count;
}

static int must_stop(void *data G_GNUC_UNUSED, curl_off_t a G_GNUC_UNUSED,
                     curl_off_t b G_GNUC_UNUSED, curl_off_t c G_GNUC_UNUSED,
                     curl_off_t d G_GNUC_UNUSED)
{
    return !wt_interrupt_check(NULL);
}

static CURLcode perform(CURL *curl, const WtHttpRequest *request, WtHttpReply *reply)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    for (const char *const *header = request->headers; header && *header; header++)
        headers = curl_slist_append(headers, *header);
    if (request->json) {
        headers = curl_slist_append(headers, "Content-Type: application/json");
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
    }
    if (wt_url_is_loopback(request->url))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "web-tester/" WT_VERSION);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, (long)!request->any_certificate);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, request->any_certificate ? 0L : 2L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply->body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, must_stop);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);

    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    reply->status = (int)status;
    reply->retry_after_s = (int)CLAMP(retry_after, 0, G_MAXINT / 1000);
    return code;
}

WtHttpReply *wt_http_send(const WtHttpRequest *request, const WtDeadline *deadline, GError **error)
{
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        g_once_init_leave(&ready, 1);
    }
    g_autoptr(WtHttpReply) reply = g_new0(WtHttpReply, 1);
    reply->body = g_string_new(NULL);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX(wt_deadline_left_ms(deadline), 1));
    CURLcode code = perform(curl, request, reply);
    curl_easy_cleanup(curl);

    if (request->broke)
        *request->broke = code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
                          code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE ||
                          code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
    if (code == CURLE_OK)
        return g_steal_pointer(&reply);
    if (code == CURLE_OPERATION_TIMEDOUT)
        wt_fail(error, WT_ERROR_TIMEOUT, "no answer within %d ms", deadline->limit_ms);
    else if (wt_interrupt_check(error))
        wt_fail(error, WT_ERROR_NAVIGATION, "%s",
                code == CURLE_COULDNT_CONNECT ? "connection refused" : curl_easy_strerror(code));
    return NULL;
}

void wt_http_reply_free(WtHttpReply *reply)
{
    g_string_free(reply->body, TRUE);
    g_free(reply);
}
