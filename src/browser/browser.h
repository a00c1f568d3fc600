/* browser/browser.h: a Chromium, started here or running elsewhere. Any thread. */
#pragma once
#include "base/deadline.h"
#include "cdp/connection.h"

typedef struct WtBrowser WtBrowser;

typedef struct {
    const char *program; /* NULL looks for one */
    bool headed;
    bool no_sandbox;
    const char *cdp_url;  /* a running browser's address, in place of all the above */
    const char *grid_url; /* or a WebDriver service's */
} WtBrowserOptions;

/* Takes the first installed browser that answers and is new enough. If none answers, it may return
 * one that is lost, whose first call then says why. */
WtBrowser *wt_browser_new(const WtBrowserOptions *options, GError **error);

/* Ends a browser of our own and removes its profile, or lets go of another. */
void wt_browser_free(WtBrowser *browser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtBrowser, wt_browser_free)

WtCdp *wt_browser_get_cdp(const WtBrowser *browser);

/* The path of one that was started here, or NULL. */
const char *wt_browser_get_program(const WtBrowser *browser);

/* Its name and version, such as "Chrome/156.0.1.2". NULL if it never answered. */
const char *wt_browser_get_product(const WtBrowser *browser);

/* Whether it was started here, and so shares our files. */
bool wt_browser_is_own(const WtBrowser *browser);

/* Whether it is reached on this machine, if perhaps inside a container. */
bool wt_browser_is_local(const WtBrowser *browser);

/* Whether the connection has ended. */
bool wt_browser_is_lost(const WtBrowser *browser);

/* Whether one of our own was lost in another way than that a person quit it. */
bool wt_browser_has_crashed(const WtBrowser *browser);

/* Sets WT_ERROR_TOOL to why the connection ended, and returns false. */
bool wt_browser_explain_loss(WtBrowser *browser, GError **error);

/* What would be left if we were killed: the folder of a browser of our own, and its process group.
 * NULL for any other. */
const char *wt_browser_get_profile(const WtBrowser *browser, int *group);
