#include "project/lock.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* A blocking flock() could not be interrupted. */
#define RETRY_MS 10
#define TURN_MS (10 * 60 * 1000)
#define SILENT_MS 1000

struct WtLock {
    int fd;
};

static WtLock *acquire(const char *path, int kind, const WtDeadline *deadline, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(WtLock) lock = g_new(WtLock, 1);
    lock->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    while (lock->fd < 0 || flock(lock->fd, kind | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) {
            wt_fail(error, WT_ERROR_TOOL, "cannot lock %s: %s", path, g_strerror(errno));
            return NULL;
        }
        if (deadline && wt_deadline_passed(deadline)) {
            wt_fail(error, WT_ERROR_TIMEOUT, "another web-tester command still holds %s", path);
            return NULL;
        }
        WtDeadline retry = wt_deadline_in(RETRY_MS);
        if (!wt_interrupt_wait(&retry, error))
            return NULL;
    }
    return g_steal_pointer(&lock);
}

WtLock *wt_lock_take(const char *path, const WtDeadline *deadline, GError **error)
{
    return acquire(path, LOCK_EX, deadline, error);
}

WtDeadline wt_lock_turn_deadline(void)
{
    const char *text = g_getenv("TURN_TIMEOUT_MS");
    int ms;
    return wt_deadline_in(text && wt_text_to_int(text, 1, WT_HOUR_MS, &ms) ? ms : TURN_MS);
}

bool wt_lock_fail_turn(const char *what, const WtDeadline *deadline, GError **error)
{
    return wt_fail(error, WT_ERROR_TOOL,
                   "another web-tester did not finish with %s within %d ms (TURN_TIMEOUT_MS)", what,
                   deadline->limit_ms);
}

WtLock *wt_lock_await(const char *path, const char *what, GError **error)
{
    WtDeadline deadline = wt_lock_turn_deadline();
    WtDeadline silent = wt_deadline_within(&deadline, SILENT_MS);
    g_autoptr(GError) cause = NULL;
    WtLock *lock = wt_lock_take(path, &silent, &cause);
    if (wt_error_is(cause, WT_ERROR_TIMEOUT)) {
        wt_progress_note("waiting for another web-tester to finish with %s", what);
        g_clear_error(&cause);
        lock = wt_lock_take(path, &deadline, &cause);
    }
    if (wt_error_is(cause, WT_ERROR_TIMEOUT))
        wt_lock_fail_turn(what, &deadline, error);
    else if (cause)
        wt_fail_with(error, &cause);
    return lock;
}

WtLock *wt_lock_share(const char *path, const WtDeadline *deadline, GError **error)
{
    return acquire(path, LOCK_SH, deadline, error);
}

void wt_lock_free(WtLock *lock)
{
    if (lock && lock->fd >= 0)
        close(lock->fd);
    g_free(lock);
}
