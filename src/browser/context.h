/* browser/context.h: tabs that share one thread, and that thread's loop of replies and events.
 *
 * One thread at a time uses a context and all that it holds. Events are handled only inside calls
 * that take a deadline. Sessions, pages and frames stay allocated as long as their context. */
#pragma once
#include "browser/browser.h"
#include "flow/device.h"

typedef struct WtContext WtContext;
typedef struct WtPage WtPage;
typedef struct WtFrame WtFrame;

/* The URLs of our own scripts start with this, in stacks and to the debugger. */
#define WT_SCRIPT_SCHEME "web-tester://"

/* One CDP session: a tab, an out-of-process frame or a worker. */
typedef struct WtSession {
    WtContext *context;
    char *id; /* NULL for the browser's own */
    char *target_id;
    char *type;      /* "page", "iframe", "worker", "shared_worker" or "service_worker" */
    WtPage *page;    /* NULL for a worker that no one tab owns */
    bool has_frames; /* a tab or a frame, and so has the Page and DOM domains */
    bool gone;
    bool crashed;
    bool paused;         /* in the debugger, until the listeners' questions about it are answered */
    GHashTable *scripts; /* private */
} WtSession;

typedef struct {
    const WtDevice *device;
    const char *color_scheme, *locale, *timezone; /* each may be NULL */
    const char *test_id_attribute;
    bool any_certificate;
} WtEmulation;

/* Copies what it needs of emulation. It has no tab yet. browser must outlive it. */
WtContext *wt_context_new(WtBrowser *browser, const WtEmulation *emulation);

/* Closes its tabs without waiting. Safe after a crash. */
void wt_context_free(WtContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtContext, wt_context_free)

WtBrowser *wt_context_get_browser(const WtContext *context);
WtSession *wt_context_get_browser_session(WtContext *context);

/* The browser's name and version. The caller frees. */
char *wt_context_read_browser_version(WtContext *context, const WtDeadline *deadline,
                                      GError **error);

/* An attached frame of any tab, else NULL. id may be NULL. */
WtFrame *wt_context_find_frame(const WtContext *context, const char *id);

/* Every WtSession and WtPage that it ever had, oldest first; see `gone` and `closed`. */
const GPtrArray *wt_context_get_sessions(const WtContext *context);
const GPtrArray *wt_context_get_pages(const WtContext *context);

/* Receives a text that was asked for, or NULL. It borrows the text, and must not wait. */
typedef void (*WtOnText)(const char *text, void *data);

/* Both are optional, and may send but never wait. */
typedef struct {
    /* For each live session when listening starts, then for each new one while it is still paused.
     * A reused tab's session has been seen by earlier runs. */
    void (*session_started)(WtSession *session, void *data);
    /* After the context's own state has been updated. Page, Runtime, Network and Log are on. */
    void (*event)(WtSession *session, const char *method, const cJSON *params, void *data);
} WtListener;

/* listener must be static. A run's listeners and unanswered questions go when the run ends. */
void wt_context_listen(WtContext *context, const WtListener *listener, void *data);
void wt_context_forget_listeners(WtContext *context);

/* In all of these, shape and what follows build the parameters as wt_json_new does; shape may be
 * NULL. Calls on one session are carried out in order. */

/* Ignores the reply. */
void wt_session_send(WtSession *session, const char *method, const char *shape, ...);

/* on_reply runs as an event does, with NULL if the call failed. destroy, if any, always runs. */
typedef void (*WtOnReply)(WtSession *session, const cJSON *result, void *data);
void wt_session_ask(WtSession *session, WtOnReply on_reply, void *data, GDestroyNotify destroy,
                    const char *method, const char *shape, ...);

/* Sends now; wt_context_await gives the result of the returned call, once. */
int wt_session_start(WtSession *session, const char *method, const char *shape, ...);
cJSON *wt_context_await(WtContext *context, int id, const WtDeadline *deadline, GError **error);

/* The same, for a result that says nothing. */
bool wt_context_confirm(WtContext *context, int call, const WtDeadline *deadline, GError **error);

/* Both at once. The caller frees the result. The error is WT_ERROR_PROTOCOL for a refusal, _STALE
 * where the document or tab went away, or one of those of wt_context_wait. */
cJSON *wt_session_call(WtSession *session, const WtDeadline *deadline, GError **error,
                       const char *method, const char *shape, ...);

/* Runs an embedded script before each later document's own, in the isolated world unless its file's
 * name starts with "main-". A second call for one session and asset does nothing. */
void wt_session_add_script(WtSession *session, const char *asset);

/* Handles events until done says so. Fails with WT_ERROR_TIMEOUT, _INTERRUPTED, _TOOL if the
 * browser is gone, or _FAILED while the context is aborted. */
bool wt_context_wait(WtContext *context, bool (*done)(void *data), void *data,
                     const WtDeadline *deadline, GError **error);

/* For these, reaching the time is no error. */
bool wt_context_wait_a_while(WtContext *context, bool (*done)(void *data), void *data,
                             const WtDeadline *until, GError **error);
bool wt_context_pause(WtContext *context, const WtDeadline *until, GError **error);

/* Makes every wait fail with this message, until it is called with NULL. For event handlers. */
void wt_context_abort(WtContext *context, const char *message);
