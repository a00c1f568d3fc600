#include "server/probe.h"

#include "base/assets.h"
#include "base/file.h"
#include "base/text.h"
#include "source/git.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define JOURNAL "exceptions.jsonl"
#define JOURNAL_BYTES ((gint64)4 << 20)
#define LAST_ENTRY_BYTES 16384
#define ANSWER_BYTES ((gsize)256 << 20)

char *wt_probe_path(const char *folder, const char *name)
{
    return g_build_filename(folder, "probes", name, NULL);
}

static bool write_probes(const char *folder, GError **error)
{
    g_autofree char *own = wt_probe_path(folder, NULL);
    wt_file_remove_tree(own);
    for (const WtAsset *asset = wt_assets; asset->path; asset++) {
        const char *name = wt_text_after(asset->path, "server/probes/");
        g_autofree char *path = name ? wt_probe_path(folder, name) : NULL;
        if (path && !wt_file_write_private(path, asset->text, -1, error))
            return false;
    }
    return true;
}

static void prepend(GStrv *environment, const char *name, const char *value, const char *separator)
{
    const char *old = g_environ_getenv(*environment, name);
    g_autofree char *joined = g_strconcat(value, old && *old ? separator : NULL, old, NULL);
    *environment = g_environ_setenv(*environment, name, joined, TRUE);
}

bool wt_probe_environment(const char *folder, const char *project_root, GStrv *environment,
                          GError **error)
{
    if (!write_probes(folder, error))
        return false;
    g_autofree char *real = realpath(project_root, NULL);
    const char *project = real ? real : project_root;
    g_autofree char *repository = wt_git_find_root(project);
    g_autofree char *root_file = wt_probe_path(folder, "root");
    if (!wt_file_write_private(root_file, repository ? repository : project, -1, error))
        return false;

    g_autofree char *script = wt_probe_path(folder, "node/probe.cjs");
    g_autoptr(GString) option = g_string_new(script);
    g_string_replace(option, "\\", "\\\\", 0);
    g_string_replace(option, "\"", "\\\"", 0);
    g_string_append_c(g_string_prepend(option, "--require \""), '"');
    prepend(environment, "NODE_OPTIONS", option->str, " ");
    g_autofree char *modules = wt_probe_path(folder, "python");
    prepend(environment, "PYTHONPATH", modules, ":");
    return true;
}

bool wt_probe_is_installed(const char *folder)
{
    g_autofree char *path = folder ? wt_probe_path(folder, "root") : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS);
}

gint64 wt_probe_mark(const char *folder)
{
    g_autofree char *path = wt_probe_path(folder, JOURNAL);
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_size : 0;
}

