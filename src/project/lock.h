/* project/lock.h: one holder at a time, across threads and processes. A holder that dies lets go.
 */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

typedef struct WtLock WtLock;

/* Waits its turn at the file path, which is made (with its folders) for its owner alone. It ends
 * with WT_ERROR_TIMEOUT at the deadline, which may be NULL, and on Ctrl-C. */
WtLock *wt_lock_take(const char *path, const WtDeadline *deadline, GError **error);

/* Many may share at once, while nobody has taken the lock. */
WtLock *wt_lock_share(const char *path, const WtDeadline *deadline, GError **error);

void wt_lock_free(WtLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtLock, wt_lock_free)
