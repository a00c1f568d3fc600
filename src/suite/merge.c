#include "suite/merge.h"

#include "base/file.h"
#include "base/list.h"
#include "project/history.h"
#include "suite/merge_changes.h"

#define SEARCH_DEPTH 5 /* enough for artifacts/shard-1/.web-tester/runs/sweep-ID */

static int shard_of(const cJSON *part)
{
    return wt_json_int(part, "shard.index");
}

/* Whether they are shards of one list. */
static bool belong_together(const cJSON *one, const cJSON *other)
{
    return wt_json_is(one, "kind", wt_json_string(other, "kind")) &&
           wt_json_is(one, "shard.plan", wt_json_string(other, "shard.plan")) &&
           wt_json_int(one, "shard.count") == wt_json_int(other, "shard.count");
}

static bool add_part(GPtrArray *parts, cJSON *json, GError **error)
{
    g_autoptr(cJSON) part = json;
    const char *folder = wt_json_text(part, "runDir");
    WT_EACH(cJSON, known, parts) {
        if (wt_json_is(known, "runDir", folder))
            return true;
        if (belong_together(known, part) && shard_of(known) == shard_of(part))
            return wt_fail(error, WT_ERROR_USAGE,
                           "shard %d/%d is there twice; leave one out: %s and %s", shard_of(part),
                           wt_json_int(part, "shard.count"), wt_json_text(known, "runDir"), folder);
    }
    g_ptr_array_add(parts, g_steal_pointer(&part));
    return true;
}

static bool is_suite(const WtPastRun *run)
{
    return g_strv_contains((const char *[]){ "suite", "sweep", "impact", NULL }, run->kind);
}

static bool is_real_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

/* A folder that was named is taken as it is; below it, only shards are. */
static bool search(const char *folder, int depth, GPtrArray *parts, int *found, GError **error)
{
    g_autoptr(WtPastRun) run = wt_past_run_at(folder);
    if (run) {
        if (!is_suite(run))
            return true;
        g_autoptr(cJSON) json = wt_past_run_read(run, error);
        if (!json || (depth && !shard_of(json)))
            return json != NULL;
        const cJSON *entries = wt_json_get(json, "entries");
        if (!wt_json_is(json, "kind", run->kind) || !cJSON_IsArray(entries) ||
            cJSON_GetArraySize(entries) != wt_json_int(json, "total"))
            return wt_fail(error, WT_ERROR_USAGE,
                           "%s/%s.json: not a whole result of this web-tester", folder, run->kind);
        ++*found;
        return add_part(parts, g_steal_pointer(&json), error);
    }
    g_auto(GStrv) names = wt_file_list(folder, "");
    for (char **name = names; *name && depth < SEARCH_DEPTH; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (is_real_folder(path) && !search(path, depth + 1, parts, found, error))
            return false;
    }
    return true;
}

static GPtrArray *find_parts(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    for (; *paths; paths++) {
        g_autofree char *parent = g_path_get_dirname(*paths);
        int found = 0;
        if (!search(g_file_test(*paths, G_FILE_TEST_IS_REGULAR) ? parent : *paths, 0, parts, &found,
                    error))
            return NULL;
        if (!found) {
            wt_fail(error, WT_ERROR_USAGE, "%s: %s", *paths,
                    g_file_test(*paths, G_FILE_TEST_EXISTS)
                        ? "no suite.json or sweep.json there, and no shard's below it"
                        : "no such folder");
            return NULL;
        }
    }
    return g_steal_pointer(&parts);
}

static bool copy_tree(const char *from, const char *to, GError **error)
{
    if (g_file_test(from, G_FILE_TEST_IS_SYMLINK))
        return true;
    if (g_file_test(from, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
        gsize size = file ? g_mapped_file_get_length(file) : 0;
        return file &&
               wt_file_write(to, size ? g_mapped_file_get_contents(file) : "", (gssize)size, error);
    }
    g_auto(GStrv) names = wt_file_list(from, "");
    for (char **name = names; *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL);
        g_autofree char *target = g_build_filename(to, *name, NULL);
        if (!copy_tree(source, target, error))
            return false;
    }
    return true;
}

static void check_list(WtDraft *draft, const GPtrArray *parts, const cJSON *first)
{
    int count = CLAMP(wt_json_int(first, "shard.count"), 1, WT_SHARD_LIMIT);
    g_autoptr(GString) missing = g_string_new(NULL);
    bool strangers = false;
    for (int shard = 1; shard <= count; shard++) {
        bool present = false;
        WT_EACH(cJSON, part, parts) {
            present |= belong_together(part, first) && shard_of(part) == shard;
            strangers |= !belong_together(part, first) && shard_of(part) &&
                         wt_json_is(part, "kind", wt_json_string(first, "kind"));
        }
        if (!present)
            g_string_append_printf(missing, "%s%d/%d", missing->len ? ", " : "", shard, count);
    }
    if (!missing->len)
        return;
    bool several = strchr(missing->str, ',');
    WtFinding *problem =
        wt_draft_add(draft, WT_PROBLEM, "shards", "shard%s %s of %s %s missing", several ? "s" : "",
                     missing->str, wt_json_text(first, "runId"), several ? "are" : "is");
    if (strangers)
        wt_finding_add_detail(
            problem, "another shard was given a different list; all need the same flags and files");
}

