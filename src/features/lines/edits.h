/* features/lines/edits.h: files that are edited while a page stays open, and which of its copies of
 * them are from before the edit. */
#pragma once
#include "features/lines/repo.h"

/* When, and into which document, a script or a style sheet came. */
typedef struct {
    double at_ms;
    const WtSession *session;
    int document;
} WtDelivery;

WtDelivery wt_delivery_now(const WtSession *session);

/* Whether that document is still there. */
bool wt_delivery_is_open(const WtDelivery *delivery);

/* Removes those whose document has gone, from a table whose values begin with a WtDelivery. */
void wt_deliveries_drop_closed(GHashTable *table);

/* Whether the file was edited after the delivery. */
bool wt_delivery_predates(const WtDelivery *delivery, const WtRepo *repo, const char *path);

/* Picks out the scripts, or the style sheets, that an idle page has loaded over and over. They say
 * nothing about the changed lines that the copies which stay do not say too. */
typedef struct {
    double idle_since_ms;
    GHashTable *copies; /* how many of each content have been looked at */
    int spared;
} WtSurplus;

WtSurplus wt_surplus_new(double idle_since_ms);
void wt_surplus_clear(WtSurplus *surplus);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtSurplus, wt_surplus_clear)

/* Ask about each, the newest first. content is a number that equal copies share. */
bool wt_surplus_includes(WtSurplus *surplus, const WtDelivery *delivery, gsize content);

/* For each edited file, whether the page holds an older copy, a current one, or both. */
typedef GHashTable WtHeldFiles;
WtHeldFiles *wt_held_files_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtHeldFiles, g_hash_table_unref)

/* served may be NULL. */
void wt_held_files_note(WtHeldFiles *held, const WtRepo *repo, const WtServed *served,
                        const WtDelivery *delivery);

/* The paths of which the page holds only an older copy, in order. The caller frees the array. */
GPtrArray *wt_held_files_list_outdated(WtHeldFiles *held);

/* Adds part, the coverage of one script or sheet, without the files of which it has a past copy. */
void wt_coverage_merge_current(WtCoverage *coverage, WtCoverage *part, const WtRepo *repo,
                               const WtDelivery *delivery);

/* Removes all other files. coverage may be NULL. */
void wt_coverage_keep_unedited_server_files(WtCoverage *coverage, const WtRepo *repo);
