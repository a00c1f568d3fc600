/* project/worktrees.h: what the worktrees of one git repository share. A project is the same one
 * in each of them if it lies at the same path from the worktree's top. Any thread or process. */
#pragma once
#include "project/project.h"

/* As wt_project_private_path, in the folder of the project's copy in the main worktree. */
char *wt_project_shared_path(const WtProject *project, const char *name);

/* The project's root in each of the repository's linked worktrees, which may have gone. */
GStrv wt_project_list_linked_roots(const WtProject *project);

/* Until 0.1.0 each worktree had a store of its own. This hands the file of that name from each
 * such store to adopt, with the root that it belongs to. The caller holds the shared store's lock.
 */
typedef void (*WtAdopt)(const WtProject *project, const char *root, const char *path);
void wt_project_each_old_store(const WtProject *project, const char *name, WtAdopt adopt);

/* Whether that would find anything. */
bool wt_project_has_old_store(const WtProject *project, const char *name);
