#include "cdp/connection.h"

#include "base/interrupt.h"
#include "base/json_scan.h"
#include "base/list.h"
#include "cdp/transport.h"

struct WtCdp {
    WtTransport *transport;
    GMutex lock; /* for all below, and for the mailboxes */
    int last_id;
    bool closed;
    GPtrArray *mailboxes;
    GHashTable *text_calls; /* the ids of calls whose results are not parsed */
    /* Each leads to a mailbox. */
    GHashTable *calls;
    GHashTable *sessions;
    GHashTable *contexts;
};

struct WtMailbox {
    WtCdp *cdp;
    GQueue messages;
    GCond arrived;
};

/* With the lock held, so that ids go out in order. */
static int send_call(WtCdp *cdp, const char *session_id, const char *method, cJSON *params)
{
    g_autoptr(cJSON) call = wt_json_new("{id:%d,sessionId?:%s,method:%s,params?:%J}",
                                        ++cdp->last_id, session_id, method, params);
    g_autofree char *text = wt_json_print(call);
    wt_transport_send(cdp->transport, text);
    return cdp->last_id;
}

static void post(WtMailbox *mailbox, cJSON *message)
{
    g_queue_push_tail(&mailbox->messages, message);
    g_cond_signal(&mailbox->arrived);
}

/* The child's own messages may be next, so it gets its mailbox here. */
static WtMailbox *route_attachment(WtCdp *cdp, WtMailbox *parent, const cJSON *message)
{
    const char *child = wt_json_text(message, "params.sessionId");
    const char *context = wt_json_text(message, "params.targetInfo.browserContextId");
    WtMailbox *mailbox = parent ? parent : g_hash_table_lookup(cdp->contexts, context);
    if (mailbox) {
        g_hash_table_insert(cdp->sessions, g_strdup(child), mailbox);
    } else {
        send_call(cdp, child, "Runtime.runIfWaitingForDebugger", NULL);
        send_call(cdp, wt_json_string(message, "sessionId"), "Target.detachFromTarget",
                  wt_json_new("{sessionId:%s}", child));
    }
    return mailbox;
}

static WtMailbox *route(WtCdp *cdp, const cJSON *message)
{
    void *mailbox = NULL;
    if (wt_json_get(message, "id")) {
        g_hash_table_steal_extended(cdp->calls, GINT_TO_POINTER(wt_json_int(message, "id")), NULL,
                                    &mailbox);
        return mailbox;
    }
    mailbox = g_hash_table_lookup(cdp->sessions, wt_json_text(message, "sessionId"));
    if (wt_json_is(message, "method", "Target.attachedToTarget"))
        return route_attachment(cdp, mailbox, message);
    if (wt_json_is(message, "method", "Target.detachedFromTarget")) {
        mailbox = g_hash_table_lookup(cdp->sessions, wt_json_text(message, "params.sessionId"));
        g_hash_table_remove(cdp->sessions, wt_json_text(message, "params.sessionId"));
    }
    return mailbox;
}

/* NULL for any other message than the result of such a call. */
static cJSON *wrap_text_result(WtCdp *cdp, const char *text)
{
    WtJsonScan member = wt_json_scan_open(text);
    if (!wt_json_scan_next(&member) || !wt_json_scan_is(&member, "id"))
        return NULL;
    int id = (int)wt_json_scan_count(member.value, G_MAXINT);
    g_mutex_lock(&cdp->lock);
    bool is_text = g_hash_table_remove(cdp->text_calls, GINT_TO_POINTER(id));
    g_mutex_unlock(&cdp->lock);
    if (!is_text || !wt_json_scan_next(&member) || !wt_json_scan_is(&member, "result"))
        return NULL;
    g_autofree char *result = g_strndup(member.value, (gsize)(member.end - member.value));
    return wt_json_new("{id:%d,result:%J}", id, cJSON_CreateRaw(result));
}

static void on_message(const char *text, void *data)
{
    WtCdp *cdp = data;
    g_autoptr(cJSON) message = wrap_text_result(cdp, text);
    if (text && !message)
        message = wt_json_parse(text, "the browser", NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cdp->lock);
    /* After a message that cannot be read, no verdict could be trusted. */
    cdp->closed |= !message;
    WtMailbox *owner = message ? route(cdp, message) : NULL;
    if (owner) {
        post(owner, g_steal_pointer(&message));
        return;
    }
    /* Downloads are announced for the whole browser. */
    bool for_all = g_str_has_prefix(wt_json_text(message, "method"), "Browser.");
    WT_EACH(WtMailbox, mailbox, cdp->mailboxes) {
        if (for_all)
            post(mailbox, cJSON_Duplicate(message, true));
        else if (cdp->closed)
            g_cond_signal(&mailbox->arrived);
    }
}

static void wake_mailboxes(void *data)
{
    WtCdp *cdp = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cdp->lock);
    WT_EACH(WtMailbox, mailbox, cdp->mailboxes)
        g_cond_signal(&mailbox->arrived);
}

