/* features/verify/walk.h: one visit to a page, in a fresh tab, on which steps are tried one after
 * another. It is a run in parts, whose writes are stopped in the browser.
 *
 * A way is the JSON of a short flow: {url, steps[], colorScheme?, reducedMotion?}. */
#pragma once
#include "run/run.h"
#include "source/coverage.h"

/* What all the walks of one search share. */
typedef struct {
    WtEngine *engine;
    bool writes; /* they may leave the browser, if they go to this machine */
    /* What a run has covered so far; asked as each of its parts is judged. */
    const WtCoverage *(*get_coverage)(WtRun *run);
} WtWalker;

/* Fields are read-only. All but the first four are about the latest part. */
typedef struct {
    WtRun *run;
    cJSON *trail;        /* the way that has been gone */
    bool has_stopped;    /* a write, of which the page may have heard */
    char *first_stopped; /* the first write of the whole trail that was stopped, or NULL */
    WtResult *result;
    const WtCoverage *coverage; /* of the whole walk; NULL if it is not known */
    char *stopped;              /* the first write that was stopped, as "POST /path"; or NULL */
    bool froze;
    struct WtWalkState *state; /* private */
} WtWalk;

typedef enum {
    WT_WALK_TRIAL,
    WT_WALK_JOURNEY, /* --save-journey keeps it, if it passes */
} WtWalkPurpose;

/* Loads the way's page, and does none of its steps. With a folder, it leaves its evidence there.
 * NULL, as false below, means that the tool failed or was interrupted. */
WtWalk *wt_walk_open(const WtWalker *walker, const cJSON *way, WtWalkPurpose purpose,
                     const char *folder, GError **error);

/* Stops writes from now on. It comes before any input, and wt_walk_do calls it. */
bool wt_walk_arm(WtWalk *walk, GError **error);

/* Does steps, an array of strings, as one part. expectation may be NULL. With is_command, they use
 * a control that is labelled as one, so that even a GET may be a write. */
bool wt_walk_do(WtWalk *walk, const cJSON *steps, const char *expectation, bool is_command,
                GError **error);

/* Ends the run, which brings its late errors. `result` is then that of the whole walk. */
bool wt_walk_end(WtWalk *walk, GError **error);

void wt_walk_free(WtWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtWalk, wt_walk_free)

/* Whether a problem came only after a write had been stopped, and so may be that write's echo. */
bool wt_walk_excuses(const WtWalk *walk, const WtFinding *problem);

/* Calls a function of features/verify/offers.js, with an array of arguments that it takes over.
 * NULL if the page does not answer. The caller frees. */
cJSON *wt_walk_ask(WtWalk *walk, const char *function, cJSON *arguments);

/* What features/verify/main-listeners.js says of the page, or NULL. The caller frees. */
cJSON *wt_walk_list_listeners(WtWalk *walk);

/* A copy of way with more steps, which may be NULL. The caller frees. */
cJSON *wt_way_extend(const cJSON *way, const cJSON *steps);

/* The `inspect` command that goes the same way, masked. The caller frees. */
char *wt_way_print_command(const cJSON *way, const WtArgs *args);
