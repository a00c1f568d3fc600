#include "base/interrupt.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    void (*wake)(void *data);
    void *data;
} Watcher;

static atomic_int requests;
static _Thread_local int shields;
static int signal_pipe[2];
static GMutex lock;
static GCond raised;
static GSList *watchers;

static void wake_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_cond_broadcast(&raised);
    for (GSList *link = watchers; link; link = link->next) {
        const Watcher *watcher = link->data;
        watcher->wake(watcher->data);
    }
}

static void on_signal(int number G_GNUC_UNUSED)
{
    if (++requests > 2 || write(signal_pipe[1], "", 1) < 0)
        _exit(WT_EXIT_INTERRUPTED);
}

/* A signal handler cannot take locks, so this thread does the waking. */
static void *relay_signals(void *unused G_GNUC_UNUSED)
{
    for (char byte; read(signal_pipe[0], &byte, 1) > 0;)
        wake_all();
    return NULL;
}

void wt_interrupt_install(void)
{
    if (signal_pipe[1] || !g_unix_open_pipe(signal_pipe, FD_CLOEXEC, NULL))
        return;
    g_thread_unref(g_thread_new("signals", relay_signals, NULL));
    struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

void wt_interrupt_raise(void)
{
    requests++;
    wake_all();
}

void wt_interrupt_reset(void)
{
    requests = 0;
}

bool wt_interrupted(void)
{
    return requests > 0;
}

bool wt_interrupt_check(GError **error)
{
    int ignored = shields > 0 ? 1 : 0;
    if (requests > ignored)
        return wt_fail(error, WT_ERROR_INTERRUPTED, "interrupted");
    return true;
}

void wt_interrupt_shield(bool on)
{
    shields += on ? 1 : -1;
}

void wt_interrupt_watch(void (*wake)(void *data), void *data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    watchers = g_slist_prepend(watchers, g_memdup2(&(Watcher){ wake, data }, sizeof(Watcher)));
}

void wt_interrupt_unwatch(void *data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (GSList *link = watchers; link; link = link->next) {
        if (((Watcher *)link->data)->data == data) {
            g_free(link->data);
            watchers = g_slist_delete_link(watchers, link);
            return;
        }
    }
}

bool wt_interrupt_wait(const WtDeadline *until, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (wt_interrupt_check(error))
        if (!g_cond_wait_until(&raised, &lock, until->end))
            return true;
    return false;
}

bool wt_interrupt_sleep(int ms, GError **error)
{
    WtDeadline until = wt_deadline_in(ms);
    return wt_interrupt_wait(&until, error);
}
