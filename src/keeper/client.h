/* keeper/client.h: starting and asking a keeper, the one kind of process that outlives a command.
 *
 * A keeper is this program, run in the background with a hidden command that uses keeper/keeper.h.
 * Its place is a path such as wt_project_private_path(project, "app"), so that each checkout has at
 * most one of each name. It stays while a client is connected. One thread at a time for a client.
 */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

typedef struct WtKeeperClient WtKeeperClient;

typedef struct {
    WtKeeperClient *client; /* NULL if there is no keeper */
    bool started;           /* by this call */
    bool busy;              /* with another client's request */
    /* Why the last keeper has gone, such as "was killed", unless it was told to stop. Only the
     * first command to look gets this. */
    char *ending;
} WtKeeperFound;

/* Clears away a keeper that is dead, stuck or from another build of the program. Then, if there is
 * none and command is not NULL, starts `web-tester COMMAND PLACE` in our folder and environment. */
bool wt_keeper_find(const char *place, const char *command, WtKeeperFound *found, GError **error);

/* Closes the client too, unless the caller has taken it. */
void wt_keeper_found_clear(WtKeeperFound *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtKeeperFound, wt_keeper_found_clear)

/* Sends an object, and returns the keeper's reply or its error. A keeper that has gone is
 * WT_ERROR_STALE. After a timeout or Ctrl-C, the late reply is dropped. */
cJSON *wt_keeper_ask(WtKeeperClient *client, const cJSON *request, const WtDeadline *deadline,
                     GError **error);

/* The same, but Ctrl-C is passed on to a keeper that allows cancelling, whose reply still counts.
 */
cJSON *wt_keeper_ask_cancellably(WtKeeperClient *client, const cJSON *request,
                                 const WtDeadline *deadline, GError **error);

/* After WT_ERROR_STALE: waits until nothing is left of the keeper, and says why it has gone. */
char *wt_keeper_await_ending(WtKeeperClient *client);

/* Returns once the keeper and its children have ended, even if they have other clients. */
bool wt_keeper_stop(WtKeeperClient *client, GError **error);

/* The keeper's own folder, of mode 0700, which ends with it. Its path leaves room for a socket with
 * a name of 40 bytes. */
const char *wt_keeper_client_get_folder(const WtKeeperClient *client);
int wt_keeper_client_get_pid(const WtKeeperClient *client);

/* If that makes the keeper end, waits until it has. */
void wt_keeper_client_close(WtKeeperClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtKeeperClient, wt_keeper_client_close)
