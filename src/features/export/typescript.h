/* features/export/typescript.h: a step's texts and selectors as TypeScript expressions for
 * Playwright. Users' text only ever becomes a literal. The caller frees each result. */
#pragma once
#include "flow/placeholder.h"

/* The placeholder that takes the place of a journey's appOrigin. */
#define WT_TS_APP_ORIGIN "app.origin"

/* What placeholders stand for in one spec. */
typedef struct {
    /* The expression for {{name}}, or NULL to keep it as typed. */
    char *(*resolve)(const char *name, void *data);
    /* The origin that stands for the base URL here (see flow/app_origin.h), or NULL. */
    const char *(*get_app_origin)(void *data);
    void *data;
} WtScope;

/* A string literal, with nothing filled in. */
char *wt_ts_quote(const char *text);

/* A string, whose placeholders are escaped for the place when the spec runs. */
char *wt_ts_string(const WtScope *scope, const char *text, WtPlace place, GError **error);

/* A RegExp that finds text, in any case. */
char *wt_ts_finder(const WtScope *scope, const char *text);

/* For a part, a "whole text" or a /regex/: the promise of the seen text in which to look, and the
 * RegExp that finds it there. helper makes that RegExp for a part. */
char *wt_ts_shown_text(const WtScope *scope, const char *text, GError **error);
char *wt_ts_text_finder(const WtScope *scope, const char *text, const char *helper, GError **error);

/* A Locator, from `page` on, with hidden matches too. */
char *wt_ts_locator(const WtScope *scope, const char *selector, GError **error);

/* The same, where a role too matches what is hidden from assistive technology. */
char *wt_ts_markup_locator(const WtScope *scope, const char *selector, GError **error);
