/* mcp/channel.h: JSON messages, one to a line, on what were stdin and stdout. */
#pragma once
#include "base/json.h"

typedef struct WtChannel WtChannel;

/* Takes both streams for itself: from here on, a command or its child that reads stdin gets
 * nothing, and one that prints goes to stderr. */
WtChannel *wt_channel_open(GError **error);
void wt_channel_free(WtChannel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtChannel, wt_channel_free)

/* The next line, which the caller frees; NULL at the end, or once stopped. A line over
 * WT_FILE_LIMIT comes as the empty string; blank ones are passed over. One thread reads. */
char *wt_channel_read(WtChannel *channel);

/* Any thread. */
void wt_channel_stop(WtChannel *channel);

/* Sends an object shape (see wt_json_new), adding "jsonrpc". Any thread. */
void wt_channel_send(WtChannel *channel, WT_SHAPE(object) const char *shape, ...);
