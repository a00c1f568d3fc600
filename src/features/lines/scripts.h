/* features/lines/scripts.h: V8's coverage of one run, kept across navigations, tabs, frames and
 * workers. */
#pragma once
#include "browser/devtools.h"
#include "features/lines/edits.h"

typedef struct WtScripts WtScripts;

/* Starts listening. With every, it follows all of the project's scripts, and not only those that
 * may hold a change. */
WtScripts *wt_scripts_new(WtRepo *repo, WtRun *run, bool every);
void wt_scripts_free(WtScripts *scripts);

/* A worker can end at any time, and its counts with it, so this takes them now. */
void wt_scripts_poll_workers(WtScripts *scripts);

/* Asks the pages for their counts so far, and does not wait. */
void wt_scripts_take_early(WtScripts *scripts);

/* Appends {url, text} for each script so far that holds an older copy of a changed file. */
void wt_scripts_list_older(WtScripts *scripts, cJSON *copies);

/* Leaves those out of the coverage, since the page is about to load again. */
void wt_scripts_drop_older(WtScripts *scripts);

/* For a run in parts, before each later one. The changes may be others by now. */
void wt_scripts_resume(WtScripts *scripts);

/* Between parts: frees the scripts that are surplus (see features/lines/edits.h). */
void wt_scripts_tidy(WtScripts *scripts, double idle_since_ms);

void wt_scripts_note_held(WtScripts *scripts, WtHeldFiles *held);

/* Adds what ran to coverage, and to neighbours what features/lines/client.h asks for. False if the
 * browser did not give its last counts. */
bool wt_scripts_finish(WtScripts *scripts, WtCoverage *coverage, GHashTable *neighbours);

/* Whether a pause is the last moment of a document. */
bool wt_pause_is_leaving(const WtPause *pause);
