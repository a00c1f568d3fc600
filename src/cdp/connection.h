/* cdp/connection.h: one connection to a browser, and the routing of its messages. It knows no
 * pages. Any thread; one thread at a time takes from a mailbox. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

typedef struct WtCdp WtCdp;
typedef struct WtMailbox WtMailbox;

/* Takes over both descriptors. */
WtCdp *wt_cdp_new_pipe(int read_fd, int write_fd, GError **error);

/* url is ws:// or wss://. */
WtCdp *wt_cdp_new_socket(const char *url, const WtDeadline *deadline, GError **error);

/* Every mailbox must have been freed. */
void wt_cdp_free(WtCdp *cdp);

bool wt_cdp_is_closed(WtCdp *cdp);

/* Waits until all that was sent has been written. */
void wt_cdp_flush(WtCdp *cdp, const WtDeadline *deadline);

/* An ordered queue, with no limit, of the replies to its calls and the events of its sessions. */
WtMailbox *wt_mailbox_new(WtCdp *cdp);
void wt_mailbox_free(WtMailbox *mailbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtMailbox, wt_mailbox_free)

/* From now on it gets the sessions of that browser context. One that nobody claims is let go. */
void wt_mailbox_claim(WtMailbox *mailbox, const char *browser_context_id);

/* Takes over params, which may be NULL, as may session_id. Never blocks. Returns the call's id. */
int wt_mailbox_send(WtMailbox *mailbox, const char *session_id, const char *method, cJSON *params);

/* The same for a call with no parameters and a result of megabytes. The result then comes as a raw
 * value, which holds its JSON text, unless the reply has an unusual form. */
int wt_mailbox_send_for_text(WtMailbox *mailbox, const char *session_id, const char *method);

/* The next message, which the caller frees. Fails with WT_ERROR_TIMEOUT, _INTERRUPTED, or _TOOL
 * once the connection has ended and the queue is empty. */
cJSON *wt_mailbox_take(WtMailbox *mailbox, const WtDeadline *deadline, GError **error);

/* Posts an empty event, which ends a take. Any thread. */
void wt_mailbox_wake(WtMailbox *mailbox);
