#include "server/coverage.h"

#include "base/file.h"
#include "base/list.h"
#include "project/lock.h"
#include "server/probe.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* Each run shares a lock on this file while it lasts, and adds a byte to it when it begins. */
#define RUNS_FILE "runs"

typedef struct {
    char *name;
    int begin, latest;        /* on its own clock */
    bool is_left_out;         /* it ended before the run, or did not mark its beginning */
    WtServerScripts *scripts; /* Node's */
    cJSON *files;             /* Python's: [{path, text, active, marks[], functions[]}] */
} Process;

struct WtServerCoverage {
    WtServerCoverageOptions options;
    cJSON *paths; /* NULL for all */
    GPtrArray *processes;
    bool incomplete;
    WtLock *use;
    bool began_shared;
    gint64 runs_begun;
};

static void free_process(void *data)
{
    Process *process = data;
    g_clear_pointer(&process->scripts, wt_server_scripts_free);
    cJSON_Delete(process->files);
    g_free(process->name);
    g_free(process);
}

static Process *ensure_process(WtServerCoverage *server, const char *name)
{
    WT_EACH(Process, known, server->processes)
        if (g_str_equal(known->name, name))
            return known;
    Process *process = g_new0(Process, 1);
    process->name = g_strdup(name);
    g_ptr_array_add(server->processes, process);
    return process;
}

static cJSON *list_changed_code(const WtChanges *changes)
{
    cJSON *paths = cJSON_CreateArray();
    WT_EACH(const WtChange, change, changes ? changes->files : NULL)
        if (!change->deleted && wt_file_may_run_on_server(change->path))
            wt_json_push(paths, "%s", change->path);
    WT_EACH(const char, path, changes ? changes->followed : NULL)
        if (wt_file_may_run_on_server(path))
            wt_json_push(paths, "%s", path);
    return paths;
}

static void join_other_runs(WtServerCoverage *server, const WtDeadline *deadline)
{
    g_autofree char *path = wt_probe_path(server->options.folder, RUNS_FILE);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    WtDeadline now = wt_deadline_in(0);
    WtLock *alone = wt_lock_take(path, &now, NULL);
    server->began_shared = !alone;
    wt_lock_free(alone);
    server->use = wt_lock_share(path, deadline, NULL);
    if (write(file, ".", 1) == 1)
        server->runs_begun = lseek(file, 0, SEEK_CUR);
    close(file);
}

bool wt_server_coverage_is_shared(const WtServerCoverage *server)
{
    g_autofree char *path = wt_probe_path(server->options.folder, RUNS_FILE);
    GStatBuf status;
    return server->began_shared ||
           (g_stat(path, &status) == 0 && status.st_size > server->runs_begun);
}

static char *find_last_answer(const WtServerCoverage *server, const char *process)
{
    g_autofree char *name = g_strconcat(process, ".ended", NULL);
    return wt_probe_path(server->options.folder, name);
}

static cJSON *ask(WtServerCoverage *server, const Process *process, const cJSON *request,
                  const WtDeadline *deadline)
{
    g_autoptr(GError) error = NULL;
    cJSON *answer = wt_probe_ask(server->options.folder, process->name, request, deadline, &error);
    server->incomplete = server->incomplete || wt_error_is(error, WT_ERROR_TIMEOUT);
    return answer;
}

WtServerCoverage *wt_server_coverage_begin(const WtServerCoverageOptions *options,
                                           const WtDeadline *deadline)
{
    g_autoptr(cJSON) paths = options->every ? NULL : list_changed_code(options->changes);
    if (!wt_probe_is_installed(options->folder) || (paths && !wt_json_first(paths)))
        return NULL;
    WtServerCoverage *server = g_new(WtServerCoverage, 1);
    *server = (WtServerCoverage){ *options, g_steal_pointer(&paths),
                                  .processes = g_ptr_array_new_with_free_func(free_process) };
    join_other_runs(server, deadline);

    g_auto(GStrv) ended = wt_probe_list(options->folder, ".ended");
    for (char **name = ended; *name; name++) {
        ensure_process(server, *name)->is_left_out = true;
        g_autofree char *path = find_last_answer(server, *name);
        if (!server->began_shared)
            g_unlink(path);
    }
    g_autoptr(cJSON) request = wt_json_new("{ask:'begin'}");
    g_auto(GStrv) names = wt_probe_list(options->folder, ".sock");
    for (char **name = names; *name; name++) {
        Process *process = ensure_process(server, *name);
        g_autoptr(cJSON) answer = ask(server, process, request, deadline);
        process->begin = process->latest = wt_json_int(answer, "number");
        process->is_left_out = !answer;
    }
    return server;
}

