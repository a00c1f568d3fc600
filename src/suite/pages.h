/* suite/pages.h: the choice of pages, for commands that check many. One thread at a time. */
#pragma once
#include "project/packs.h"
#include "run/engine.h"

#define WT_PAGE_LIMIT 50000

/* --url, --urls-file, --preset, --sitemap, --crawl, --depth, --per-template, --filter, --exclude,
 * --limit and --concurrency. */
extern const WtOption wt_page_options[];

typedef struct {
    char *target;     /* as first typed, or a path: what to show, and to give to wt_flow_new */
    char *url;        /* in full */
    GPtrArray *packs; /* names, which it owns */
    cJSON *fields;    /* NULL, or the caller's members for its entry in a suite; freed with it */
} WtListedPage;

/* Fields are read-only. */
typedef struct {
    WtEngine *engine;
    WtPacks *packs;
    GPtrArray *pages;    /* WtListedPage, each URL once, in the order added */
    GPtrArray *warnings; /* WtFindings about the choice itself */
    GHashTable *by_url;
} WtPageList;

/* An empty list. Fails if the project's packs.json is broken. engine must outlive it. */
WtPageList *wt_page_list_new(WtEngine *engine, GError **error);
void wt_page_list_free(WtPageList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtPageList, wt_page_list_free)

/* Lends the page for a target as typed, which is added unless its URL is there already. */
WtListedPage *wt_page_list_add(WtPageList *list, const char *target, GError **error);

/* Gives page that pack, once. An unknown name gets the nearest one. */
bool wt_page_list_add_pack(WtPageList *list, WtListedPage *page, const char *pack, GError **error);

/* Adds a file of URLs, or the preset of that name. A line's packs replace the page's. */
bool wt_page_list_add_file(WtPageList *list, const char *path, GError **error);
bool wt_page_list_add_preset(WtPageList *list, const char *name, GError **error);

/* The pages that the engine's operands and wt_page_options ask for, filtered and limited. Where
 * they name none it is fallback, such as "/"; with NULL that is WT_ERROR_USAGE, as a choice that
 * comes to nothing always is. Files and flags are checked before a sitemap or a crawl starts the
 * browser. */
WtPageList *wt_page_list_choose(WtEngine *engine, const char *fallback, GError **error);

/* Gives draft a copy of each of those warnings. */
void wt_page_list_copy_warnings(const WtPageList *list, WtDraft *draft);

/* A full URL as a path, if that means the same as a target. Borrowed from url. */
const char *wt_pages_target(WtEngine *engine, const char *url);

/* --concurrency, or what suits that many pages of the engine's base URL. */
int wt_pages_concurrency(const WtEngine *engine, int count);