static void check_parts(WtDraft *draft, const GPtrArray *parts)
{
    const char *commit = wt_json_string(wt_draft_get_json(draft), "git.commit");
    for (guint i = 0; i < parts->len; i++) {
        const cJSON *part = parts->pdata[i];
        bool first = shard_of(part);
        for (guint earlier = 0; earlier < i; earlier++)
            first &= !belong_together(parts->pdata[earlier], part);
        if (first)
            check_list(draft, parts, part);
        if (wt_json_true(part, "interrupted"))
            wt_draft_add(draft, WT_PROBLEM, "shards", "%s was interrupted",
                         wt_json_text(part, "runId"));
        const char *own = wt_json_string(part, "git.commit");
        if (commit && own && !g_str_equal(commit, own))
            wt_draft_add(draft, WT_PROBLEM, "shards",
                         "%s ran at commit %.8s, and the first at %.8s",
                         wt_json_text(part, "runId"), own, commit);
    }
}

typedef struct {
    cJSON *entry;
    const char *folder;
} Placed;

static int by_index(const void *left, const void *right)
{
    return wt_json_int(((const Placed *)left)->entry, "index") -
           wt_json_int(((const Placed *)right)->entry, "index");
}

/* Shards deal the entries out like cards; their indexes give the list's order back. */
static void adopt_entries(WtSuite *suite, const GPtrArray *parts)
{
    g_autoptr(GArray) placed = g_array_new(FALSE, FALSE, sizeof(Placed));
    bool one_list = true;
    WT_EACH(cJSON, part, parts) {
        one_list &= belong_together(part, parts->pdata[0]);
        WT_JSON_EACH(entry, wt_json_get(part, "entries"))
            g_array_append_vals(placed, &(Placed){ entry, wt_json_text(part, "runDir") }, 1);
    }
    if (one_list)
        g_array_sort(placed, by_index);
    for (guint i = 0; i < placed->len; i++) {
        Placed one = g_array_index(placed, Placed, i);
        wt_suite_adopt(suite, one.entry, one.folder);
    }
}

static bool take_part(WtSuite *suite, cJSON *part, int number, GError **error)
{
    cJSON *json = wt_suite_get_json(suite);
    g_autofree char *source = realpath(wt_json_text(part, "runDir"), NULL);
    g_autofree char *folder = g_strdup_printf("%s/part-%d", wt_suite_get_folder(suite), number);
    if (source && !copy_tree(source, folder, error))
        return false;
    wt_json_set(part, "{runDir:%s}", folder);
    wt_json_push(wt_json_ensure_array(json, "merged"),
                 "{runId:%s,startedAt:%s,shard?:%j,rerun?:%s}", wt_json_text(part, "runId"),
                 wt_json_text(part, "startedAt"), wt_json_get(part, "shard"),
                 wt_json_string(part, "rerun"));
    /* They ran side by side. */
    wt_json_set(json, "{durationMs:%f}",
                MAX(wt_json_number(json, "durationMs"), wt_json_number(part, "durationMs")));
    static const char *const shared[] = { "baseUrl", "git", "concurrency", "failOn", "packs" };
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (wt_json_get(part, shared[i]) && !wt_json_get(json, shared[i]))
            cJSON_AddItemToObject(json, shared[i],
                                  cJSON_Duplicate(wt_json_get(part, shared[i]), true));
    for (WtLevel level = WT_PROBLEM; level <= WT_WARNING; level++)
        WT_JSON_EACH(finding, wt_json_findings(part, level))
            wt_draft_take(wt_suite_get_draft(suite), wt_finding_from_json(level, finding));
    return true;
}

WtSuite *wt_merge_suites(const WtProject *project, const char *const *paths, const WtArgs *args,
                         GError **error)
{
    g_autoptr(GPtrArray) parts = find_parts(paths, error);
    if (!parts)
        return NULL;
    const char *kind = wt_json_text(parts->pdata[0], "kind");
    WT_EACH(cJSON, part, parts)
        kind = wt_json_is(part, "kind", kind) ? kind : "suite";
    g_autoptr(WtSuite) suite = wt_suite_new(project, kind, args, error);
    for (guint i = 0; suite && i < parts->len; i++)
        if (!take_part(suite, parts->pdata[i], (int)i + 1, error))
            return NULL;
    if (!suite)
        return NULL;
    adopt_entries(suite, parts);
    check_parts(wt_suite_get_draft(suite), parts);
    wt_merge_changes(wt_suite_get_draft(suite), parts);
    return g_steal_pointer(&suite);
}
