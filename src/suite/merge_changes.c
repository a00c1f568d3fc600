#include "suite/merge_changes.h"

#include "base/list.h"
#include "flow/policy.h"
#include "source/tally.h"

#define FINDING_LIMIT 50

/* One file, as all the parts saw it. */
typedef struct {
    const cJSON *best; /* the entry that knows most of it */
    const cJSON *part; /* which has that entry */
    GHashTable *ran, *partly;
    bool stale;
} File;

static void file_free(void *data)
{
    File *file = data;
    g_hash_table_unref(file->ran);
    g_hash_table_unref(file->partly);
    g_free(file);
}

static bool has(GHashTable *lines, int line)
{
    return g_hash_table_contains(lines, GINT_TO_POINTER(line));
}

static void add_lines(GHashTable *lines, const cJSON *list)
{
    WT_JSON_EACH(line, list)
        g_hash_table_add(lines, GINT_TO_POINTER(line->valueint));
}

/* Ranks a part's entry for a file: one that could observe the file, or loaded it, knows more. */
static int knowledge(const cJSON *entry)
{
    return wt_json_true(entry, "observable") + wt_json_true(entry, "loaded");
}

static GPtrArray *gather(const GPtrArray *parts)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(file_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    WT_EACH(cJSON, part, parts) {
        WT_JSON_EACH(entry, wt_json_get(part, "changes.files")) {
            File *file = g_hash_table_lookup(by_path, wt_json_text(entry, "path"));
            if (!file) {
                file = g_new(File, 1);
                *file = (File){ entry, part, g_hash_table_new(NULL, NULL),
                                g_hash_table_new(NULL, NULL), false };
                g_hash_table_insert(by_path, (char *)wt_json_text(entry, "path"), file);
                g_ptr_array_add(files, file);
            } else if (knowledge(entry) > knowledge(file->best)) {
                file->best = entry;
                file->part = part;
            }
            add_lines(file->ran, wt_json_get(entry, "ran"));
            add_lines(file->partly, wt_json_get(entry, "partlyRun"));
            file->stale |= wt_json_true(entry, "stale");
        }
    }
    return files;
}

static bool is_excused(const File *file, const cJSON *range)
{
    WT_JSON_EACH(source, wt_json_get(file->part, "changes.excused"))
        if (wt_json_is(source, "file", wt_json_string(file->best, "path")) &&
            wt_json_int(source, "line") == wt_json_int(range, "first"))
            return true;
    return false;
}

/* The best entry's unrun ranges, cut where another part ran a line. */
static cJSON *cut_ranges(const File *file, bool with_excused)
{
    cJSON *ranges = cJSON_CreateArray();
    const cJSON *line = wt_json_first(wt_json_get(file->best, "notRun"));
    WT_JSON_EACH(range, wt_json_get(file->best, "unrunRanges")) {
        bool wanted = with_excused || !is_excused(file, range);
        cJSON *open = NULL;
        for (; line && line->valueint <= wt_json_int(range, "last"); line = line->next) {
            if (!wanted || has(file->ran, line->valueint)) {
                open = NULL;
                continue;
            }
            open = open ? open : wt_json_push(ranges, "{first:%d,partly:true}", line->valueint);
            wt_json_set(open, "{last:%d,partly:%b}", line->valueint,
                        wt_json_true(open, "partly") && has(file->partly, line->valueint));
        }
    }
    return ranges;
}

static int in_order(const void *left, const void *right)
{
    return GPOINTER_TO_INT(left) - GPOINTER_TO_INT(right);
}

static cJSON *join_file(const File *file)
{
    cJSON *entry = cJSON_Duplicate(file->best, true);
    if (!wt_json_true(entry, "observable"))
        return entry;
    wt_json_set(entry, "{ran:[],notRun:[],partlyRun:[],unrunRanges:%J}", cut_ranges(file, true));
    g_autoptr(GList) ran = g_list_sort(g_hash_table_get_keys(file->ran), in_order);
    for (const GList *line = ran; line; line = line->next)
        wt_json_push(wt_json_get(entry, "ran"), "%d", GPOINTER_TO_INT(line->data));
    WT_JSON_EACH(line, wt_json_get(file->best, "notRun")) {
        if (has(file->ran, line->valueint))
            continue;
        wt_json_push(wt_json_get(entry, "notRun"), "%j", line);
        if (has(file->partly, line->valueint))
            wt_json_push(wt_json_get(entry, "partlyRun"), "%j", line);
    }
    WT_JSON_EACH(row, wt_json_get(entry, "diff")) {
        int line = wt_json_is(row, "sign", "+") ? wt_json_int(row, "line") : 0;
        wt_json_set(row, "{state?:%s}",
                    has(file->ran, line)      ? "ran"
                    : has(file->partly, line) ? "partlyRun"
                                              : NULL);
    }
    if (file->stale)
        wt_json_set(entry, "{stale:true}");
    return entry;
}

static void add_findings(WtDraft *suite, const cJSON *tally, bool fails)
{
    g_autoptr(cJSON) unrun = wt_tally_list_findings(tally);
    int count = 0;
    WT_JSON_EACH(lines, unrun)
        if (count++ < FINDING_LIMIT)
            wt_finding_take_place(wt_draft_add(suite, fails ? WT_PROBLEM : WT_WARNING,
                                               wt_kinds[WT_KIND_UNRUN_CHANGES].name, "%s",
                                               wt_json_text(lines, "message")),
                                  lines);
}

void wt_merge_changes(WtDraft *suite, const GPtrArray *parts)
{
    g_autoptr(GPtrArray) files = gather(parts);
    if (!files->len)
        return;
    cJSON *entries = cJSON_CreateArray();
    g_autoptr(cJSON) unexcused = wt_json_new("{files:[]}");
    int ran = 0;
    int not_run = 0;
    int hidden = 0;
    WT_EACH(File, file, files) {
        const cJSON *entry = wt_json_push(entries, "%J", join_file(file));
        ran += cJSON_GetArraySize(wt_json_get(entry, "ran"));
        not_run += cJSON_GetArraySize(wt_json_get(entry, "notRun"));
        hidden += !wt_json_true(entry, "observable");
        wt_json_push(unexcused->child, "{path:%s,loaded:%b,stale:%b,unrunRanges:%J}",
                     wt_json_text(entry, "path"), wt_json_true(entry, "loaded"), file->stale,
                     cut_ranges(file, false));
    }
    const cJSON *first = wt_json_get(((File *)files->pdata[0])->part, "changes");
    wt_json_set(wt_draft_get_json(suite),
                "{changes:{base:%j,commit:%j,totals:{ran:%d,notRun:%d,notObservable:%d},files:%J}}",
                wt_json_get(first, "base"), wt_json_get(first, "commit"), ran, not_run, hidden,
                entries);

    bool sharded = false;
    bool fails = false;
    WT_EACH(cJSON, part, parts) {
        sharded |= wt_json_get(part, "shard") != NULL;
        fails |= wt_json_true(part, "changes.mustRun");
    }
    if (sharded)
        add_findings(suite, unexcused, fails);
}
