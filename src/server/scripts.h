/* server/scripts.h: the scripts of one Node process, and what its probe counted in them. */
#pragma once
#include "base/json.h"
#include "server/copies.h"

/* The scripts' texts and maps, which the runs of one command share. Any thread. */
typedef struct WtScriptCache WtScriptCache;

/* tree must outlive it. */
WtScriptCache *wt_script_cache_new(WtTree *tree);
void wt_script_cache_free(WtScriptCache *cache);

/* The ids of the process's scripts that need not be sent again. The caller frees. */
cJSON *wt_script_cache_list(WtScriptCache *cache, const char *process);

typedef struct WtServerScripts WtServerScripts;

/* begin is the moment on the process's clock at which the run began; 0 if it started later. */
WtServerScripts *wt_server_scripts_new(WtScriptCache *cache, const char *process, int begin);
void wt_server_scripts_free(WtServerScripts *scripts);

/* Adds what is new in an answer:
 *
 *   {number, hot, scripts[{id, firstTake, outline[], file?, text?, map?}], startUp[], takes[]}
 *
 * A take is {number, scripts[{id, functions[]}], throws[{frames[], uncaught, rejection}]}, and an
 * outline has the first run of each function, both in V8's form. */
void wt_server_scripts_add(WtServerScripts *scripts, const cJSON *answer);

void wt_server_scripts_report(const WtServerScripts *scripts, WtCopies *copies);
