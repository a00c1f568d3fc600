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
    char *profile;   /* its browser context's id */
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
    bool reduced_motion, any_certificate;
} WtEmulation;

/* Copies what it needs of emulation. It has no tab yet. browser must outlive it. */
WtContext *wt_context_new(WtBrowser *browser, const WtEmulation *emulation);

/* Closes its tabs without waiting. Safe after a crash. */
void wt_context_free(WtContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtContext, wt_context_free)

WtBrowser *wt_context_get_browser(const WtContext *context);

/* An attached frame of any tab, else NULL. id may be NULL. */
WtFrame *wt_context_find_frame(const WtContext *context, const char *id);

/* Every WtSession and WtPage that it ever had, oldest first; see `gone` and `closed`. */
const GPtrArray *wt_context_get_sessions(const WtContext *context);
const GPtrArray *wt_context_get_pages(const WtContext *context);

/* Receives a text that was asked for, or NULL. It borrows the text, and must not wait. */
typedef void (*WtOnText)(const char *text, void *data);

/* Drops a run's observers and unanswered questions when the run ends. */
void wt_context_forget_listeners(WtContext *context);

/* Handles events until done says so. Fails with WT_ERROR_TIMEOUT, _INTERRUPTED, _TOOL if the
 * browser is gone, or _FAILED while the context is aborted. */
bool wt_context_wait(WtContext *context, bool (*done)(void *data), void *data,
                     const WtDeadline *deadline, GError **error);

/* For these, reaching the time is no error. */
bool wt_context_wait_a_while(WtContext *context, bool (*done)(void *data), void *data,
                             const WtDeadline *until, GError **error);
bool wt_context_pause(WtContext *context, const WtDeadline *until, GError **error);

/* Has the wait that is under way ask its condition again. Any thread may call this one. */
void wt_context_wake(WtContext *context);

/* Makes every wait fail with this message, until it is called with NULL. For event handlers. */
void wt_context_abort(WtContext *context, const char *message);