void wt_server_coverage_free(WtServerCoverage *server)
{
    wt_lock_free(server->use);
    g_ptr_array_unref(server->processes);
    cJSON_Delete(server->paths);
    g_free(server);
}

static void add_answer(const WtServerCoverage *server, Process *process, cJSON *answer)
{
    if (wt_json_get(answer, "files")) {
        /* Python's answer is whole each time, so `latest` stays where the run began. */
        cJSON_Delete(process->files);
        process->files = cJSON_DetachItemFromObject(answer, "files");
    } else if (answer) {
        if (!process->scripts)
            process->scripts =
                wt_server_scripts_new(server->options.cache, process->name, process->begin);
        wt_server_scripts_add(process->scripts, answer);
        process->latest = wt_json_int(answer, "number");
    }
}

bool wt_server_coverage_take(WtServerCoverage *server, const WtDeadline *deadline)
{
    g_auto(GStrv) names = wt_probe_list(server->options.folder, ".sock");
    for (char **name = names; *name; name++) {
        Process *process = ensure_process(server, *name);
        g_autoptr(cJSON) request =
            wt_json_new("{ask:'counts',since:%d,files?:%j,known:%J}", process->latest,
                        server->paths, wt_script_cache_list(server->options.cache, *name));
        g_autoptr(cJSON) answer =
            process->is_left_out ? NULL : ask(server, process, request, deadline);
        add_answer(server, process, answer);
    }
    /* A Node process that exits, as after an uncaught exception, leaves its last answer. */
    g_auto(GStrv) ended = wt_probe_list(server->options.folder, ".ended");
    for (char **name = ended; *name; name++) {
        Process *process = ensure_process(server, *name);
        g_autofree char *path = find_last_answer(server, *name);
        g_autofree char *text = NULL;
        if (process->is_left_out || !g_file_get_contents(path, &text, NULL, NULL))
            continue;
        g_autoptr(cJSON) answer = wt_json_parse(text, path, NULL);
        add_answer(server, process, answer);
        process->is_left_out = true;
    }
    return !server->incomplete;
}

static int get_line(const WtOrigin *origin, const cJSON *row, int index)
{
    int line = (int)cJSON_GetNumberValue(cJSON_GetArrayItem(row, index));
    return CLAMP(wt_diff_to_new(origin->drift, line), 1, MAX(origin->file->count, 1));
}

/* A mark is [line, column, ran], and a function [first, last, ran, name]. */
static void report_python_file(WtTree *tree, const cJSON *described, WtCopies *copies)
{
    const char *path = wt_json_text(described, "path");
    const WtLines *text = wt_tree_read(tree, path);
    if (!text)
        return;
    g_autoptr(WtLines) copy = wt_lines_new(wt_json_text(described, "text"));
    g_autoptr(GArray) drift = wt_diff(copy, text);
    WtOrigin origin = { .path = path, .file = text, .copy = copy, .exact = true, .drift = drift };
    WtFileCoverage *file = wt_coverage_add(wt_copies_new_coverage(copies), &origin);
    WT_JSON_EACH(row, wt_json_get(described, "marks"))
        if (cJSON_GetArraySize(row) == 3)
            wt_file_coverage_mark(file, get_line(&origin, row, 0), row->child->next->valueint,
                                  cJSON_IsTrue(cJSON_GetArrayItem(row, 2)));
    WT_JSON_EACH(row, wt_json_get(described, "functions"))
        if (cJSON_IsString(cJSON_GetArrayItem(row, 3)))
            wt_file_coverage_add_function(file, cJSON_GetArrayItem(row, 3)->valuestring,
                                          get_line(&origin, row, 0), get_line(&origin, row, 1),
                                          cJSON_IsTrue(cJSON_GetArrayItem(row, 2)));
    wt_copies_add(copies, &(WtCopy){ file, .current = !drift->len,
                                     .active = wt_json_true(described, "active") });
}

void wt_server_coverage_report(const WtServerCoverage *server, WtCoverage *coverage)
{
    g_autoptr(WtCopies) copies = wt_copies_new(coverage->changes);
    WT_EACH(const Process, process, server->processes) {
        if (process->scripts)
            wt_server_scripts_report(process->scripts, copies);
        WT_JSON_EACH(file, process->files)
            report_python_file(server->options.tree, file, copies);
    }
    wt_copies_report(copies, coverage);
}
