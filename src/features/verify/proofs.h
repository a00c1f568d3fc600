/* features/verify/proofs.h: how each goal was reached, and what the page showed of it then. A proof
 * is an entry of the result's `reached`, which docs/verify.md describes. */
#pragma once
#include "features/verify/faults.h"

/* Adds or replaces a proof for each goal that has come further. With a walk, way is the shortest
 * that may lead there and folder gets the picture; with neither, a known check reached it. */
void wt_proofs_update(cJSON *proofs, const WtGoals *goals, WtWalk *walk, const cJSON *way,
                      const char *folder);

/* The proof of a goal, or NULL. */
cJSON *wt_proofs_find(const cJSON *proofs, const WtGoal *goal);

/* Gives each proof its shortest way, where a replay shows that it is enough. */
bool wt_proofs_shorten(cJSON *proofs, const WtGoals *goals, const WtWalker *walker,
                       const WtDeadline *budget, GError **error);

/* Goes the longest of the ways once more, as a flow that --save-journey keeps, and says so in
 * draft. */
bool wt_proofs_save_journey(const cJSON *proofs, const WtWalker *walker, WtDraft *draft,
                            GError **error);
