/* features/verify/faults.h: which of the problems that a search meets are the changes' doing, and
 * the shortest way that shows each. */
#pragma once
#include "features/verify/goals.h"
#include "features/verify/walk.h"

typedef struct {
    const WtWalker *walker;
    const WtGoals *goals;
    WtDraft *draft; /* gets the problems and the warnings */
    const char *folder;
    const WtDeadline *budget;
    GHashTable *known; /* what tells the faults so far apart */
    int failures, replays, refusals;
    bool has_unexplained; /* a fault could not be tied to the changes */
    char *sign_in;        /* the first page that asked for a login */
} WtFaults;

/* From the best to the worst. */
typedef enum {
    WT_PART_SOUND, /* what ran counts, and the walk can go on */

    WT_PART_SPOILED, /* what ran proves nothing, and the walk is over */
    WT_PART_FAILED,  /* it has a new problem */
} WtPartState;

typedef struct {
    const cJSON *way; /* the shortest that may lead to the same; NULL if only the trail is known */
    bool is_start, is_named;
} WtPartContext;

/* Judges the walk's latest part, or the whole of one that has ended. A fault is replayed in walks
 * of its own. False means that the tool failed or was interrupted. */
bool wt_faults_judge(WtFaults *faults, WtWalk *walk, const WtPartContext *context,
                     WtPartState *state, GError **error);

/* Opens a walk and does the way's steps. The caller frees. */
WtWalk *wt_walk_replay(const WtWalker *walker, const cJSON *way, const char *folder,
                       GError **error);

/* New goals that have only what this walk reached. The caller frees. */
WtGoals *wt_walk_measure(WtWalk *walk, const WtGoals *goals);

/* The phrases of goals that the walk's page shows, or NULL. The caller frees. */
cJSON *wt_walk_find_phrases(WtWalk *walk, const WtGoals *goals);
