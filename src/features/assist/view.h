/* features/assist/view.h: a page as a model sees it. */
#pragma once
#include "run/run.h"

#define WT_VIEW_MODULE "features/assist/assist.js"
#define WT_VIEW_PANE "scrolling area" /* the role of a box that scrolls by itself */
#define WT_SURVEY_LIMIT 400           /* as in inpage/survey.js */

typedef struct {
    cJSON *items;             /* the survey; an element's number is its place here, from 1 */
    char *url, *title, *text; /* unmasked */
    char *printed;            /* masked, and with all of the page's words quoted */
    bool cut;                 /* printed leaves some of the page out */
    int tabs;                 /* how many are open */
    char *words;              /* that it was taken with, or NULL */
    GHashTable *middle_rows;  /* the lines of text that lie deep in a long list */
} WtView;

/* With words, only the elements that mention them are printed, plain text among them. */
WtView *wt_view_take(WtRun *run, const char *words, GError **error);
WtView *wt_view_take_when_quiet(WtRun *run, const char *words, GError **error);
void wt_view_free(WtView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtView, wt_view_free)

/* Sets `printed` to as much of the page as fits. Taking a view does this. */
void wt_view_print(WtView *view, WtRun *run);

/* The same for a model that can search: a long page has its repeated rows folded, except for what
 * is new since the view before, which may be NULL. */
void wt_view_print_folded(WtView *view, WtRun *run, const WtView *before);

/* The same for two views of a page that looks the same, folded rows included. The caller frees. */
char *wt_view_digest(const WtView *view);

/* Appends an item of a survey, masked and with no line break. */
void wt_view_print_item(GString *out, const cJSON *item);

/* Appends a page's words: masked, clipped and in quotes. */
void wt_view_quote(GString *out, const char *words);
