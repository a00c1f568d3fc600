/* project/lock.h: one holder at a time, across threads and processes. A holder that dies lets go.
 */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

typedef struct WtLock WtLock;

/* Waits its turn at the file path, which is made (with its folders) for its owner alone. It ends
 * with WT_ERROR_TIMEOUT at the deadline, which may be NULL, and on Ctrl-C. */
WtLock *wt_lock_take(const char *path, const WtDeadline *deadline, GError **error);

/* How long a command waits for another: TURN_TIMEOUT_MS from the environment, else ten minutes. */
WtDeadline wt_lock_turn_deadline(void);

/* Sets the error for a turn that did not come by that deadline, and returns false. */
bool wt_lock_fail_turn(const char *what, const WtDeadline *deadline, GError **error);

/* Takes the lock within that time, and says what it waits for, such as "the saved logins". */
WtLock *wt_lock_await(const char *path, const char *what, GError **error);

/* Many may share at once, while nobody has taken the lock. */
WtLock *wt_lock_share(const char *path, const WtDeadline *deadline, GError **error);

void wt_lock_free(WtLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtLock, wt_lock_free)
