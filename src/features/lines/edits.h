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

/* Whether the file was edited after the delivery. */
bool wt_delivery_predates(const WtDelivery *delivery, const WtRepo *repo, const char *path);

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
