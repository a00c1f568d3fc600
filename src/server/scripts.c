#include "server/scripts.h"

#include "base/list.h"
#include "base/text.h"
#include "source/counts.h"

struct WtScriptCache {
    WtTree *tree;
    GMutex lock;
    GHashTable *served; /* by "PROCESS ID"; NULL for a script with nothing of the tree */
};

typedef struct {
    WtServed *served; /* the cache's */
    WtCounts *counts;
} Script;

struct WtServerScripts {
    WtScriptCache *cache;
    char *process;
    int begin, latest;
    bool answered, hot;
    GPtrArray *all; /* of Script, oldest first */
    GHashTable *by_id;
};

WtScriptCache *wt_script_cache_new(WtTree *tree)
{
    WtScriptCache *cache = g_new0(WtScriptCache, 1);
    cache->tree = tree;
    g_mutex_init(&cache->lock);
    cache->served =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wt_served_unref);
    return cache;
}

void wt_script_cache_free(WtScriptCache *cache)
{
    g_hash_table_unref(cache->served);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

cJSON *wt_script_cache_list(WtScriptCache *cache, const char *process)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    g_autofree char *prefix = g_strconcat(process, " ", NULL);
    cJSON *ids = cJSON_CreateArray();
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, cache->served);
    for (void *key; g_hash_table_iter_next(&keys, &key, NULL);)
        if (g_str_has_prefix(key, prefix))
            wt_json_push(ids, "%s", wt_text_after(key, prefix));
    return ids;
}

static WtServed *read_script(WtTree *tree, const cJSON *script)
{
    const char *file = wt_json_text(script, "file");
    const char *text = wt_json_text(script, "text");
    const char *json = wt_json_string(script, "map");
    if (!json)
        return wt_served_new_plain(tree, file, text);
    g_autoptr(WtSourceMap) map = wt_source_map_parse(json, wt_original_source_is_vendor, NULL);
    return map ? wt_served_new_mapped(tree, file, g_strdup(text), map, file) : NULL;
}

/* Borrowed from the cache. */
static WtServed *recall(WtScriptCache *cache, const char *process, const cJSON *script)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    g_autofree char *key = g_strconcat(process, " ", wt_json_text(script, "id"), NULL);
    if (!g_hash_table_contains(cache->served, key))
        g_hash_table_insert(cache->served, g_strdup(key), read_script(cache->tree, script));
    return g_hash_table_lookup(cache->served, key);
}

static void free_script(void *data)
{
    wt_counts_free(((Script *)data)->counts);
    g_free(data);
}

WtServerScripts *wt_server_scripts_new(WtScriptCache *cache, const char *process, int begin)
{
    WtServerScripts *scripts = g_new(WtServerScripts, 1);
    *scripts = (WtServerScripts){
        .cache = cache,
        .process = g_strdup(process),
        .begin = begin,
        .latest = begin,
        .all = g_ptr_array_new_with_free_func(free_script),
        .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return scripts;
}

void wt_server_scripts_free(WtServerScripts *scripts)
{
    g_hash_table_unref(scripts->by_id);
    g_ptr_array_unref(scripts->all);
    g_free(scripts->process);
    g_free(scripts);
}

static bool has_take(const cJSON *takes, int number)
{
    WT_JSON_EACH(take, takes)
        if (wt_json_int(take, "number") == number)
            return true;
    return false;
}

static void add_script(WtServerScripts *scripts, const cJSON *described, const cJSON *start_up)
{
    const char *id = wt_json_text(described, "id");
    if (g_hash_table_contains(scripts->by_id, id))
        return;
    WtServed *served = recall(scripts->cache, scripts->process, described);
    if (!served)
        return;
    Script *script = g_new(Script, 1);
    *script = (Script){ served, wt_counts_new(served) };
    g_ptr_array_add(scripts->all, script);
    g_hash_table_insert(scripts->by_id, g_strdup(id), script);

    /* A module's top level runs once, maybe for an earlier run's request, and counts ever after. */
    int first = wt_json_int(described, "firstTake");
    bool loaded_earlier = first <= scripts->begin && !has_take(start_up, first);
    g_autoptr(WtTake) outline = wt_take_from_json(wt_json_get(described, "outline"));
    wt_counts_add_outline(script->counts, outline, loaded_earlier);
}

static void replay_throw(const WtServerScripts *scripts, const cJSON *thrown)
{
    const cJSON *frames = wt_json_get(thrown, "frames");
    WT_JSON_EACH(frame, frames) {
        const Script *script = g_hash_table_lookup(scripts->by_id, wt_json_text(frame, "id"));
        /* A library in between may have caught it. */
        if (!script && wt_json_true(thrown, "uncaught"))
            continue;
        int offset = !script ? -1
                             : wt_served_get_offset(script->served, wt_json_int(frame, "line"),
                                                    wt_json_int(frame, "column"));
        if (offset < 0)
            return;
        /* A call of reject() stops the debugger too, and then returns. */
        bool rejects = frame == frames->child && wt_json_true(thrown, "rejection") &&
                       wt_code_starts_with(script->served->units + offset, "rej");
        if (rejects || !wt_counts_add_throw(script->counts, offset))
            return;
    }
}

static void add_take(const WtServerScripts *scripts, const cJSON *take)
{
    WT_JSON_EACH(counted, wt_json_get(take, "scripts")) {
        const Script *script = g_hash_table_lookup(scripts->by_id, wt_json_text(counted, "id"));
        if (!script)
            continue;
        g_autoptr(WtTake) functions = wt_take_from_json(wt_json_get(counted, "functions"));
        functions->lacks_throws = wt_json_true(take, "lacksThrows");
        wt_counts_add_take(script->counts, functions, true);
    }
    WT_JSON_EACH(thrown, wt_json_get(take, "throws"))
        replay_throw(scripts, thrown);
}

void wt_server_scripts_add(WtServerScripts *scripts, const cJSON *answer)
{
    const cJSON *start_up = wt_json_get(answer, "startUp");
    WT_JSON_EACH(script, wt_json_get(answer, "scripts"))
        add_script(scripts, script, start_up);
    WT_JSON_EACH(take, scripts->answered ? NULL : start_up)
        if (wt_json_int(take, "number") <= scripts->begin)
            add_take(scripts, take);
    WT_JSON_EACH(take, wt_json_get(answer, "takes"))
        if (wt_json_int(take, "number") > scripts->latest)
            add_take(scripts, take);
    scripts->latest = wt_json_int(answer, "number");
    scripts->hot = wt_json_true(answer, "hot");
    scripts->answered = true;
}

static bool ran_function(const WtFileCoverage *file)
{
    for (guint i = 0; i < file->functions->len; i++)
        if (g_array_index(file->functions, WtFunction, i).ran)
            return true;
    return false;
}

void wt_server_scripts_report(const WtServerScripts *scripts, WtCopies *copies)
{
    WT_EACH(const Script, script, scripts->all) {
        WtCoverage *own = wt_copies_new_coverage(copies);
        wt_counts_report(script->counts, own);
        WT_EACH(const WtOrigin, origin, script->served->origins) {
            WtFileCoverage *file = g_hash_table_lookup(own->files, origin->path);
            wt_copies_add(copies, &(WtCopy){ file, .current = !origin->drift->len && !file->stale,
                                             .active = ran_function(file), .hot = scripts->hot });
        }
    }
}
