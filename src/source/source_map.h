/* source/source_map.h: source maps (ECMA-426), flat or indexed. Read-only once made.
 * Lines and columns count from 0, and columns are UTF-16 units. */
#pragma once
#include "base/error.h"

typedef struct {
    char *name;    /* with the map's sourceRoot before it */
    char *content; /* or NULL */
    bool ignored;  /* the map calls it third-party code */
} WtOriginalSource;

typedef struct {
    int line, column; /* in the generated text */
    int source;       /* an index of sources, or -1 where the text has no origin */
    int source_line, source_column;
} WtMapping;

typedef struct {
    GPtrArray *sources; /* of WtOriginalSource */
    GArray *mappings;   /* of WtMapping, in the generated text's order */
} WtSourceMap;

/* With skip, a section whose sources it all accepts gets no mappings: libraries are most of a
 * bundle. */
WtSourceMap *wt_source_map_parse(const char *json, bool (*skip)(const WtOriginalSource *source),
                                 GError **error);
void wt_source_map_free(WtSourceMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtSourceMap, wt_source_map_free)

/* The address in the last sourceMappingURL comment of a script or style sheet, or NULL. */
char *wt_source_map_url_in(const char *text);

/* The text that a data: URL holds, or NULL for another URL. */
char *wt_source_map_decode_data_url(const char *url);
