/* run/recorders.h: what listens to the browser for a run, and writes into its result. Each is
 * freed only after the context has forgotten its listeners. */
#pragma once
#include "browser/network.h"
#include "run/run.h"

/* The console, page errors, dialogs and crashes. */
struct WtConsole *wt_console_new(WtRun *run);
void wt_console_finish(struct WtConsole *console);
void wt_console_free(struct WtConsole *console);

/* Grows with each page error and dialog. */
int wt_console_count_events(const struct WtConsole *console);

struct WtTraffic *wt_traffic_new(WtRun *run);

/* Waits for the bodies that it asked for, then writes the log. Nothing is recorded after that. */
void wt_traffic_finish(struct WtTraffic *traffic, const WtDeadline *deadline);
void wt_traffic_free(struct WtTraffic *traffic);

/* Each distinct "METHOD URL STATUS" so far, the status being 0 for none, in order. */
const GPtrArray *wt_traffic_list(const struct WtTraffic *traffic);

struct WtDeep *wt_deep_new(WtRun *run);
void wt_deep_finish(struct WtDeep *deep);
void wt_deep_free(struct WtDeep *deep);

struct WtDownloads *wt_downloads_new(WtRun *run);
void wt_downloads_free(struct WtDownloads *downloads);

/* Waits for those under way, but for one that the page only began they fail nothing. */
void wt_downloads_finish(struct WtDownloads *downloads, const WtDeadline *deadline);

/* Waits for the download after the first `count` of result.downloads to begin and end. */
bool wt_downloads_await(struct WtDownloads *downloads, int count, const WtDeadline *deadline,
                        GError **error);
