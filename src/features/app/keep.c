#include "features/app/keep.h"

#include "base/process.h"
#include "base/text.h"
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
    cJSON *how;      /* the request that started it */
    gint restarting; /* atomic: its end is then not the keeper's */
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

static void *watch(void *data)
{
    Server *server = data;
    wt_process_wait(server->process);
    if (!g_atomic_int_get(&server->restarting))
        end_with_server(server->process);
    return NULL;
}

static bool start(Server *server, const cJSON *how, GError **error)
{
    wt_text_set(&server->log, wt_json_text(how, "log"));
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
    server->watcher = g_thread_new("server", watch, server);
    g_autofree char *now = wt_now_iso();
    wt_json_set(server->state, "{pid:%d,startedAt:%s,settings:%j}", group, now,
                wt_json_get(how, "settings"));
    return true;
}

static void stop(Server *server)
{
    wt_process_stop_group(server->process, GRACE_MS);
    g_thread_join(server->watcher);
    g_clear_pointer(&server->process, wt_process_free);
    close(server->input);
}

static void restart(Server *server, GError **error)
{
    g_atomic_int_set(&server->restarting, true);
    stop(server);
    wt_keeper_forget_groups();
    g_atomic_int_set(&server->restarting, false);
    wt_json_set(server->state, "{ready:false}");
    if (!start(server, server->how, error))
        wt_keeper_end("could not be restarted");
}

static void answer(Server *server, const cJSON *request)
{
    g_autoptr(GError) error = NULL;
    if (wt_json_get(request, "start") && !server->how) {
        server->how = cJSON_Duplicate(wt_json_get(request, "start"), true);
        start(server, server->how, &error);
    }
    /* The request names the process, so that commands which ask at once cause one restart. */
    if (server->process && wt_json_int(request, "restart") == wt_json_int(server->state, "pid"))
        restart(server, &error);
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
    if (server.process)
        stop(&server);
    cJSON_Delete(server.how);
    if (server.log && !(died && wt_json_true(state, "stays")))
        g_unlink(server.log);
    g_free(server.log);
    wt_keeper_close();
    return true;
}
