#include "features/app/keep.h"

#include "base/process.h"
#include "keeper/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 3000

typedef struct {
    WtProcess *process;
    GThread *watcher;
    int input; /* our end of its stdin, which stays open: some servers end when it closes */
    char *log;
    cJSON *state;
} Server;

/* A command that succeeds and leaves processes in the background has not ended. */
static bool end_with_server(WtProcess *process)
{
    int status;
    if (!wt_process_has_ended(process, &status) || (status == 0 && wt_process_group_lives(process)))
        return false;
    g_autofree char *why = WIFEXITED(status)
                               ? g_strdup_printf("exited with status %d", WEXITSTATUS(status))
                               : g_strdup_printf("was ended by signal %d", WTERMSIG(status));
    wt_keeper_end(why);
    return true;
}

static void *watch(void *process)
{
    wt_process_wait(process);
    end_with_server(process);
    return NULL;
}

static bool start(Server *server, const cJSON *how, GError **error)
{
    server->log = g_strdup(wt_json_text(how, "log"));
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    server->input = ends[1];
    int log = open(server->log, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log < 0)
        return wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", server->log, g_strerror(errno));
    g_autoptr(GPtrArray) environment = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    WT_JSON_EACH(variable, wt_json_get(how, "environment"))
        g_ptr_array_add(environment, variable->valuestring);
    WtProgram shell = {
        .words = (const char *[]){ "/bin/sh", "-c", wt_json_text(how, "command"), NULL },
        .folder = wt_json_text(how, "folder"),
        .environment = (GStrv)environment->pdata,
        .group = WT_GROUP_SESSION,
    };
    server->process = wt_process_start(&shell, (int[]){ ends[0], log, log }, 3, error);
    close(ends[0]);
    close(log);
    if (!server->process)
        return false;
    int group = wt_process_get_group(server->process);
    wt_keeper_guard_group(group);
    server->watcher = g_thread_new("server", watch, server->process);
    g_autofree char *now = wt_now_iso();
    wt_json_set(server->state, "{pid:%d,startedAt:%s,settings:%j}", group, now,
                wt_json_get(how, "settings"));
    return true;
}

static void answer(Server *server, const cJSON *request)
{
    g_autoptr(GError) error = NULL;
    if (wt_json_get(request, "start") && !server->process)
        start(server, wt_json_get(request, "start"), &error);
    if (wt_json_true(request, "ready"))
        wt_json_set(server->state, "{ready:true}");
    if (wt_json_true(request, "stay")) {
        wt_keeper_stay(WT_HOUR_MS);
        wt_json_set(server->state, "{stays:true}");
    }
    wt_keeper_reply(cJSON_Duplicate(server->state, true), error);
}

bool wt_app_keep(const char *place, GError **error)
{
    if (!wt_keeper_open(place, error))
        return false;
    g_autoptr(cJSON) state = wt_json_new("{ready:false,stays:false}");
    Server server = { .state = state };
    for (const cJSON *request; (request = wt_keeper_next());)
        if (!server.process || !end_with_server(server.process))
            answer(&server, request);
    /* The raw log may hold secrets. It is left only to tell the next command why a server died. */
    bool died = server.process && end_with_server(server.process);
    if (server.process) {
        wt_process_stop_group(server.process, GRACE_MS);
        g_thread_join(server.watcher);
        wt_process_free(server.process);
        close(server.input);
    }
    if (server.log && !(died && wt_json_true(state, "stays")))
        g_unlink(server.log);
    g_free(server.log);
    wt_keeper_close();
    return true;
}
