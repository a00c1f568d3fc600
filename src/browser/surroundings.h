/* browser/surroundings.h: what a context's pages see of the world outside the browser. A context
 * that has had any of this done to it serves no later run. */
#pragma once
#include "browser/page.h"

/* Those without a page hold for every tab, now and later. */

/* name is that of the Permissions API. */
void wt_context_grant_permission(WtContext *context, const char *name);

/* Grants the permission too. */
void wt_context_set_position(WtContext *context, double latitude, double longitude);

/* For all the tabs and workers that share page's cookies. */
bool wt_page_set_offline(WtPage *page, bool offline, const WtDeadline *deadline, GError **error);

/* on_copied gets each text that a page copies. */
void wt_clipboard_observe(WtContext *context, WtOnText on_copied, void *data);

/* Gives pages and workers a running clock that is offset_ms ahead of the real one. Timers that
 * were set before this call are out of its reach. */
void wt_context_start_clock(WtContext *context, double offset_ms);
bool wt_context_has_clock(const WtContext *context);

/* Moves that clock on, and fires the timers that come due on the way. */
bool wt_context_advance_clock(WtContext *context, double ms, const WtDeadline *deadline,
                              GError **error);

/* Gives each tab an authenticator that agrees to everything. Tabs that share cookies share
 * passkeys. Free it after the context has forgotten its listeners. */
typedef struct WtPasskeys WtPasskeys;
WtPasskeys *wt_passkeys_new(WtContext *context);
void wt_passkeys_free(WtPasskeys *passkeys);
