/* features/impact/hook.h: git's pre-push hook. */
#pragma once
#include "source/git.h"

/* Has the hook run this program with words (ending with NULL) in the folder prefix, keeping
 * whatever else it does. Unless blocking, a failure lets the push go on. Returns the hook's path,
 * which the caller frees. */
char *wt_hook_install(const WtGit *git, const char *prefix, const char *const *words, bool blocking,
                      GError **error);
