/* flow/placeholder.h: {{name}} in steps, expectations and URLs. */
#pragma once
#include "base/json.h"

typedef enum {
    WT_PLACE_TEXT,
    WT_PLACE_SELECTOR,
    WT_PLACE_URL,
    WT_PLACE_SCRIPT,
    WT_PLACE_JSON
} WtPlace;

/* Sets *value, which the caller frees, or leaves it NULL to keep the placeholder as typed. */
typedef bool (*WtLookup)(const char *name, char **value, void *data, GError **error);

/* A value that is only part of text is escaped for its place. The caller frees. */
char *wt_placeholders_expand(const char *text, WtPlace place, WtLookup lookup, void *data,
                             GError **error);

/* text with 1 for each placeholder, so that its syntax can be checked. The caller frees. */
char *wt_placeholders_sample(const char *text, WtPlace place);

/* Expands every string in a step's or an expectation's fields, in place. */
bool wt_placeholders_expand_fields(cJSON *fields, WtLookup lookup, void *data, GError **error);

/* A field's name says what it holds: `selector` and `to` a selector, `url` a URL, `script` and
 * `expression` JavaScript, `json` JSON, and any other plain text. */
WtPlace wt_place_of_field(const char *name);

/* The first space of text that is not inside a placeholder, or its end. */
const char *wt_placeholders_skip_word(const char *text);
