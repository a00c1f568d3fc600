#include "source/bundles.h"

#include "base/file.h"
#include "base/list.h"
#include "project/folders.h"

#include <glib/gstdio.h>
#include <stdio.h>

/* An entry is a line of JSON, and then the points as they lie in memory:
 *
 *   {version, hash, points, files[{path, digest, exact, part, drift?[]}], doubtful[{name, hash}]}
 *
 * `drift` has the hunks from the server's copy to the file. `doubtful` has the map's names that are
 * no library's, and for which the tree had no file with the very same text. Another file may be
 * found for one of them as soon as wt_tree_hash_candidates gives another hash. */

#define VERSION WT_VERSION " 2"
#define ENTRIES_KEPT 100
#define BYTES_KEPT ((goffset)100 << 20)

struct WtBundle {
    WtTree *tree;
    FILE *file; /* at the first point */
    cJSON *head;
};

/* A rebuilt script takes its earlier entry's place. */
static char *get_path(const WtProject *project, const char *url)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, url, -1);
    return wt_project_path(project, "cache/bundles/%s", name);
}

static cJSON *describe_origin(const WtOrigin *origin)
{
    cJSON *file = wt_json_new("{path:%s,digest:%s,exact:%b,part:%b}", origin->path,
                              wt_lines_get_digest(origin->file), origin->exact, origin->part);
    for (guint i = 0; i < origin->drift->len; i++) {
        const WtHunk *hunk = &g_array_index(origin->drift, WtHunk, i);
        wt_json_push(wt_json_ensure_array(file, "drift"), "{from:%d,was:%d,to:%d,is:%d}",
                     hunk->old_start, hunk->old_count, hunk->new_start, hunk->new_count);
    }
    return file;
}

/* NULL if the entry could mislead a later command. */
static cJSON *describe(WtTree *tree, const WtBundleSource *source)
{
    const WtServed *served = source->served;
    const GPtrArray *originals = source->map->sources;
    g_autoptr(cJSON) head =
        wt_json_new("{version:%s,hash:%s,points:%d,files:[],doubtful:[]}", VERSION, source->hash,
                    served ? (int)served->points->len : 0);
    g_autofree bool *is_certain = g_new0(bool, originals->len + 1);
    WT_EACH(const WtOrigin, origin, served ? served->origins : NULL) {
        is_certain[origin->source] = origin->copy == origin->file;
        /* Only the server's copy shows whether a change has reached it, and no text is kept. */
        if (origin->outdated ||
            (!is_certain[origin->source] && wt_tree_is_changed(tree, origin->path)))
            return NULL;
        wt_json_push(wt_json_get(head, "files"), "%J", describe_origin(origin));
    }
    for (guint i = 0; i < originals->len; i++) {
        if (is_certain[i] || wt_original_source_is_vendor(originals->pdata[i]))
            continue;
        g_autofree char *name = wt_original_source_resolve(originals->pdata[i], source->base);
        if (!g_utf8_validate(name, -1, NULL))
            return NULL;
        g_autofree char *hash = wt_tree_hash_candidates(tree, name);
        wt_json_push(wt_json_get(head, "doubtful"), "{name:%s,hash:%s}", name, hash);
    }
    return g_steal_pointer(&head);
}

typedef struct {
    char *path;
    GStatBuf status;
} Entry;

static int newest_first(const void *left, const void *right)
{
    time_t first = ((const Entry *)left)->status.st_mtime;
    time_t second = ((const Entry *)right)->status.st_mtime;
    return (first < second) - (first > second);
}

/* Many builds give each version of a script a new name. */
static void prune(const char *folder)
{
    g_auto(GStrv) names = wt_file_list(folder, "");
    guint count = g_strv_length(names);
    g_autofree Entry *entries = g_new0(Entry, count + 1);
    for (guint i = 0; i < count; i++) {
        entries[i].path = g_build_filename(folder, names[i], NULL);
        g_stat(entries[i].path, &entries[i].status);
    }
    qsort(entries, count, sizeof(Entry), newest_first);
    goffset bytes = 0;
    for (guint i = 0; i < count; i++) {
        bytes += entries[i].status.st_size;
        if (i >= ENTRIES_KEPT || bytes > BYTES_KEPT)
            g_unlink(entries[i].path);
        g_free(entries[i].path);
    }
}

