/* source/git.h: a repository, read by libgit2, or by git itself where libgit2 cannot.
 * One thread uses it at a time. The caller frees each `char *`. */
#pragma once
#include "base/error.h"

typedef struct {
    char *root;                  /* of the work tree */
    struct git_repository *repo; /* NULL where libgit2 refuses it */
} WtGit;

/* The nearest folder, from this one up, that has a .git; else NULL. Reads nothing. */
char *wt_git_find_root(const char *folder);

/* Starts libgit2, once. Any thread. */
void wt_git_init(void);

WtGit *wt_git_open(const char *root);
void wt_git_free(WtGit *git);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtGit, wt_git_free)

/* What git prints for these arguments, which end with NULL. A list made with -z ends at its first
 * empty entry. A failure is WT_ERROR_USAGE, with git's own message. */
char *wt_git_run(const WtGit *git, GError **error, ...) G_GNUC_NULL_TERMINATED;

/* The id of the commit that a revision names, or NULL. */
char *wt_git_resolve(const WtGit *git, const char *revision);

/* NULL on a detached HEAD. */
char *wt_git_branch(const WtGit *git);

/* The remote's default branch, else main or master; else NULL. */
char *wt_git_default_base(const WtGit *git);

/* The id of the last commit that HEAD shares with base. The error says what to do instead. */
char *wt_git_merge_base(const WtGit *git, const char *base, GError **error);

/* Whether it was cloned with only a part of its history. */
bool wt_git_is_shallow(const WtGit *git);

/* A file's text at a commit, as a checkout would write it; else NULL. */
char *wt_git_read_file(const WtGit *git, const char *commit, const char *path);

/* Whether path goes through a filter program, which libgit2 does not run. */
bool wt_git_is_filtered(const WtGit *git, const char *path);
