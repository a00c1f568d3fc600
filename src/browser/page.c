#include "browser/internal.h"
#include "browser/script.h"

/* A page can cancel a navigation that it asked for, and the browser then says nothing. */
#define UNSTARTED_MS 500

static const char *const net_errors[][2] = {
    { "ERR_CONNECTION_REFUSED", "connection refused" },
    { "ERR_CONNECTION_RESET", "connection reset" },
    { "ERR_CONNECTION_CLOSED", "connection closed" },
    { "ERR_CONNECTION_TIMED_OUT", "connection timed out" },
    { "ERR_EMPTY_RESPONSE", "the server closed the connection with no reply" },
    { "ERR_NAME_NOT_RESOLVED", "no such host" },
    { "ERR_ADDRESS_UNREACHABLE", "address unreachable" },
    { "ERR_INTERNET_DISCONNECTED", "the browser is offline" },
    { "ERR_TOO_MANY_REDIRECTS", "too many redirects" },
    { "ERR_FILE_NOT_FOUND", "no such file" },
    { "ERR_UNSAFE_PORT", "browsers refuse this port" },
    { "ERR_SSL_PROTOCOL_ERROR", "the server does not speak https" },
    { "ERR_CERT_AUTHORITY_INVALID", "its certificate is not trusted (--insecure accepts it)" },
    { "ERR_INVALID_AUTH_CREDENTIALS", "it asks for a password (--header 'Authorization: …')" },
    { "ERR_ABORTED", "it gave no page" },
};

const char *wt_net_error_describe(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(net_errors); i++)
        if (g_str_has_suffix(code, net_errors[i][0]))
            return net_errors[i][1];
    return code;
}

static const char *add_profile(WtContext *context, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) made = wt_session_call(
        context->root, deadline, error, "Target.createBrowserContext", "{disposeOnDetach:true}");
    if (!made)
        return NULL;
    WtProfile *profile = g_new0(WtProfile, 1);
    profile->id = g_strdup(wt_json_text(made, "browserContextId"));
    profile->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_add(context->profiles, profile);
    wt_mailbox_claim(context->mailbox, profile->id);
    /* An ordinary browser lets a click write to the clipboard without asking. */
    wt_session_send(context->root, "Browser.setPermission",
                    "{permission:{name:'clipboard-write'},setting:'granted',browserContextId:%s}",
                    profile->id);
    return profile->id;
}

typedef struct {
    WtContext *context;
    const char *id;
} Target;

static bool is_attached(void *data)
{
    const Target *target = data;
    return wt_context_find_frame(target->context, target->id) != NULL;
}

WtPage *wt_page_open(WtContext *context, const WtPage *sibling, const WtDeadline *deadline,
                     GError **error)
{
    const char *profile = sibling ? sibling->profile : add_profile(context, deadline, error);
    g_autoptr(cJSON) made =
        profile ? wt_session_call(context->root, deadline, error, "Target.createTarget",
                                  "{url:'about:blank',browserContextId:%s}", profile)
                : NULL;
    Target target = { context, wt_json_text(made, "targetId") };
    if (!made || !wt_context_wait(context, is_attached, &target, deadline, error))
        return NULL;
    /* A navigation can overtake the set-up, and the page's first errors would then go unheard. */
    WtPage *page = wt_context_find_frame(context, target.id)->page;
    return wt_page_ping(page, deadline, error) ? page : NULL;
}

bool wt_page_ping(WtPage *page, const WtDeadline *deadline, GError **error)
{
    return wt_context_confirm(page->context,
                              wt_session_start(page->session, "Runtime.getIsolateId", NULL),
                              deadline, error);
}

void wt_page_close(WtPage *page)
{
    page->muted = page->closed = true;
    wt_session_send(page->context->root, "Target.closeTarget", "{targetId:%s}",
                    page->session->target_id);
}

static bool has_document(void *data)
{
    const WtPage *page = data;
    return page->closed || page->session->crashed ||
           (!page->main->navigating && page->main->parsed);
}

static bool fail_waiting(const WtPage *page, const WtDeadline *deadline, GError **cause,
                         GError **error)
{
    if (!wt_error_is(*cause, WT_ERROR_TIMEOUT))
        return wt_fail_with(error, cause);
    if (page->main->navigating)
        return wt_fail(error, WT_ERROR_NAVIGATION, "got no answer from %s within %d ms",
                       page->main->state->pending_url, deadline->limit_ms);
    return wt_fail(error, WT_ERROR_TIMEOUT, "did not finish loading %s within %d ms",
                   page->main->url, deadline->limit_ms);
}

