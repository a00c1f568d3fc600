/* features/export/typescript.h: a step's texts and selectors as TypeScript expressions for
 * Playwright. Users' text only ever becomes a literal. The caller frees each result. */
#pragma once
#include "flow/placeholder.h"

/* What placeholders stand for in one spec. */
typedef struct {
    /* The expression for {{name}}, or NULL to keep it as typed. */
    char *(*resolve)(const char *name, void *data);
    void *data;
} WtScope;

/* A string literal, with nothing filled in. */
char *wt_ts_quote(const char *text);

/* A string, whose placeholders are escaped for the place when the spec runs. */
char *wt_ts_string(const WtScope *scope, const char *text, WtPlace place, GError **error);

/* A RegExp that finds text, in any case. */
char *wt_ts_finder(const WtScope *scope, const char *text);

/* The arguments of getByText for a part, a "whole text" or a /regex/. as_words has a part
 * begin where a word does. */
char *wt_ts_pattern(const WtScope *scope, const char *text, bool as_words, GError **error);

/* A Locator, from `page` on, with hidden matches too. */
char *wt_ts_locator(const WtScope *scope, const char *selector, GError **error);

/* The same, where a role too matches what is hidden from assistive technology. */
char *wt_ts_markup_locator(const WtScope *scope, const char *selector, GError **error);
