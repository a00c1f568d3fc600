/* browser/session.h: raw CDP calls and events. Only browser/ uses them; other folders use its typed
 * calls and observers. */
#pragma once
#include "browser/context.h"

WtSession *wt_context_get_browser_session(WtContext *context);

/* Both are optional, and may send but never wait. */
typedef struct {
    /* For each live session when listening starts, then for each new one while it is still paused.
     * A reused tab's session has been seen by earlier runs. */
    void (*session_started)(WtSession *session, void *data);
    /* After the context's own state has been updated. Page, Runtime, Network and Log are on. */
    void (*event)(WtSession *session, const char *method, const cJSON *params, void *data);
} WtListener;

/* listener must be static. Its data is a copy of state, which the context frees when it forgets its
 * listeners. */
void wt_context_subscribe(WtContext *context, const WtListener *listener, const void *state,
                          size_t size);

/* In all of these, shape and what follows build the parameters as wt_json_new does; shape may be
 * NULL. Calls on one session are carried out in order. */

/* Ignores the reply. */
void wt_session_send(WtSession *session, const char *method,
                     WT_SHAPE(object or NULL) const char *shape, ...);

/* on_reply runs as an event does, with NULL if the call failed. destroy, if any, always runs. */
typedef void (*WtOnReply)(WtSession *session, const cJSON *result, void *data);
void wt_session_ask(WtSession *session, WtOnReply on_reply, void *data, GDestroyNotify destroy,
                    const char *method, WT_SHAPE(object or NULL) const char *shape, ...);

/* The same, for a result that may come unparsed; see wt_mailbox_send_for_text. */
void wt_session_ask_large(WtSession *session, WtOnReply on_reply, void *data,
                          GDestroyNotify destroy, const char *method);

/* The same, for the string at key in the result. It takes over params. */
void wt_session_ask_text(WtSession *session, const char *method, cJSON *params, const char *key,
                         WtOnText on_text, void *data);

/* Sends now; wt_context_await gives the result of the returned call, once. */
int wt_session_start(WtSession *session, const char *method,
                     WT_SHAPE(object or NULL) const char *shape, ...);
cJSON *wt_context_await(WtContext *context, int id, const WtDeadline *deadline, GError **error);

/* The same, for a result that says nothing. */
bool wt_context_confirm(WtContext *context, int call, const WtDeadline *deadline, GError **error);

/* Both at once. The caller frees the result. The error is WT_ERROR_PROTOCOL for a refusal, _STALE
 * where the document or tab went away, or one of those of wt_context_wait. */
cJSON *wt_session_call(WtSession *session, const WtDeadline *deadline, GError **error,
                       const char *method, WT_SHAPE(object or NULL) const char *shape, ...);

/* Runs an embedded script before each later document's own, in the isolated world unless its file's
 * name starts with "main-". A second call for one session and asset does nothing. */
void wt_session_add_script(WtSession *session, const char *asset);
