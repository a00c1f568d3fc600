/* features/app/witness.h: what the server said during one run, step by step: through its probes, in
 * its log and in its error replies. The run's own thread only. */
#pragma once
#include "features/app/app.h"
#include "run/run.h"

typedef struct WtWitness WtWitness;

/* In run_start. app is NULL for a server that the config does not describe. */
WtWitness *wt_witness_new(WtRun *run, WtApp *app);
void wt_witness_free(WtWitness *witness);

/* For a run in parts: forgets what the last part has heard. app may be another than before. */
void wt_witness_restart(WtWitness *witness, WtApp *app);

/* All that the server has said since the last call belongs to this step; 0 is the first load. */
void wt_witness_end_step(WtWitness *witness, int step);

/* What the log got during a step. The caller frees. */
char *wt_witness_read_log(const WtWitness *witness, int step);

/* These give exceptions as server/probe.h does, with the app's own frames. The caller frees. */

/* Those of the probes, then the others of the log, each with its `step`, and `after`, the earliest
 * time at which it can have been thrown. */
cJSON *wt_witness_list_exceptions(const WtWitness *witness);

/* The one that the error reply from url showed, or NULL. */
cJSON *wt_witness_read_reply(const WtWitness *witness, const char *url);

/* The one that the log ends with, from before the run too, or NULL. */
cJSON *wt_witness_find_last_words(const WtWitness *witness);
