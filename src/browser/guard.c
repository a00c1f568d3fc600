/* inpage/main-guard.js is the part of the guard that runs in each page and worker. */
#include "browser/guard.h"

#include "browser/internal.h"

#define SCRIPT "inpage/main-guard.js"
#define BINDING "webTesterStopped"

struct WtGuarding {
    WtGuard guard;
    bool armed;
};

bool wt_guard_is_armed(const WtContext *context)
{
    return context->guarding && context->guarding->armed;
}

static void arm_session(WtSession *session)
{
    g_autofree char *order =
        g_strdup_printf("self.webTesterGuard ?\?= '%s'",
                        session->context->guarding->guard.spares_loopback ? "remote" : "all");
    if (session->has_frames)
        wt_session_send(session, "Page.addScriptToEvaluateOnNewDocument",
                        "{source:%s,runImmediately:true}", order);
    else
        wt_session_send(session, "Runtime.evaluate", "{expression:%s}", order);
}

void wt_guard_set_up(WtSession *session)
{
    if (!session->context->guarding || !session->id)
        return;
    wt_session_send(session, "Runtime.addBinding", "{name:%s}", BINDING);
    wt_session_add_script(session, SCRIPT);
    if (!session->has_frames)
        wt_session_run_in_worker(session, SCRIPT);
    if (wt_guard_is_armed(session->context))
        arm_session(session);
}

void wt_guard_install(WtContext *context, const WtGuard *guard)
{
    context->altered = true;
    context->guarding = g_memdup2(&(struct WtGuarding){ *guard, false }, sizeof(struct WtGuarding));
    WT_EACH(WtSession, session, context->sessions) {
        if (session->gone)
            continue;
        wt_guard_set_up(session);
        wt_intercept_apply(session, false);
    }
}

bool wt_guard_arm(WtContext *context, const WtDeadline *deadline)
{
    context->guarding->armed = true;
    WT_EACH(WtSession, session, context->sessions)
        if (!session->gone && session->id)
            arm_session(session);
    return wt_intercept_cut_off(context, false, deadline);
}

void wt_guard_leave_pages(WtContext *context, const WtDeadline *deadline)
{
    WT_EACH(WtPage, page, wt_guard_is_armed(context) ? context->pages : NULL) {
        page->muted = true;
        if (!page->closed)
            wt_page_goto(page, "about:blank", deadline, NULL);
    }
}

static WtOutgoingType read_type(const char *name)
{
    static const struct {
        const char *name;
        WtOutgoingType type;
    } rows[] = {
        { "Document", WT_OUTGOING_DOCUMENT }, { "Script", WT_OUTGOING_CODE },
        { "Stylesheet", WT_OUTGOING_CODE },   { "Font", WT_OUTGOING_CODE },
        { "XHR", WT_OUTGOING_CALL },          { "Fetch", WT_OUTGOING_CALL },
        { "EventSource", WT_OUTGOING_CALL },  { "Ping", WT_OUTGOING_BEACON },
        { "Socket", WT_OUTGOING_SOCKET },     { "CSPViolationReport", WT_OUTGOING_BEACON },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (g_str_equal(rows[i].name, name))
            return rows[i].type;
    return WT_OUTGOING_OTHER;
}

bool wt_guard_stops(WtSession *session, const cJSON *paused)
{
    WtContext *context = session->context;
    if (!context->guarding)
        return false;
    const WtGuard *guard = &context->guarding->guard;
    WtOutgoingType type = read_type(wt_json_text(paused, "resourceType"));
    bool is_document = type == WT_OUTGOING_DOCUMENT;
    const WtFrame *frame = wt_context_find_frame(context, wt_json_string(paused, "frameId"));
    WtOutgoing request = { type, wt_json_text(paused, "request.method"),
                           wt_json_text(paused, "request.url"),
                           wt_json_string(paused, "request.postData"),
                           is_document && frame && !frame->parent };
    if ((!is_document && !wt_guard_is_armed(context)) || guard->allows(&request, guard->data))
        return false;
    wt_network_mark_mocked(context, wt_json_text(paused, "networkId"));
    /* An aborted navigation leaves the page where it is. */
    wt_session_send(session, "Fetch.failRequest", "{requestId:%s,errorReason:%s}",
                    wt_json_text(paused, "requestId"), is_document ? "Aborted" : "Failed");
    guard->stopped(&request, guard->data);
    return true;
}

void wt_guard_handle(WtSession *session, const char *method, const cJSON *params)
{
    const struct WtGuarding *guarding = session->context->guarding;
    if (!guarding || !g_str_equal(method, "Runtime.bindingCalled") ||
        !wt_json_is(params, "name", BINDING))
        return;
    g_autoptr(cJSON) told = wt_json_parse(wt_json_text(params, "payload"), BINDING, NULL);
    const WtGuard *guard = &guarding->guard;
    WtOutgoing outgoing = { read_type(wt_json_text(told, "type")), wt_json_text(told, "method"),
                            .url = wt_json_text(told, "url") };
    /* The page asks before it opens a socket. All else it has kept back already. */
    if (!wt_json_get(told, "question") || !guard->allows(&outgoing, guard->data)) {
        guard->stopped(&outgoing, guard->data);
        return;
    }
    g_autofree char *answer =
        g_strdup_printf("self.webTesterOpenSocket(%d)", wt_json_int(told, "question"));
    wt_session_send(session, "Runtime.evaluate", "{expression:%s,contextId:%d}", answer,
                    wt_json_int(params, "executionContextId"));
}
