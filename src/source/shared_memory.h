/* source/shared_memory.h: what source/memory.h knows, for the other worktrees of the repository.
 *
 * Only what was learned on a commit with no change at all is shared, and only with a worktree whose
 * changes start from that very commit. That worktree then knows what it would have learned by
 * itself before its first edit, and nothing about other code. */
#pragma once
#include "project/project.h"

/* Offers the entry at path, with the texts that it names, as learned on commit. */
void wt_memory_share(const WtProject *project, const char *commit, const char *path);

/* Copies in each entry of that commit for a flow that this worktree knows nothing of. */
void wt_memory_borrow(const WtProject *project, const char *commit);
