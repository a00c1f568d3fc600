/* source/coverage.h: which places of the project's files ran. One thread at a time. */
#pragma once
#include "source/changes.h"
#include "source/served.h"

typedef struct {
    int line, column;
    bool ran;
} WtMark;

/* A function, or a CSS rule. */
typedef struct {
    char *name;
    int first, last;
    bool ran;
} WtFunction;

typedef struct {
    char *path;
    const WtLines *text; /* the tree's */
    bool stale;          /* the server seems to lack some of the change */
    bool older;          /* and is proved to; see source/outdated.h */
    bool whole;          /* the browser got all of its source */
    bool on_server;      /* a server loaded it */
    bool has_doubts;     /* a mark that has not run may have; see lacks_throws in source/take.h */
    bool is_guess;       /* only an old copy was loaded; its marks give way to any real ones */
    GArray *marks;       /* of WtMark; see wt_file_coverage_sort */
    GArray *functions;   /* of WtFunction; a module's top level is none */
} WtFileCoverage;

typedef struct {
    GHashTable *files; /* path to WtFileCoverage, for each that was loaded */
    WtChanges *changes;
} WtCoverage;

/* changes may be NULL, and must outlive it. */
WtCoverage *wt_coverage_new(WtChanges *changes);
void wt_coverage_free(WtCoverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtCoverage, wt_coverage_free)

/* Lends the file of that path, which is added if it is new. */
WtFileCoverage *wt_coverage_ensure_file(WtCoverage *coverage, const char *path,
                                        const WtLines *text);

/* Notes that origin was loaded, and lends its file. */
WtFileCoverage *wt_coverage_add(WtCoverage *coverage, const WtOrigin *origin);

/* Adds what other has of the changed and the followed files. */
void wt_coverage_merge(WtCoverage *coverage, const WtCoverage *other);

void wt_file_coverage_mark(WtFileCoverage *file, int line, int column, bool ran);
void wt_file_coverage_add_function(WtFileCoverage *file, const char *name, int first, int last,
                                   bool ran);

/* Orders marks and functions, and leaves one for each place, which ran if any did. */
void wt_file_coverage_sort(WtFileCoverage *file);
