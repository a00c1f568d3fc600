/* result/rerun.h: a web-tester command to paste into a shell.
 *
 * It keeps its words as they were given, and masks them only when it is printed: a run may learn
 * that a word holds a password long after its command was put together. */
#pragma once
#include "base/options.h"
#include "flow/flow.h"

typedef struct WtRerun WtRerun;

/* "web-tester COMMAND", to add to. */
WtRerun *wt_rerun_new(const char *command);

/* The whole call that args came from. */
WtRerun *wt_rerun_new_for_call(const WtArgs *args);

/* The `inspect` that does flow's URL, steps and expectations, with the call's settings. */
WtRerun *wt_rerun_new_for_flow(const WtFlow *flow, const WtArgs *args);

void wt_rerun_free(WtRerun *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtRerun, wt_rerun_free)

/* Gives the same words to another command. */
void wt_rerun_set_command(WtRerun *rerun, const char *command);

/* A word that may hold a secret. */
void wt_rerun_add_text(WtRerun *rerun, const char *text);

/* A word that cannot, and must stay whole: a flag, a path, or the name of a journey. */
void wt_rerun_add_name(WtRerun *rerun, const char *name);

/* The call's flags that have one of these names, in the order typed. names ends with NULL. */
void wt_rerun_add_flags(WtRerun *rerun, const WtArgs *args, const char *const *names);

/* The call's flags that say where and as whom a page is opened. */
void wt_rerun_add_site(WtRerun *rerun, const WtArgs *args);

/* Those, and the ones that say how it is shown and judged. */
void wt_rerun_add_settings(WtRerun *rerun, const WtArgs *args);

/* Masked, and quoted for a POSIX shell. The caller frees. */
char *wt_rerun_print(const WtRerun *rerun);
