/* base/interrupt.h: Ctrl-C, SIGTERM and SIGHUP as a request to wind up. Any thread.
 *
 * The first request makes every wait fail with WT_ERROR_INTERRUPTED, so that evidence is still
 * written. The third signal ends the process at once. */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

/* Takes over the signals. Without it they keep their default action. */
void wt_interrupt_install(void);

/* Acts like a signal, and undoes it: for a front end that outlives a cancelled command. */
void wt_interrupt_raise(void);
void wt_interrupt_reset(void);

/* Whether any request came, whatever this thread's shield. */
bool wt_interrupted(void);

/* False, with the error set, if this thread must stop. */
bool wt_interrupt_check(GError **error);

/* While shielded, this thread ignores the first request: clean-up runs until a second one.
 * Calls nest. */
void wt_interrupt_shield(bool on);

/* wake runs on another thread at each request, until it is removed. It must not block. */
void wt_interrupt_watch(void (*wake)(void *data), void *data);
void wt_interrupt_unwatch(void *data);

/* Waits for the deadline where no browser event needs handling. False if interrupted. */
bool wt_interrupt_wait(const WtDeadline *until, GError **error);
bool wt_interrupt_sleep(int ms, GError **error);
