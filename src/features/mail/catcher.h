/* features/mail/catcher.h: a loopback SMTP server that keeps what it is sent. Any thread.
 *
 * The runs of one command share a catcher; other commands wait until the last of them is done. */
#pragma once
#include "base/error.h"

typedef struct WtCatcher WtCatcher;

typedef struct {
    GStrv recipients;
    GBytes *message;
    double received_at; /* epoch ms */
} WtDelivery;

/* Listens, first waiting for any other web-tester that has the port. Another program on it is
 * WT_ERROR_TOOL. */
WtCatcher *wt_catcher_acquire(int port, GError **error);
void wt_catcher_release(WtCatcher *catcher);

guint wt_catcher_count(WtCatcher *catcher);

/* Borrowed until the release. index is below the count. */
const WtDelivery *wt_catcher_get(WtCatcher *catcher, guint index);
