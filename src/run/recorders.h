/* run/recorders.h: what listens to the browser for a run, and writes into its result. Each is
 * freed only after the context has forgotten its listeners. */
#pragma once
#include "browser/network.h"
#include "run/run.h"

struct WtTraffic;
struct WtDeep;
struct WtDownloads;

/* The console, page errors, dialogs and crashes. */
struct WtConsole *wt_console_new(WtRun *run);
void wt_console_finish(struct WtConsole *console);
void wt_console_free(struct WtConsole *console);

/* For a run in parts, whose recorders go on after they finish: each moves to the new result. */
void wt_console_restart(struct WtConsole *console);
void wt_traffic_restart(struct WtTraffic *traffic);
void wt_deep_restart(struct WtDeep *deep);
void wt_downloads_restart(struct WtDownloads *downloads);

/* During a look-ahead, which comes after wt_console_finish, crashes are late errors. */
void wt_console_hear_late_errors(struct WtConsole *console, bool hears);

/* Grows with each page error and dialog. */
int wt_console_count_events(const struct WtConsole *console);

struct WtTraffic *wt_traffic_new(WtRun *run);

/* Waits for the bodies that it asked for, then writes the log. Nothing is recorded after that. */
void wt_traffic_finish(struct WtTraffic *traffic, const WtDeadline *deadline);
void wt_traffic_free(struct WtTraffic *traffic);

/* For code that arrived, but that the browser would not use for the reason `why`. False if that
 * fails nothing, as for a third party's. */
bool wt_traffic_report_refused_code(struct WtTraffic *traffic, const char *url, const char *why);

/* After an edit: makes a warning of each 502, 503 or 504 that came since the last part, if the same
 * request has been answered well again. */
void wt_traffic_excuse_outages(struct WtTraffic *traffic);

/* Where a repeated request may be a loop, waits until that is known. */
void wt_traffic_await_loops(struct WtTraffic *traffic);

/* Each distinct "METHOD URL STATUS" so far, the status being 0 for none, in order. */
const GPtrArray *wt_traffic_list(const struct WtTraffic *traffic);

/* Leaves only the latest of those. */
void wt_traffic_forget_seen(struct WtTraffic *traffic, guint kept);

struct WtDeep *wt_deep_new(WtRun *run);
void wt_deep_finish(struct WtDeep *deep);
void wt_deep_free(struct WtDeep *deep);

struct WtDownloads *wt_downloads_new(WtRun *run);
void wt_downloads_free(struct WtDownloads *downloads);

/* Waits for those under way, and reports those that broke off. */
void wt_downloads_finish(struct WtDownloads *downloads, const WtDeadline *deadline);

/* Waits for the download after the first `count` of result.downloads to begin and end. */
bool wt_downloads_await(struct WtDownloads *downloads, int count, const WtDeadline *deadline,
                        GError **error);
