/* login/login.h: the login that a run starts with, and the one that it leaves. */
#pragma once
#include "run/run.h"

/* A saved state names a fixed origin in place of --serve's, whose port changes each time. The first
 * gives a copy that suits this command, and the second a state to save. The caller frees both. */
cJSON *wt_login_adapt(const WtEngine *engine, const cJSON *saved);
cJSON *wt_login_capture(WtRun *run, WtPage *page, GError **error);

/* Whether run began with a saved login, an account's or that of --session. */
bool wt_login_was_used(const WtRun *run);

/* For what a command writes once, after a pass on each of its devices. Call it for each judged run,
 * with a count that starts at 0. */
bool wt_run_is_last_pass(WtRun *run, int *passes);
