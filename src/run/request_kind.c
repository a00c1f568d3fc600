#include "run/request_kind.h"

#include "base/url.h"
#include "run/internal.h"

/* A hosting platform adds these to a deployed site, so they are absent wherever else it runs. The
 * last are a dev server's own. */
#define PLATFORM_PATHS "^/(_vercel/|cdn-cgi/|\\.netlify/scripts/|__nextjs_)"

bool wt_url_belongs_to_platform(const char *url)
{
    return g_regex_match_simple(PLATFORM_PATHS, wt_url_shorten(url, url), 0, 0);
}

bool wt_run_owns_url(const WtRun *run, const char *url)
{
    return (wt_url_same_origin(url, run->url) || wt_run_trusts(run, url)) &&
           !wt_url_belongs_to_platform(url);
}

bool wt_method_writes(const char *method)
{
    return !g_strv_contains((const char *[]){ "GET", "HEAD", "OPTIONS", NULL }, method);
}

static bool asks_for(const cJSON *expectation, const WtRequest *request)
{
    return wt_json_is(expectation, "kind", "request") && request->status &&
           wt_json_int(expectation, "status") == request->status &&
           strstr(request->url, wt_json_text(expectation, "substring"));
}

/* Whether the flow tests this very answer, with `request=PART STATUS`. */
static bool is_expected(const WtFlow *flow, const WtRequest *request)
{
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        if (asks_for(expectation->fields, request))
            return true;
    WT_EACH(const WtStep, step, flow->steps)
        if (asks_for(wt_json_get(step->fields, "expectation"), request))
            return true;
    return false;
}

static bool is_lost_write(const WtRequest *request)
{
    static const char *const scripted[] = { "fetch", "xhr", "document", NULL };
    /* Any other status is the app's own answer, and a flow may go offline on purpose. */
    bool undelivered = request->status
                           ? request->status == 404 || request->status == 405
                           : !g_str_has_suffix(request->failure, "ERR_INTERNET_DISCONNECTED");
    return undelivered && g_strv_contains(scripted, request->type) &&
           wt_method_writes(request->method);
}

WtKind wt_request_narrow_kind(const WtRun *run, const WtRequest *request, WtKind kind)
{
    bool is_code = g_str_equal(request->type, "script") || g_str_equal(request->type, "stylesheet");
    if ((kind != WT_KIND_HTTP_4XX && kind != WT_KIND_FAILED_REQUESTS) ||
        !wt_run_owns_url(run, request->url) || is_expected(run->flow, request))
        return kind;
    if (is_code)
        return WT_KIND_MISSING_CODE;
    return is_lost_write(request) ? WT_KIND_LOST_WRITES : kind;
}
