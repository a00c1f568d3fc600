/* features/assist/view.h: a page as a model sees it. */
#pragma once
#include "run/run.h"

#define WT_VIEW_MODULE "features/assist/assist.js"

typedef struct {
    cJSON *items;             /* the survey; an element's number is its place here, from 1 */
    char *url, *title, *text; /* unmasked */
    char *printed;            /* masked, and with all of the page's words quoted */
    bool cut;                 /* printed leaves some of the page out */
} WtView;

/* With words, only the elements that mention them are printed, plain text among them. */
WtView *wt_view_take(WtRun *run, const char *words, GError **error);
WtView *wt_view_take_when_quiet(WtRun *run, const char *words, GError **error);
void wt_view_free(WtView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtView, wt_view_free)

/* Appends an item of a survey, masked and with no line break. */
void wt_view_print_item(GString *out, const cJSON *item);

/* Appends a page's words: masked, clipped and in quotes. */
void wt_view_quote(GString *out, const char *words);
