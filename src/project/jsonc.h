/* project/jsonc.h: adding to another program's JSON settings, which may have comments and trailing
 * commas. No I/O. */
#pragma once
#include "base/json.h"

/* text, with `"key": value` added to the object under its top-level key `parent`, which is made if
 * it is missing. Every byte of text stays, and if the key is there already nothing is added. With
 * strict, comments and trailing commas are errors. name is for the message of a WT_ERROR_USAGE.
 * The caller frees. */
char *wt_jsonc_add(const char *text, const char *name, bool strict, const char *parent,
                   const char *key, const cJSON *value, GError **error);
