/* base/json_scan.h: reading a large JSON text where it lies. A parsed tree takes several times the
 * text's memory, which is a waste where most of it is not wanted. Any thread.
 *
 * A value is a pointer to its first byte, in a text that ends with NUL. Each function takes NULL
 * for a value that is missing. What is passed over is checked only for its quotes and brackets. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *value; /* the present member or element */
    const char *end;   /* just after it */
    bool failed;       /* the text is malformed, or is no object or array */
    /* private */
    const char *key;
    char closer;
} WtJsonScan;

/* Stands before the first member of an object, or the first element of an array. */
WtJsonScan wt_json_scan_open(const char *container);

/* False at the end, or on a failure. */
bool wt_json_scan_next(WtJsonScan *scan);

/* Whether the present member has that key, which is compared as it is written. */
bool wt_json_scan_is(const WtJsonScan *scan, const char *key);

/* The value of an object's first member with that key, or NULL. */
const char *wt_json_scan_member(const char *object, const char *key);

/* NULL for another type. Bytes that are not UTF-8 stay as they are. The caller frees. */
char *wt_json_scan_string(const char *value);

/* The whole part of a number from 0 to limit, and the nearer of the two for any other. 0 for
 * another type. */
gint64 wt_json_scan_count(const char *value, gint64 limit);
