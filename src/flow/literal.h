/* flow/literal.h: the strings, regexes and inserted values inside a selector. */
#pragma once
#include "base/json.h"

/* value in a form that is only text wherever it stands in a selector. The caller frees. */
char *wt_literal_protect(const char *value);

typedef enum {
    WT_LITERAL_TEXT,
    WT_LITERAL_CSS,
    WT_LITERAL_REGEX,
    WT_LITERAL_XPATH
} WtLiteralPlace;

/* Writes the protected values in text as that place needs them. The caller frees. */
char *wt_literal_restore(const char *text, WtLiteralPlace place);

/* Past the quoted string, or the /regex/ and its flags, that starts at text. NULL if unclosed. */
const char *wt_literal_skip(const char *text);

/* The value of the quoted string from start to end. The caller frees. */
char *wt_literal_unquote(const char *start, const char *end);

/* Patterns are {text, op, ignoreCase?} with a CSS attribute operator, or {regex, flags}. */
cJSON *wt_pattern_new(const char *text, const char *op, bool ignore_case);
cJSON *wt_pattern_new_regex(const char *source, const char *flags, GError **error);

/* "Quoted" is the whole text, /regex/ a regex, and anything else a part in any case. */
cJSON *wt_pattern_parse(const char *text, GError **error);