bool wt_page_await_document(WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    while (!has_document(page) && !wt_deadline_passed(deadline)) {
        gint64 requested = page->main->state->requested_at;
        WtDeadline grace = wt_deadline_within(deadline, UNSTARTED_MS);
        if (!wt_context_wait_a_while(page->context, has_document, page, &grace, error))
            return false;
        if (requested && requested == page->main->state->requested_at)
            wt_frame_end_navigation(page->main);
    }
    if (!wt_context_wait(page->context, has_document, page, deadline, &cause))
        return fail_waiting(page, deadline, &cause, error);
    return !page->session->crashed || wt_fail(error, WT_ERROR_CRASHED, "the tab crashed");
}

bool wt_page_goto(WtPage *page, const char *url, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    int document = page->main->document;
    wt_text_set(&page->main->state->pending_url, url);
    g_autoptr(cJSON) reply =
        wt_session_call(page->session, deadline, &cause, "Page.navigate", "{url:%s}", url);
    if (!reply)
        return fail_waiting(page, deadline, &cause, error);
    const char *failure = wt_json_string(reply, "errorText");
    if (wt_json_true(reply, "isDownload"))
        return wt_fail(error, WT_ERROR_DOWNLOAD, "got a download from %s, not a page", url);
    /* An error status with no body gets the browser's own page, but it is an answer. */
    if (failure && !strstr(failure, "ERR_HTTP_RESPONSE_CODE_FAILURE"))
        return wt_fail(error, WT_ERROR_NAVIGATION, "cannot load %s: %s", url,
                       wt_net_error_describe(failure));
    if (wt_json_get(reply, "loaderId") && page->main->document == document) {
        page->main->navigating = true;
        page->main->state->requested_at = 0;
    }
    return wt_page_await_document(page, deadline, error);
}

typedef struct {
    const WtPage *page;
    int document, url_changes;
} Place;

static bool has_moved(void *data)
{
    const Place *from = data;
    const WtPage *page = from->page;
    return page->closed || page->main->navigating || page->main->document != from->document ||
           page->url_changes != from->url_changes;
}

/* The reply to such a call says only that the browser has begun. */
static bool follow(WtPage *page, int call, const WtDeadline *deadline, GError **error)
{
    Place from = { page, page->main->document, page->url_changes };
    if (!wt_context_confirm(page->context, call, deadline, error))
        return false;
    WtDeadline grace = wt_deadline_within(deadline, UNSTARTED_MS);
    return wt_context_wait_a_while(page->context, has_moved, &from, &grace, error) &&
           wt_page_await_document(page, deadline, error);
}

bool wt_page_reload(WtPage *page, const WtDeadline *deadline, GError **error)
{
    return follow(page, wt_session_start(page->session, "Page.reload", NULL), deadline, error);
}

bool wt_page_go_by(WtPage *page, int offset, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) history =
        wt_session_call(page->session, deadline, error, "Page.getNavigationHistory", NULL);
    if (!history)
        return false;
    int index = wt_json_int(history, "currentIndex") + offset;
    const cJSON *entry = cJSON_GetArrayItem(wt_json_get(history, "entries"), index);
    if (!entry || (index == 0 && wt_json_is(entry, "url", "about:blank")))
        return wt_fail(error, WT_ERROR_FAILED, "has no %s page in this tab's history",
                       offset < 0 ? "earlier" : "later");
    return follow(page,
                  wt_session_start(page->session, "Page.navigateToHistoryEntry", "{entryId:%d}",
                                   wt_json_int(entry, "id")),
                  deadline, error);
}

bool wt_page_goto_stub(WtPage *page, const char *origin, const WtDeadline *deadline, GError **error)
{
    g_autofree char *url = g_strconcat(origin, WT_STUB_PATH, NULL);
    wt_text_set(&page->state->stub_url, url);
    wt_intercept_apply(page->session, false);
    wt_session_send(page->session, "Network.setBypassServiceWorker", "{bypass:true}");
    bool loaded = wt_page_goto(page, url, deadline, error);
    wt_session_send(page->session, "Network.setBypassServiceWorker", "{bypass:false}");
    wt_text_set(&page->state->stub_url, NULL);
    wt_intercept_apply(page->session, false);
    return loaded;
}

void wt_page_bring_to_front(WtPage *page)
{
    wt_session_send(page->session, "Page.bringToFront", NULL);
}

void wt_page_stop_loading(WtPage *page)
{
    wt_session_send(page->session, "Page.stopLoading", NULL);
}

bool wt_page_set_timezone(WtPage *page, const char *zone, const WtDeadline *deadline,
                          GError **error)
{
    int call =
        wt_session_start(page->session, "Emulation.setTimezoneOverride", "{timezoneId:%s}", zone);
    return wt_context_confirm(page->context, call, deadline, error);
}
