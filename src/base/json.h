/* base/json.h: cJSON without its traps. Every getter accepts NULL and lends its result. */
#pragma once
#include "base/error.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Declares `cJSON *item` for each member of an array or object, which may be NULL. */
#define WT_JSON_EACH(item, parent)                                                                 \
    for (cJSON *item = wt_json_first(parent); item; item = item->next) // NOLINT(*-parentheses)

static inline cJSON *wt_json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

/* Parses one whole document. Half surrogate pairs and NULs become U+FFFD. A syntax error is
 * WT_ERROR_USAGE, as "NAME:LINE: …". */
cJSON *wt_json_parse(const char *text, const char *name, GError **error);

/* A user's file, within WT_FILE_LIMIT. */
cJSON *wt_json_read(const char *path, GError **error);

/* Free with g_free. */
char *wt_json_print(const cJSON *json);
char *wt_json_print_pretty(const cJSON *json); /* two spaces, and a last line break */
char *wt_json_quote(const char *text);

/* Pretty and atomic. */
bool wt_json_write(const char *path, const cJSON *json, GError **error);

/* Marks a parameter as a shape, so that `make lint` checks each call's shape and the values after
 * it. allowed is `any`, `object` or `array`, followed by `or NULL` if the shape may be left out. */
#ifdef __clang__
#define WT_SHAPE(allowed) __attribute__((annotate(#allowed)))
#else
#define WT_SHAPE(allowed)
#endif

/* Builds a value from a shape such as "{url:%s,size:[%d,%d],kind:'page',flat:true}".
 *   %s string (NULL is null)   %d int   %f double   %b bool
 *   %j a copy of a cJSON *     %J a cJSON * that the result takes over
 * With "key?:", a member whose value is null is left out. */
cJSON *wt_json_new(WT_SHAPE(any) const char *shape, ...);
cJSON *wt_json_new_valist(WT_SHAPE(any) const char *shape, va_list values);

/* Sets, in object, each member of an object shape. */
void wt_json_set(cJSON *object, WT_SHAPE(object) const char *shape, ...);

/* Appends to array, and lends the new item. */
cJSON *wt_json_push(cJSON *array, WT_SHAPE(any) const char *shape, ...);

/* The array at key, which is made if it is missing. */
cJSON *wt_json_ensure_array(cJSON *object, const char *key);

/* path is a key, or keys joined by dots; case counts. For a key from outside, which may hold a
 * dot, use cJSON_GetObjectItemCaseSensitive. */
cJSON *wt_json_get(const cJSON *json, const char *path);
const char *wt_json_string(const cJSON *json, const char *path); /* else NULL */
const char *wt_json_text(const cJSON *json, const char *path);   /* else "" */
double wt_json_number(const cJSON *json, const char *path);      /* else 0 */
int wt_json_int(const cJSON *json, const char *path);            /* else 0 */
bool wt_json_true(const cJSON *json, const char *path);
bool wt_json_is(const cJSON *json, const char *path, const char *text);
