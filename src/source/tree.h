/* source/tree.h: the project's source files, and which of them a browser was served. Any thread.
 *
 * Paths start at the tree's root. Each file is read once, and results last as long as the tree.
 * Only scripts, styles and pages are ever found, whatever name a source map gives. */
#pragma once
#include "source/changes.h"
#include "source/kind.h"

typedef struct WtTree WtTree;

/* Reads nothing. folders (ending with NULL) are absolute, and are where a server may have its root,
 * the likeliest first. */
WtTree *wt_tree_new(const char *root, const char *const *folders);
void wt_tree_free(WtTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtTree, wt_tree_free)

/* NULL if it is missing, binary or too large. */
const WtLines *wt_tree_read(WtTree *tree, const char *path);

/* A copy of path that lasts as long as the tree. */
const char *wt_tree_intern(WtTree *tree, const char *path);

/* Reads again the files that have been written since, and returns the paths of those that now
 * differ. Earlier results stay valid. Nothing else may use the tree meanwhile. The caller frees the
 * array. *written is raised to the time of each file that was written, even with the same text. */
GPtrArray *wt_tree_refresh(WtTree *tree, gint64 *written);

/* Makes the next search see new files too. */
void wt_tree_forget_names(WtTree *tree);

/* When it was last written, in microseconds; 0 if it is missing. */
gint64 wt_tree_get_time(const WtTree *tree, const char *path);

/* The file that a URL, a path or a source map's name stands for, or NULL. With served, the text
 * that the browser got, the file must be much like it. */
const char *wt_tree_find(WtTree *tree, const char *name, const WtLines *served);

/* Whether wt_tree_find could find a file for name, whatever its text. It reads no file. */
bool wt_tree_may_have(WtTree *tree, const char *name);

/* A hash of all that wt_tree_find would go by for name; "" if it has no file to look at. The caller
 * frees. */
char *wt_tree_hash_candidates(WtTree *tree, const char *name);

/* The paths of some style files that contain text. The caller frees the array. */
GPtrArray *wt_tree_list_styles(WtTree *tree, const char *text);

/* The page or template that holds most of an inline script or style of the document at url. */
const char *wt_tree_find_page(WtTree *tree, const char *url, const WtLines *part);

/* Lets wt_tree_find know a file by its earlier text too. Before any search; changes may be NULL,
 * and must outlive the tree's use. */
void wt_tree_set_changes(WtTree *tree, WtChanges *changes);

bool wt_tree_is_changed(const WtTree *tree, const char *path);

/* Whether it is changed or followed; see wt_changes_follow. */
bool wt_tree_counts_lines(const WtTree *tree, const char *path);