void wt_bundle_keep(const WtProject *project, WtTree *tree, const WtBundleSource *source)
{
    g_autoptr(cJSON) head = describe(tree, source);
    g_autofree char *folder = head ? wt_project_make_cache_path(project, "bundles", NULL) : NULL;
    if (!folder || !wt_file_make_folder(folder, NULL))
        return;
    g_autofree char *path = get_path(project, source->url);
    g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
    FILE *file = fopen(draft, "we");
    if (!file)
        return;
    g_autofree char *line = wt_json_print(head);
    const GArray *points = source->served ? source->served->points : NULL;
    bool written = fprintf(file, "%s\n", line) > 0 &&
                   (!points || !points->len ||
                    fwrite(points->data, sizeof(WtScriptPlace), points->len, file) == points->len);
    if (fclose(file) != 0 || !written || g_rename(draft, path) != 0)
        g_unlink(draft);
    prune(folder);
}

static bool still_holds(WtTree *tree, const cJSON *head)
{
    WT_JSON_EACH(file, wt_json_get(head, "files")) {
        const WtLines *text = wt_tree_read(tree, wt_json_text(file, "path"));
        if (!text || !wt_json_is(file, "digest", wt_lines_get_digest(text)))
            return false;
    }
    WT_JSON_EACH(source, wt_json_get(head, "doubtful")) {
        g_autofree char *hash = wt_tree_hash_candidates(tree, wt_json_text(source, "name"));
        if (!wt_json_is(source, "hash", hash))
            return false;
    }
    return true;
}

WtBundle *wt_bundle_recall(const WtProject *project, WtTree *tree, const char *url,
                           const char *hash)
{
    g_autofree char *path = get_path(project, url);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    g_autofree char *line = NULL;
    size_t size = 0;
    g_autoptr(WtBundle) bundle = g_new(WtBundle, 1);
    *bundle =
        (WtBundle){ tree, file,
                    getline(&line, &size, file) > 0 ? wt_json_parse(line, path, NULL) : NULL };
    bool holds = wt_json_is(bundle->head, "version", VERSION) &&
                 wt_json_is(bundle->head, "hash", hash) && still_holds(tree, bundle->head);
    return holds ? g_steal_pointer(&bundle) : NULL;
}

void wt_bundle_free(WtBundle *bundle)
{
    fclose(bundle->file);
    cJSON_Delete(bundle->head);
    g_free(bundle);
}

bool wt_bundle_has_own_code(const WtBundle *bundle)
{
    return wt_json_first(wt_json_get(bundle->head, "files")) != NULL;
}

static bool is_next_point(const WtServed *served, const WtScriptPlace *point)
{
    int least = served->points->len ? wt_served_point(served, served->points->len - 1)->offset : 0;
    return point->offset >= least && point->offset <= served->length && point->origin >= -1 &&
           point->origin < (int)served->origins->len &&
           (point->origin < 0 ||
            (point->column >= 0 && point->line >= 1 &&
             point->line <= wt_served_origin(served, point->origin)->file->count));
}

WtServed *wt_bundle_restore(const WtBundle *bundle, const char *text)
{
    g_autoptr(WtServed) served = wt_served_new_empty(bundle->tree, text);
    WT_JSON_EACH(file, wt_json_get(bundle->head, "files")) {
        WtOrigin *origin = wt_served_add_current(served, wt_json_text(file, "path"));
        origin->mapped = true;
        origin->exact = wt_json_true(file, "exact");
        origin->part = wt_json_true(file, "part");
        WT_JSON_EACH(kept, wt_json_get(file, "drift")) {
            WtHunk hunk = { wt_json_int(kept, "from"), wt_json_int(kept, "was"),
                            wt_json_int(kept, "to"), wt_json_int(kept, "is") };
            g_array_append_val(origin->drift, hunk);
        }
    }
    for (WtScriptPlace point; fread(&point, sizeof point, 1, bundle->file) == 1;) {
        if (!is_next_point(served, &point))
            return NULL;
        g_array_append_val(served->points, point);
    }
    bool is_whole = (int)served->points->len == wt_json_int(bundle->head, "points");
    return is_whole ? g_steal_pointer(&served) : NULL;
}
