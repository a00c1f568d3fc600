/* features/impact/lefthook.h: lefthook, which replaces git's hooks and runs only what its own files
 * name. */
#pragma once
#include "source/git.h"

/* From the repository's root. */
#define WT_LEFTHOOK_SCRIPT ".lefthook-local/pre-push/web-tester.sh"

bool wt_lefthook_is_used(const WtGit *git);

/* Names that script in lefthook's local settings, and keeps both out of git. Settings that it
 * cannot safely add to are left alone, and the error says what to add. */
bool wt_lefthook_register(const WtGit *git, GError **error);
