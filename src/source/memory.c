#include "source/memory.h"

#include "base/file.h"
#include "project/folders.h"
#include "source/shared_memory.h"

#include <glib/gstdio.h>

/* A version is "PATH'S HASH-TEXT'S HASH", and names a file in sources/. Server code may hold keys,
 * so its version starts with this, and its file has only a hash of each line. */
#define SERVER_PREFIX "server-"
#define HASH_DIGITS 20

static char *hash(const char *text)
{
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[HASH_DIGITS] = '\0';
    return digest;
}

/* It is only a cache, so no write waits for the disk. */
static bool write_entry(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
    if (!wt_file_make_folder(folder, error) ||
        !g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
        return false;
    return g_rename(draft, path) == 0 ||
           wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", path, g_strerror(errno));
}

/* The caller frees. */
static char *hash_lines(const WtLines *text)
{
    GString *hashes = g_string_new(NULL);
    for (int i = 0; i < text->count; i++) {
        g_autofree char *digest = hash(wt_lines_get(text, i + 1));
        g_string_append_printf(hashes, "%.8s\n", digest);
    }
    return g_string_free(hashes, FALSE);
}

static cJSON *describe_file(const char *folder, WtFileCoverage *file, GError **error)
{
    bool private = file->on_server && !file->whole;
    g_autofree char *path_hash = hash(file->path);
    g_autofree char *text_hash = g_strndup(wt_lines_get_digest(file->text), HASH_DIGITS);
    g_autofree char *version =
        g_strconcat(private ? SERVER_PREFIX : "", path_hash, "-", text_hash, NULL);
    g_autofree char *copy = g_build_filename(folder, "sources", version, NULL);
    /* A template may hold keys, so it is remembered as a whole. */
    if ((file->whole || private) && !g_file_test(copy, G_FILE_TEST_EXISTS)) {
        g_autofree char *hashes = private ? hash_lines(file->text) : NULL;
        if (!write_entry(copy, private ? hashes : file->text->text, error))
            return NULL;
    }

    wt_file_coverage_sort(file);
    g_autoptr(cJSON) functions = cJSON_CreateArray();
    for (guint i = 0; i < file->functions->len; i++) {
        const WtFunction *function = &g_array_index(file->functions, WtFunction, i);
        wt_json_push(functions, "[%d,%d,%b,%s]", function->first, function->last, function->ran,
                     function->ran ? function->name : "");
    }
    /* As a tree, the functions of all a large app's files would take tens of megabytes. */
    g_autofree char *printed = wt_json_print(functions);
    return wt_json_new("{version:%s,server:%b,functions:%J}", version, file->on_server,
                       cJSON_CreateRaw(printed));
}

static void add_functions_that_ran(cJSON *file, const cJSON *earlier)
{
    wt_json_set(file, "{server:true,functions:%J}",
                cJSON_Parse(wt_json_get(file, "functions")->valuestring));
    WT_JSON_EACH(function, wt_json_get(file, "functions"))
        WT_JSON_EACH(known, wt_json_get(earlier, "functions"))
            if (cJSON_IsTrue(cJSON_GetArrayItem(known, 2)) &&
                cJSON_Compare(known->child, function->child, true) &&
                cJSON_Compare(known->child->next, function->child->next, true))
                for (int i = 2; i < 4; i++)
                    cJSON_ReplaceItemInArray(function, i,
                                             cJSON_Duplicate(cJSON_GetArrayItem(known, i), false));
}

/* A run on a server with no probes says nothing of what the flow runs there. */
static void keep_server_files(cJSON *files, const char *path)
{
    g_autofree char *text = wt_file_read_text(path, NULL);
    g_autoptr(cJSON) earlier =
        text && strstr(text, "\"server\":true") ? wt_json_parse(text, path, NULL) : NULL;
    WT_JSON_EACH(file, wt_json_get(earlier, "files")) {
        if (!wt_json_true(file, "server") || !file->string)
            continue;
        cJSON *now = cJSON_GetObjectItemCaseSensitive(files, file->string);
        if (!now)
            cJSON_AddItemToObject(files, file->string, cJSON_Duplicate(file, true));
        else if (cJSON_IsRaw(wt_json_get(now, "functions")) &&
                 wt_json_is(now, "version", wt_json_text(file, "version")))
            add_functions_that_ran(now, file);
    }
}

bool wt_memory_write(const WtProject *project, const cJSON *flow, bool passed, const char *commit,
                     WtCoverage *coverage, GError **error)
{
    const char *journey = wt_json_string(flow, "journey");
    /* Each row of a journey's examples may run other code. */
    g_autofree char *row = wt_json_int(flow, "example") > 1
                               ? g_strdup_printf("%s\n%d", journey, wt_json_int(flow, "example"))
                               : NULL;
    const char *name = journey ? journey : wt_json_text(flow, "url");
    g_autofree char *key = hash(row ? row : name);
    g_autofree char *path =
        wt_project_path(project, "cache/impact/flows/%s-%s.json", journey ? "journey" : "url", key);
    bool known = g_file_test(path, G_FILE_TEST_EXISTS);
    /* A site that is built from other sources, such as production, teaches nothing. */
    if ((known && !passed) || !g_hash_table_size(coverage->files))
        return true;
    g_autofree char *folder = wt_project_make_cache_path(project, "impact", error);
    if (!folder)
        return false;

    g_autoptr(cJSON) entry = cJSON_Duplicate(flow, true);
    cJSON *files = cJSON_AddObjectToObject(entry, "files");
    bool saw_server = false;
    GHashTableIter loaded;
    g_hash_table_iter_init(&loaded, coverage->files);
    for (WtFileCoverage *file; g_hash_table_iter_next(&loaded, NULL, (void **)&file);) {
        cJSON *described = describe_file(folder, file, error);
        if (!described)
            return false;
        cJSON_AddItemToObject(files, file->path, described);
        saw_server = saw_server || file->on_server;
    }
    if (known && !saw_server)
        keep_server_files(files, path);
    g_autofree char *text = wt_json_print(entry);
    if (!write_entry(path, text, error))
        return false;
    if (passed && commit)
        wt_memory_share(project, commit, path);
    return true;
}

void wt_memory_each(const WtProject *project, void (*visit)(const cJSON *flow, void *data),
                    void *data)
{
    g_autofree char *folder = wt_project_path(project, "cache/impact/flows");
    g_auto(GStrv) names = wt_file_list(folder, ".json");
    for (int i = 0; names[i]; i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autoptr(cJSON) flow = wt_json_read(path, NULL);
        if (wt_json_string(flow, "journey") || wt_json_string(flow, "url"))
            visit(flow, data);
    }
}

GArray *wt_memory_diff(const WtProject *project, const char *version, const WtLines *now)
{
    g_autofree char *path = wt_project_path(project, "cache/impact/sources/%s", version);
    g_autoptr(WtLines) then = strchr(version, '/') ? NULL : wt_lines_read(path);
    if (!then)
        return NULL;
    g_autofree char *hashes = g_str_has_prefix(version, SERVER_PREFIX) ? hash_lines(now) : NULL;
    g_autoptr(WtLines) hashed = hashes ? wt_lines_new(hashes) : NULL;
    return wt_diff(then, hashed ? hashed : now);
}

bool wt_memory_knows(const WtProject *project, const char *path)
{
    g_autofree char *folder = wt_project_path(project, "cache/impact/sources");
    g_autofree char *prefix = hash(path);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, prefix))
            return true;
    return false;
}

void wt_memory_prune(const WtProject *project, GHashTable *versions)
{
    g_autofree char *folder = wt_project_path(project, "cache/impact/sources");
    g_auto(GStrv) names = wt_file_list(folder, "");
    for (int i = 0; names[i]; i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        GStatBuf status;
        if (!g_hash_table_contains(versions, names[i]) && g_stat(path, &status) == 0 &&
            status.st_mtime < time(NULL) - 3600)
            g_unlink(path);
    }
}
