/* run/tabs.h: the browsers of one command, and a clean context for each run. Any thread. */
#pragma once
#include "browser/page.h"
#include "project/project.h"

typedef struct WtTabs WtTabs;

WtTabs *wt_tabs_new(const WtProject *project, const WtArgs *args);
void wt_tabs_free(WtTabs *tabs);

/* Starts a browser if none is alive. With reuse, the context may have a wiped tab already. */
WtContext *wt_tabs_take(WtTabs *tabs, const WtDevice *device, const cJSON *surroundings, bool reuse,
                        GError **error);

/* With keep, a later run may get its tab. */
void wt_tabs_give_back(WtTabs *tabs, WtContext *context, bool keep);

/* What the call's flags and settings say about the browser. */
WtBrowserOptions wt_browser_options_from(const WtProject *project, const WtArgs *args);
