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

/* A RegExp that finds text. */
char *wt_ts_finder(const WtScope *scope, const char *text, bool ignore_case);

/* The arguments of getByText for a part, a "whole text" or a /regex/. */
char *wt_ts_pattern(const WtScope *scope, const char *text, GError **error);

/* A Locator, from `page` on, with hidden matches too. */
char *wt_ts_locator(const WtScope *scope, const char *selector, GError **error);
