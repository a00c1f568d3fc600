#include "features/lines/edits.h"

#include "base/list.h"

/* Several frames of one page may run the same script. More copies are those of a frame that
 * reloads. */
#define MOST_OPEN_COPIES 20
/* So that a page which redirects itself, or reloads after a few edits, loses nothing. */
#define MOST_SPARED 100

enum {
    HAS_OLDER = 1 << 0,
    HAS_CURRENT = 1 << 1,
};

WtDelivery wt_delivery_now(const WtSession *session)
{
    const WtPage *page = session->page;
    return (WtDelivery){ wt_now_ms(), session, page && page->main ? page->main->document : 0 };
}

bool wt_delivery_is_open(const WtDelivery *delivery)
{
    const WtPage *page = delivery->session->page;
    return !delivery->session->gone &&
           (!page || (!page->closed && page->main->document == delivery->document));
}

static gboolean is_closed(void *key G_GNUC_UNUSED, void *delivery, void *unused G_GNUC_UNUSED)
{
    return !wt_delivery_is_open(delivery);
}

void wt_deliveries_drop_closed(GHashTable *table)
{
    g_hash_table_foreach_remove(table, is_closed, NULL);
}

bool wt_delivery_predates(const WtDelivery *delivery, const WtRepo *repo, const char *path)
{
    const double *edited_ms = g_hash_table_lookup(repo->edited, path);
    return edited_ms && delivery->at_ms < *edited_ms;
}

WtSurplus wt_surplus_new(double idle_since_ms)
{
    return (WtSurplus){ idle_since_ms, .copies = g_hash_table_new(NULL, NULL) };
}

void wt_surplus_clear(WtSurplus *surplus)
{
    g_hash_table_unref(surplus->copies);
}

bool wt_surplus_includes(WtSurplus *surplus, const WtDelivery *delivery, gsize content)
{
    if (delivery->at_ms <= surplus->idle_since_ms)
        return false;
    int newer = GPOINTER_TO_INT(g_hash_table_lookup(surplus->copies, GSIZE_TO_POINTER(content)));
    g_hash_table_insert(surplus->copies, GSIZE_TO_POINTER(content), GINT_TO_POINTER(newer + 1));
    bool is_past = !wt_delivery_is_open(delivery) || newer >= MOST_OPEN_COPIES;
    return is_past && ++surplus->spared > MOST_SPARED;
}

WtHeldFiles *wt_held_files_new(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

void wt_held_files_note(WtHeldFiles *held, const WtRepo *repo, const WtServed *served,
                        const WtDelivery *delivery)
{
    WT_EACH(const WtOrigin, origin,
            served && wt_delivery_is_open(delivery) ? served->origins : NULL) {
        if (!g_hash_table_contains(repo->edited, origin->path))
            continue;
        int known = GPOINTER_TO_INT(g_hash_table_lookup(held, origin->path));
        int found = wt_delivery_predates(delivery, repo, origin->path) ? HAS_OLDER : HAS_CURRENT;
        g_hash_table_insert(held, (char *)origin->path, GINT_TO_POINTER(known | found));
    }
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

GPtrArray *wt_held_files_list_outdated(WtHeldFiles *held)
{
    GPtrArray *paths = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, held);
    for (void *path, *known; g_hash_table_iter_next(&all, &path, &known);)
        if (GPOINTER_TO_INT(known) == HAS_OLDER)
            g_ptr_array_add(paths, path);
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

void wt_coverage_merge_current(WtCoverage *coverage, WtCoverage *part, const WtRepo *repo,
                               const WtDelivery *delivery)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, part->files);
    for (const WtFileCoverage *file; g_hash_table_iter_next(&files, NULL, (void **)&file);)
        if (wt_delivery_predates(delivery, repo, file->path) ||
            (file->stale && !wt_delivery_is_open(delivery)))
            g_hash_table_iter_remove(&files);
    wt_coverage_merge(coverage, part);
}

static gboolean is_void(void *path, void *file, void *tree)
{
    const WtFileCoverage *covered = file;
    return !covered->on_server || covered->stale || covered->text != wt_tree_read(tree, path);
}

void wt_coverage_keep_unedited_server_files(WtCoverage *coverage, const WtRepo *repo)
{
    if (coverage)
        g_hash_table_foreach_remove(coverage->files, is_void, repo->tree);
}
