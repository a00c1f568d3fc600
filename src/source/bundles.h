/* source/bundles.h: what a large script's source map said, kept between commands in
 * .web-tester/cache/bundles/, so that the map need not be fetched again. Any thread.
 *
 * An entry holds paths, hashes and positions, and no source text. It is used only for a script of
 * the same hash, and only while each of its files is unchanged: a comment can move a file's lines
 * and leave the script as it was. */
#pragma once
#include "project/project.h"
#include "source/served.h"

typedef struct {
    const char *url, *hash; /* the script's */
    const WtSourceMap *map;
    const char *base;       /* as for wt_served_new_mapped */
    const WtServed *served; /* NULL if it has nothing of the tree */
} WtBundleSource;

/* Keeps nothing where the server's copy of a changed file is not known to be the tree's. A failure
 * to write only costs time later, and is not reported. */
void wt_bundle_keep(const WtProject *project, WtTree *tree, const WtBundleSource *source);

typedef struct WtBundle WtBundle;

/* NULL unless there is an entry that still holds. */
WtBundle *wt_bundle_recall(const WtProject *project, WtTree *tree, const char *url,
                           const char *hash);
void wt_bundle_free(WtBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtBundle, wt_bundle_free)

bool wt_bundle_has_own_code(const WtBundle *bundle);

/* text is the script's. NULL if the entry is damaged. */
WtServed *wt_bundle_restore(const WtBundle *bundle, const char *text);
