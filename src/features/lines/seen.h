/* features/lines/seen.h: what one run, or all the runs of a suite, saw of the project's code. */
#pragma once
#include "features/lines/repo.h"

typedef struct {
    const WtProject *project;
    WtCoverage *coverage;
    GHashTable *neighbours; /* see features/lines/client.h */
    bool local;             /* the app is served from this machine */
} WtSeen;

void wt_seen_init(WtSeen *seen, const WtEngine *engine, WtChanges *changes);
void wt_seen_clear(WtSeen *seen);

/* Sets owner's `changes`, and returns their findings, which the caller frees. */
cJSON *wt_seen_add_tally(const WtRepo *repo, WtSeen *seen, cJSON *owner);

/* Remembers for `impact` which code the run's journey or page ran. */
void wt_seen_learn(const WtSeen *seen, const WtRepo *repo, WtRun *run);
