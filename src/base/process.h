/* base/process.h: the one way to start another program. One thread at a time for each process. */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

typedef enum {
    WT_GROUP_OURS,    /* Ctrl-C at the terminal reaches it too */
    WT_GROUP_OWN,     /* it leads a process group, which is signalled as a whole */
    WT_GROUP_SESSION, /* the same, and it has no terminal */
} WtProcessGroup;

typedef struct {
    const char *const *words; /* a first word with no slash is looked for in PATH */
    const char *folder;       /* NULL for ours */
    GStrv environment;        /* NULL for ours */
    WtProcessGroup group;
} WtProgram;

/* Running a program to its end. */

typedef enum {
    WT_ON_INTERRUPT_FINISH,    /* let it finish, since winding up needs its answer too */
    WT_ON_INTERRUPT_TERMINATE, /* send SIGTERM, and wait for it to end */
    WT_ON_INTERRUPT_KILL,
} WtOnInterrupt;

typedef struct {
    const char *input;          /* its stdin; NULL for none */
    const WtDeadline *deadline; /* NULL for none */
    WtOnInterrupt on_interrupt;
    size_t output_limit; /* in bytes, of both streams together; 0 for none */
    bool stop_at_exit;   /* do not wait for output from what it leaves running */
} WtCaptureOptions;

typedef struct {
    int status; /* as a shell gives it: 128 + N after signal N */
    GString *out, *err;
    bool over_limit;     /* it was killed for printing more than output_limit */
    GError *input_error; /* set if it did not take all of its input */
} WtCapture;

/* Fails with WT_ERROR_TIMEOUT, WT_ERROR_INTERRUPTED or, if it cannot start, GLib's error. A status
 * other than 0 is no failure. options may be NULL. */
WtCapture *wt_process_capture(const WtProgram *program, const WtCaptureOptions *options,
                              GError **error);
void wt_capture_free(WtCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtCapture, wt_capture_free)

/* Lends it our stdin, and our stderr for all that it prints. Any status but 0 is a failure. */
bool wt_process_run_attached(const WtProgram *program, GError **error);

/* Becomes the program at the path words[0], and so returns only on failure. */
bool wt_process_replace(const char *const *words, GError **error);

/* A path that runs this very program. The caller frees. */
char *wt_process_find_self(void);

/* A program that runs beside us. */

typedef struct WtProcess WtProcess;

/* Its descriptor N is a copy of fds[N]. A standard stream that is -1 or left out is /dev/null. */
WtProcess *wt_process_start(const WtProgram *program, const int *fds, int fd_count, GError **error);

/* Leaves it running. */
void wt_process_free(WtProcess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtProcess, wt_process_free)

/* Kills it, with its group if it leads one, and waits for its end. */
void wt_process_kill(WtProcess *process);

/* Sleeps until it has ended. Another thread may use the process meanwhile. */
void wt_process_wait(WtProcess *process);

/* The rest is for a process that leads a group. */

int wt_process_get_group(const WtProcess *process);

/* Whether the leader has ended; if so, sets a status for WIFEXITED and the like. */
bool wt_process_has_ended(WtProcess *process, int *wait_status);

/* The same, after waiting up to limit_ms for that. */
bool wt_process_await_end(WtProcess *process, int limit_ms, int *wait_status);

/* Whether the leader, or anything that it started, still runs. */
bool wt_process_group_lives(WtProcess *process);

/* Asks the whole group to end, and kills what is left after grace_ms. */
void wt_process_stop_group(WtProcess *process, int grace_ms);
