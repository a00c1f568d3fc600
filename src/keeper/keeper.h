/* keeper/keeper.h: the inside of a keeper (see keeper/client.h). A process is at most one keeper.
 *
 *     if (!wt_keeper_open(place, error))
 *         return false;
 *     for (const cJSON *request; (request = wt_keeper_next());)
 *         wt_keeper_reply(answer(request), NULL);
 *     release_what_it_holds();
 *     wt_keeper_close();
 *
 * Settings travel in the first request, since other users can read a command line. Requests come
 * one at a time. A stop or SIGTERM acts as Ctrl-C does (base/interrupt.h), so it ends any wait. */
#pragma once
#include "base/json.h"

/* place is the hidden command's operand. */
bool wt_keeper_open(const char *place, GError **error);

/* Sleeps until there is a request, which lasts until its reply. NULL means that it is time to end.
 */
const cJSON *wt_keeper_next(void);

/* Takes over reply, which may be NULL. If error is set, the client gets that instead. */
void wt_keeper_reply(cJSON *reply, const GError *error);

/* From now on, a client that cancels its request or goes away interrupts the work on it, as Ctrl-C
 * would, until the reply. */
void wt_keeper_allow_cancelling(void);

/* The caller has ended its children by now. */
void wt_keeper_close(void);

/* The rest is for any thread. */

/* For a keeper that has other events to wait for: whether wt_keeper_next would return at once. wake
 * is called on another thread whenever that may have become true, and must not block. */
bool wt_keeper_has_work(void);
void wt_keeper_watch(void (*wake)(void *data), void *data);

/* A keeper ends with its last client, unless it is told to stay for idle_ms after that. */
void wt_keeper_stay(int idle_ms);

/* Makes wt_keeper_next return NULL. The next command is told why, as in "exited with status 1". */
void wt_keeper_end(const char *why);

/* If the keeper is killed, this process group is ended too, and then this folder is removed. */
void wt_keeper_guard_group(int group);
void wt_keeper_guard_folder(const char *folder);

/* Once the guarded groups have ended, since other processes may then get their ids. */
void wt_keeper_forget_groups(void);

const char *wt_keeper_get_folder(void);
