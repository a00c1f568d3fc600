/* browser/page.h: a tab and its frames. Fields are read-only, and any call that takes a deadline
 * can replace their strings. */
#pragma once
#include "browser/context.h"

struct WtFrame {
    WtPage *page;
    WtFrame *parent;
    WtSession *session; /* changes when the frame moves to another process */
    char *id;
    char *url;
    char *loader_id;
    char *unreachable_url; /* set while it shows the browser's error page */
    bool detached;
    bool parsed, loaded;       /* DOMContentLoaded and load have fired */
    bool navigating;           /* a navigation was asked for, and has neither committed nor ended */
    bool refresh_due;          /* a meta refresh will navigate it */
    int document;              /* counts its documents */
    int main_world, own_world; /* execution contexts, or 0 */
    struct WtFrameState *state; /* private */
};

struct WtPage {
    WtContext *context;
    WtSession *session;
    WtFrame *main;
    GPtrArray *frames; /* the attached WtFrames, parents first; changes in any wait */
    WtPage *opener;
    const char *profile; /* its browser context's id: pages with one profile share cookies */
    int width, height;   /* the viewport, in CSS pixels */
    bool closed;
    bool muted; /* the tool is using it, and listeners hear nothing of that */
    int url_changes;
    struct WtPageState *state; /* private */
};

/* Opens a blank tab, which the context owns. It shares sibling's cookies and storage, or with NULL
 * gets its own. */
WtPage *wt_page_open(WtContext *context, const WtPage *sibling, const WtDeadline *deadline,
                     GError **error);
void wt_page_close(WtPage *page);

/* Waits until the tab has carried out every call sent so far. */
bool wt_page_ping(WtPage *page, const WtDeadline *deadline, GError **error);

static inline const char *wt_page_get_url(const WtPage *page)
{
    return page->main->unreachable_url ? page->main->unreachable_url : page->main->url;
}

/* These wait for DOMContentLoaded. A 404 succeeds; no answer is WT_ERROR_NAVIGATION, and a file to
 * save WT_ERROR_DOWNLOAD. */
bool wt_page_goto(WtPage *page, const char *url, const WtDeadline *deadline, GError **error);
bool wt_page_reload(WtPage *page, const WtDeadline *deadline, GError **error);
bool wt_page_go_by(WtPage *page, int offset, const WtDeadline *deadline, GError **error);

/* Waits for any navigation that is under way. */
bool wt_page_await_document(WtPage *page, const WtDeadline *deadline, GError **error);

/* Loads an empty document of origin without asking its server. For a muted page. */
bool wt_page_goto_stub(WtPage *page, const char *origin, const WtDeadline *deadline,
                       GError **error);

typedef enum {
    WT_STALL_NONE,   /* the page answers, if perhaps late */
    WT_STALL_SCRIPT, /* a script of the page, or of a step, would not end */
    WT_STALL_BUSY,   /* it is silent with no such script running: too large, or short of a core */
} WtStall;

/* Finds out why a page may be silent, and ends any script that keeps it so. */
WtStall wt_page_end_stall(WtPage *page);

/* Chromium's name for a network failure, in words. Static, or borrowed from code. */
const char *wt_net_error_describe(const char *code);

void wt_page_resize(WtPage *page, int width, int height);

/* Neither of these waits. */
void wt_page_bring_to_front(WtPage *page);
void wt_page_stop_loading(WtPage *page);

/* Fails if the browser knows no such zone. */
bool wt_page_set_timezone(WtPage *page, const char *zone, const WtDeadline *deadline,
                          GError **error);

/* Sets the answer to the context's next dialog. text is for a prompt, and may be NULL. */
void wt_context_arm_dialog(WtContext *context, bool accept, const char *text);