static WtCdp *cdp_new(void)
{
    WtCdp *cdp = g_new0(WtCdp, 1);
    g_mutex_init(&cdp->lock);
    cdp->mailboxes = g_ptr_array_new();
    cdp->text_calls = g_hash_table_new(NULL, NULL);
    cdp->calls = g_hash_table_new(NULL, NULL);
    cdp->sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cdp->contexts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    wt_interrupt_watch(wake_mailboxes, cdp);
    return cdp;
}

static WtCdp *start(WtCdp *cdp, WtTransport *transport)
{
    if (!transport) {
        wt_cdp_free(cdp);
        return NULL;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cdp->lock);
    cdp->transport = transport;
    send_call(cdp, NULL, "Target.setAutoAttach",
              wt_json_new("{autoAttach:true,waitForDebuggerOnStart:true,flatten:true}"));
    return cdp;
}

WtCdp *wt_cdp_new_pipe(int read_fd, int write_fd, GError **error)
{
    WtCdp *cdp = cdp_new();
    return start(cdp, wt_transport_new_pipe(read_fd, write_fd, on_message, cdp, error));
}

WtCdp *wt_cdp_new_socket(const char *url, const WtDeadline *deadline, GError **error)
{
    WtCdp *cdp = cdp_new();
    return start(cdp, wt_transport_new_socket(url, on_message, cdp, deadline, error));
}

void wt_cdp_free(WtCdp *cdp)
{
    wt_interrupt_unwatch(cdp);
    if (cdp->transport)
        wt_transport_free(cdp->transport);
    g_ptr_array_unref(cdp->mailboxes);
    g_hash_table_unref(cdp->text_calls);
    g_hash_table_unref(cdp->calls);
    g_hash_table_unref(cdp->sessions);
    g_hash_table_unref(cdp->contexts);
    g_mutex_clear(&cdp->lock);
    g_free(cdp);
}

bool wt_cdp_is_closed(WtCdp *cdp)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cdp->lock);
    return cdp->closed;
}

void wt_cdp_flush(WtCdp *cdp, const WtDeadline *deadline)
{
    wt_transport_flush(cdp->transport, deadline);
}

WtMailbox *wt_mailbox_new(WtCdp *cdp)
{
    WtMailbox *mailbox = g_new0(WtMailbox, 1);
    mailbox->cdp = cdp;
    g_cond_init(&mailbox->arrived);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cdp->lock);
    g_ptr_array_add(cdp->mailboxes, mailbox);
    return mailbox;
}

static gboolean leads_to(void *key G_GNUC_UNUSED, void *value, void *mailbox)
{
    return value == mailbox;
}

void wt_mailbox_free(WtMailbox *mailbox)
{
    WtCdp *cdp = mailbox->cdp;
    g_mutex_lock(&cdp->lock);
    g_ptr_array_remove(cdp->mailboxes, mailbox);
    g_hash_table_foreach_remove(cdp->calls, leads_to, mailbox);
    g_hash_table_foreach_remove(cdp->sessions, leads_to, mailbox);
    g_hash_table_foreach_remove(cdp->contexts, leads_to, mailbox);
    g_mutex_unlock(&cdp->lock);
    g_queue_clear_full(&mailbox->messages, (GDestroyNotify)cJSON_Delete);
    g_cond_clear(&mailbox->arrived);
    g_free(mailbox);
}

void wt_mailbox_claim(WtMailbox *mailbox, const char *browser_context_id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->cdp->lock);
    g_hash_table_insert(mailbox->cdp->contexts, g_strdup(browser_context_id), mailbox);
}

int wt_mailbox_send(WtMailbox *mailbox, const char *session_id, const char *method, cJSON *params)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->cdp->lock);
    int id = send_call(mailbox->cdp, session_id, method, params);
    g_hash_table_insert(mailbox->cdp->calls, GINT_TO_POINTER(id), mailbox);
    return id;
}

int wt_mailbox_send_for_text(WtMailbox *mailbox, const char *session_id, const char *method)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->cdp->lock);
    int id = send_call(mailbox->cdp, session_id, method, NULL);
    g_hash_table_insert(mailbox->cdp->calls, GINT_TO_POINTER(id), mailbox);
    g_hash_table_add(mailbox->cdp->text_calls, GINT_TO_POINTER(id));
    return id;
}

cJSON *wt_mailbox_take(WtMailbox *mailbox, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->cdp->lock);
    while (wt_interrupt_check(error)) {
        /* Checked first, since a noisy page never lets the queue run dry. */
        if (wt_deadline_passed(deadline)) {
            wt_fail(error, WT_ERROR_TIMEOUT, "timed out after %d ms", deadline->limit_ms);
            break;
        }
        if (mailbox->messages.length)
            return g_queue_pop_head(&mailbox->messages);
        if (mailbox->cdp->closed) {
            wt_fail(error, WT_ERROR_TOOL, "the browser has gone");
            break;
        }
        g_cond_wait_until(&mailbox->arrived, &mailbox->cdp->lock, deadline->end);
    }
    return NULL;
}

void wt_mailbox_wake(WtMailbox *mailbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->cdp->lock);
    post(mailbox, cJSON_CreateObject());
}