static GStrv read_journal(const char *folder, gint64 from, gint64 to)
{
    g_autofree char *path = wt_probe_path(folder, JOURNAL);
    gint64 size = CLAMP(to - from, 0, JOURNAL_BYTES);
    g_autofree char *bytes = g_malloc0(size + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    gssize got = file < 0 ? 0 : pread(file, bytes, size, from);
    if (file >= 0)
        close(file);
    g_autofree char *text = g_utf8_make_valid(bytes, MAX(got, 0));
    return g_strsplit(text, "\n", 0);
}

cJSON *wt_probe_list_exceptions(const char *folder, gint64 from, gint64 to)
{
    cJSON *exceptions = cJSON_CreateArray();
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = read_journal(folder, from, to);
    for (char **line = lines; *line; line++) {
        g_autoptr(cJSON) entry = wt_json_parse(*line, JOURNAL, NULL);
        const char *id = wt_json_string(entry, "id");
        if (!id)
            continue;
        /* An exception is written again when more comes of it, as when a 500 follows its log. */
        cJSON *known = g_hash_table_lookup(by_id, id);
        if (!known) {
            known = wt_json_push(exceptions, "{message:%s}", wt_json_text(entry, "message"));
            g_hash_table_insert(by_id, g_strdup(id), known);
        }
        wt_json_set(known, "{time:%f,how:%s,handled:%b,request?:%s,during?:%j,frames:%j}",
                    wt_json_number(entry, "time"), wt_json_text(entry, "how"),
                    wt_json_true(entry, "handled"), wt_json_string(entry, "request"),
                    wt_json_get(entry, "during"), wt_json_get(entry, "frames"));
    }
    return exceptions;
}

bool wt_probe_crashed_since(const char *folder, double time)
{
    g_autofree char *path = wt_probe_path(folder, JOURNAL);
    if (wt_file_get_time(path) < time)
        return false;
    gint64 end = wt_probe_mark(folder);
    g_autoptr(cJSON) last = wt_probe_list_exceptions(folder, MAX(end - LAST_ENTRY_BYTES, 0), end);
    const cJSON *latest = cJSON_GetArrayItem(last, cJSON_GetArraySize(last) - 1);
    /* To Node, a throw at the top of an ES module is a rejection. */
    return wt_json_is(latest, "how", "uncaught") || wt_json_is(latest, "how", "rejection");
}

GStrv wt_probe_list(const char *folder, const char *suffix)
{
    g_autofree char *own = wt_probe_path(folder, NULL);
    GStrv names = wt_file_list(own, suffix);
    for (char **name = names; *name; name++)
        (*name)[strlen(*name) - strlen(suffix)] = '\0';
    return names;
}

bool wt_probe_has_crashed(const char *folder)
{
    if (!wt_probe_is_installed(folder) || !wt_probe_crashed_since(folder, 0))
        return false;
    g_autoptr(cJSON) request = wt_json_new("{ask:'state'}");
    g_auto(GStrv) names = wt_probe_list(folder, ".sock");
    for (char **name = names; *name; name++) {
        WtDeadline deadline = wt_deadline_in(1000);
        g_autoptr(GError) error = NULL;
        g_autoptr(cJSON) answer = wt_probe_ask(folder, *name, request, &deadline, &error);
        if (!wt_error_is(error, WT_ERROR_STALE))
            return false;
    }
    return true;
}

static GSocket *connect_to(const char *folder, const char *process, GError **error)
{
    g_autofree char *name = g_strconcat(process, ".sock", NULL);
    g_autofree char *path = wt_probe_path(folder, name);
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
    if (socket)
        g_socket_set_timeout(socket, 1);
    bool connected = socket && g_socket_connect(socket, address, NULL, error);
    /* A process that was killed leaves its socket behind. */
    if (g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED))
        g_unlink(path);
    return connected ? g_steal_pointer(&socket) : NULL;
}

static bool await(GSocket *socket, GIOCondition condition, const WtDeadline *deadline,
                  GError **error)
{
    gint64 left = (gint64)wt_deadline_left_ms(deadline) * 1000;
    return g_socket_condition_timed_wait(socket, condition, left, NULL, error);
}

/* A request is one line, and the answer is all that comes before the probe hangs up. */
static bool exchange(GSocket *socket, const char *request, GString *answer,
                     const WtDeadline *deadline, GError **error)
{
    g_socket_set_timeout(socket, 0);
    for (gssize size; *request; request += size) {
        if (!await(socket, G_IO_OUT, deadline, error))
            return false;
        size = g_socket_send_with_blocking(socket, request, strlen(request), FALSE, NULL, error);
        if (size < 0)
            return false;
    }
    char block[16384];
    while (answer->len < ANSWER_BYTES && await(socket, G_IO_IN, deadline, error)) {
        gssize size = g_socket_receive(socket, block, sizeof block, NULL, error);
        if (size <= 0)
            return size == 0;
        g_string_append_len(answer, block, size);
    }
    return false;
}

cJSON *wt_probe_ask(const char *folder, const char *process, const cJSON *request,
                    const WtDeadline *deadline, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GSocket) socket = connect_to(folder, process, &failure);
    g_autofree char *json = wt_json_print(request);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    bool whole = socket && exchange(socket, line, text, deadline, &failure);
    cJSON *answer = whole ? wt_json_parse(text->str, process, NULL) : NULL;
    if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
        wt_fail(error, WT_ERROR_TIMEOUT, "the server's probe did not answer in time");
    else if (!answer)
        wt_fail(error, WT_ERROR_STALE, "the server's process has ended");
    return answer;
}
