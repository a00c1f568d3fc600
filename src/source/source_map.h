/* source/source_map.h: source maps (ECMA-426), flat or indexed. Read-only once made.
 * Lines and columns count from 0, and columns are UTF-16 units.
 *
 * Most of a bundle's map is about libraries, so contents and mappings stay in the map's text until
 * they are asked for. */
#pragma once
#include "base/error.h"

typedef struct {
    char *name;          /* with the map's sourceRoot before it */
    bool ignored;        /* the map calls it third-party code */
    const char *content; /* private */
} WtOriginalSource;

typedef struct {
    int line, column; /* in the generated text */
    int source;       /* an index of sources, or -1 where the text has no origin */
    int source_line, source_column;
} WtMapping;

typedef struct {
    GPtrArray *sources; /* of WtOriginalSource */
    /* private */
    GArray *sections;
    bool is_sorted;
    char *json; /* if it owns that */
} WtSourceMap;

/* With skip, a section whose sources it all accepts gets no mappings: libraries are most of a
 * bundle. json must outlive the map. */
WtSourceMap *wt_source_map_parse(const char *json, bool (*skip)(const WtOriginalSource *source),
                                 GError **error);
void wt_source_map_free(WtSourceMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtSourceMap, wt_source_map_free)

/* Gives the map the text that it was parsed from, so that wt_source_map_drop_contents can free it.
 */
void wt_source_map_own_json(WtSourceMap *map, char *json);

/* Keeps only the names and the mappings. The sources' texts are most of a map. */
void wt_source_map_drop_contents(WtSourceMap *map);

/* The source's text, or NULL if the map leaves it out. The caller frees. */
char *wt_original_source_read(const WtOriginalSource *source);

/* Decodes the mappings, and visits each in the generated text's order. */
typedef void (*WtOnMapping)(const WtMapping *mapping, void *data);
void wt_source_map_each(const WtSourceMap *map, WtOnMapping visit, void *data);

/* The mapping that covers a place within its line. Its source is -1 if there is none. */
WtMapping wt_source_map_find(const WtSourceMap *map, int line, int column);

/* The address in the last sourceMappingURL comment of a script or style sheet, or NULL. */
char *wt_source_map_url_in(const char *text);

/* The text that a data: URL holds, or NULL for another URL. */
char *wt_source_map_decode_data_url(const char *url);
