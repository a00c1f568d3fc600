/* keeper/wire.h: what a keeper and its clients agree on.
 *
 * A message is one line of JSON. A client sends {id, verb, request?}, and gets {id, reply} or {id,
 * error: {code, message}}. The verbs are hello, ask, leave and stop, and cancel, which gets no
 * reply of its own.
 *
 * PLACE.alive is locked for as long as the keeper runs. PLACE.json holds {folder} from its start,
 * and {ending} after an end that nobody asked for. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

#define WT_KEEPER_SOCKET "keeper.sock"
#define WT_KEEPER_ALIVE ".alive"
#define WT_KEEPER_RECORD ".json"
/* The client that starts a keeper makes its socket, and hands it over as this descriptor. */
#define WT_KEEPER_LISTENER_FD 3

typedef struct {
    int fd;
    GString *unread;
} WtWire;

WtWire wt_wire_new(int fd);
void wt_wire_clear(WtWire *wire);

/* A closed connection is WT_ERROR_STALE. With no deadline, Ctrl-C does not end the wait. */
bool wt_wire_send(WtWire *wire, const cJSON *message, const WtDeadline *deadline, GError **error);
cJSON *wt_wire_receive(WtWire *wire, const WtDeadline *deadline, GError **error);

/* What tells this build of the program from any other. The caller frees. */
char *wt_wire_describe_build(void);
