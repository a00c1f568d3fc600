#include "browser/downloads.h"
#include "run/internal.h"
#include "run/recorders.h"

#include <glib/gstdio.h>

#define FOLDER "downloads"

struct WtDownloads {
    WtRun *run;
    char *folder;     /* NULL where nothing can be kept */
    GHashTable *open; /* entries, by the browser's name for the file */
};

static char *find_free_name(const char *folder, const char *suggested)
{
    g_autofree char *line = wt_text_line(suggested, 200);
    const char *plain = g_strdelimit(line, "/\\", '_') + strspn(line, ".");
    plain = *plain ? plain : "download";
    int stem = (int)strcspn(plain, ".");
    for (int copy = 1;; copy++) {
        g_autofree char *name = copy > 1
                                    ? g_strdup_printf("%.*s-%d%s", stem, plain, copy, plain + stem)
                                    : g_strdup(plain);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

static void finish(const struct WtDownloads *downloads, cJSON *entry, const char *guid,
                   bool completed)
{
    const char *elsewhere = "cannot be kept: the browser runs on another machine";
    if (!completed || !downloads->folder) {
        bool local = wt_browser_is_local(wt_context_get_browser(downloads->run->context));
        wt_json_set(entry, "{ok:false,error:%s}", local ? "broke off" : elsewhere);
        if (local)
            wt_json_set(entry, "{brokeOff:true}");
        return;
    }
    g_autofree char *name = find_free_name(downloads->folder, wt_json_text(entry, "name"));
    g_autofree char *from = g_build_filename(downloads->folder, guid, NULL);
    g_autofree char *to = g_build_filename(downloads->folder, name, NULL);
    g_autofree char *path = g_build_filename(FOLDER, name, NULL);
    GStatBuf status;
    if (g_rename(from, to) == 0 && g_stat(to, &status) == 0)
        wt_json_set(entry, "{ok:true,path:%s,bytes:%f}", path, (double)status.st_size);
    else
        wt_json_set(entry, "{ok:false,error:%s}", elsewhere);
}

static void on_start(const char *id, const char *url, const char *suggested_name, void *data)
{
    struct WtDownloads *downloads = data;
    WtRun *run = downloads->run;
    g_autofree char *short_url = wt_text_clip(url, 2000);
    g_hash_table_insert(downloads->open, g_strdup(id),
                        wt_json_push(wt_json_get(run->result, "downloads"),
                                     "{name:%s,url:%s,step:%d}", suggested_name, short_url,
                                     run->step_number));
}

static void on_end(const char *id, bool completed, void *data)
{
    struct WtDownloads *downloads = data;
    cJSON *entry = g_hash_table_lookup(downloads->open, id);
    if (!entry)
        return;
    finish(downloads, entry, id, completed);
    g_hash_table_remove(downloads->open, id);
}

struct WtDownloads *wt_downloads_new(WtRun *run)
{
    static const WtDownloadObserver observer = { on_start, on_end };
    struct WtDownloads *downloads = g_new0(struct WtDownloads, 1);
    downloads->run = run;
    downloads->open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (run->folder && wt_browser_is_local(wt_context_get_browser(run->context)))
        downloads->folder = g_build_filename(run->folder, FOLDER, NULL);
    wt_downloads_observe(run->context, downloads->folder, &observer, downloads);
    return downloads;
}

static bool has_none_open(void *downloads)
{
    return g_hash_table_size(((struct WtDownloads *)downloads)->open) == 0;
}

void wt_downloads_finish(struct WtDownloads *downloads, const WtDeadline *deadline)
{
    WtRun *run = downloads->run;
    wt_context_wait(run->context, has_none_open, downloads, deadline, NULL);
    /* With no folder the browser refuses them all, and a `download` step reports its own. */
    if (!downloads->folder || wt_json_int(run->result, "failedSteps"))
        return;
    WT_JSON_EACH(entry, wt_json_get(run->result, "downloads")) {
        if (!wt_json_true(entry, "brokeOff"))
            continue;
        g_autofree char *message = g_strdup_printf("the download of %s was refused or broke off",
                                                   wt_json_text(entry, "name"));
        wt_run_report_about(run, WT_KIND_BROKEN_DOWNLOADS, message, wt_json_text(entry, "url"));
    }
}

typedef struct {
    const cJSON *list;
    int index;
} Wanted;

static bool has_ended(void *data)
{
    const Wanted *wanted = data;
    return wt_json_get(cJSON_GetArrayItem(wanted->list, wanted->index), "ok") != NULL;
}

bool wt_downloads_await(struct WtDownloads *downloads, int count, const WtDeadline *deadline,
                        GError **error)
{
    Wanted wanted = { wt_json_get(downloads->run->result, "downloads"), count };
    if (!wt_context_wait_a_while(downloads->run->context, has_ended, &wanted, deadline, error))
        return false;
    const cJSON *entry = cJSON_GetArrayItem(wanted.list, count);
    if (!entry)
        return wt_fail(error, WT_ERROR_FAILED, "began no download within %d ms",
                       deadline->limit_ms);
    return wt_json_true(entry, "ok") ||
           wt_fail(error, WT_ERROR_FAILED, "began the download of %s, which %s",
                   wt_json_text(entry, "name"),
                   wt_json_get(entry, "error") ? wt_json_text(entry, "error")
                                               : "did not end in time");
}

void wt_downloads_restart(struct WtDownloads *downloads)
{
    GHashTableIter open;
    g_hash_table_iter_init(&open, downloads->open);
    for (cJSON *entry; g_hash_table_iter_next(&open, NULL, (void **)&entry);) {
        entry = wt_json_push(wt_json_get(downloads->run->result, "downloads"), "%j", entry);
        wt_json_set(entry, "{step:0}");
        g_hash_table_iter_replace(&open, entry);
    }
}

void wt_downloads_free(struct WtDownloads *downloads)
{
    g_hash_table_unref(downloads->open);
    g_free(downloads->folder);
    g_free(downloads);
}
