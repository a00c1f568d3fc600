/* source/served.h: a script or style sheet as a browser got it, tied to the project's files.
 * Read-only once made. Offsets and columns are UTF-16 units from 0. */
#pragma once
#include "source/source_map.h"
#include "source/tree.h"

/* A file that some of the text was made from. */
typedef struct {
    const char *path;
    const WtLines *file; /* as it is now */
    const WtLines *copy; /* as the server had it; NULL if a map leaves it out */
    bool mapped;         /* a source map names it */
    bool exact;          /* the copy should equal the file */
    bool part;           /* only a part of the file reaches the browser */
    bool outdated; /* the text may be from before the file's last edit, and no copy can tell */
    guint source;  /* its index among the map's sources */
    GArray *drift; /* the hunks from copy to file */
} WtOrigin;

typedef struct {
    int offset;
    int origin;          /* an index of origins, or -1 for other code */
    int line;            /* in that file as it is now, from 1 */
    int column : 31;     /* a bundle has millions of points, so these two share a word */
    unsigned repeat : 1; /* an earlier point has the same place; bundlers pin their own code so */
} WtScriptPlace;

typedef struct {
    WtTree *tree;
    char *units; /* see wt_units_new */
    int length;
    GArray *line_starts; /* of int */
    GPtrArray *origins;  /* of WtOrigin */
    GArray *points;      /* of WtScriptPlace, by offset */
    bool is_replaced;    /* the server had a newer build by the time that it gave the map */
} WtServed;

/* These return NULL where nothing of text comes from the tree, which must outlive the result. */

/* base is the URL that the map's names are relative to. It takes over text and drops the map's
 * contents, so that a bundle's are gone before its points are made. */
WtServed *wt_served_new_mapped(WtTree *tree, const char *url, char *text, WtSourceMap *map,
                               const char *base);

bool wt_served_has_changed_file(const WtServed *served);

/* Whether it was made from that text, apart from what a character set may alter. */
bool wt_served_has_text(const WtServed *served, const char *text);

/* Sets `is_replaced`. The map's copies then say nothing of which edits the text has. */
void wt_served_mark_replaced(WtServed *served);

/* Whether wt_served_new_mapped could find any of the map's sources, so that the text is worth
 * fetching. */
bool wt_served_may_map(WtTree *tree, const WtSourceMap *map, const char *base);

/* A file with no map, served as it is or nearly so. */
WtServed *wt_served_new_plain(WtTree *tree, const char *url, const char *text);

/* The same, but a huge file that has not changed gets no points, and so counts as one piece. */
WtServed *wt_served_new_coarse(WtTree *tree, const char *url, const char *text);

/* A style sheet that a tool may have made from path. It has no points. */
WtServed *wt_served_new_from(WtTree *tree, const char *path, const char *text);

/* The inside of a script or style element of the document at url. */
WtServed *wt_served_new_inline(WtTree *tree, const char *url, const char *text);

/* For source/bundles.h, which adds the points itself. The first never returns NULL. The second
 * lends an origin whose copy is the file, which must exist. */
WtServed *wt_served_new_empty(WtTree *tree, const char *text);
WtOrigin *wt_served_add_current(WtServed *served, const char *path);

/* Both take NULL. Any thread. */
WtServed *wt_served_ref(WtServed *served);
void wt_served_unref(WtServed *served);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtServed, wt_served_unref)

/* For wt_source_map_parse. */
bool wt_original_source_is_vendor(const WtOriginalSource *source);

/* The name under which the tree is searched for it. The caller frees. */
char *wt_original_source_resolve(const WtOriginalSource *source, const char *base);

/* line counts from 0. -1 outside the text. */
int wt_served_get_offset(const WtServed *served, int line, int column);

/* The index of the first point at or after offset. */
guint wt_served_seek(const WtServed *served, int offset);

/* The point that covers offset within its line, or NULL where that is other code. Borrowed. */
const WtScriptPlace *wt_served_find(const WtServed *served, int offset);

static inline const WtScriptPlace *wt_served_point(const WtServed *served, guint index)
{
    return &g_array_index(served->points, WtScriptPlace, index);
}

static inline const WtOrigin *wt_served_origin(const WtServed *served, int index)
{
    return served->origins->pdata[index];
}
