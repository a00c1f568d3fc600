/* features/verify/sources.h: the app's source files, as text to search. */
#pragma once
#include "source/diff.h"
#include "source/git.h"

typedef struct {
    char *path; /* from the repository's root */
    WtLines *lines;
    char *lower;  /* its text in lower case */
    char *route;  /* for a file-system route, its address, such as "/tickets/[id]"; else NULL */
    bool is_page; /* that route is a page's own file, and no layout or endpoint */
    bool is_endpoint;
} WtSourceFile;

/* Every WtSourceFile that is code or a template and no test, in order, up to a limit on their size.
 * Only those below prefix, the project's folder, have routes. The caller frees the array. */
GPtrArray *wt_sources_read(const WtGit *git, const char *prefix);

/* Whether a URL's path is one of a route's; with below, or lies below one. */
bool wt_source_route_matches(const char *route, const char *path, bool below);

/* What other files call this one: its name with no ending, or for an index its folder's. The caller
 * frees. */
char *wt_source_name_module(const char *path);
