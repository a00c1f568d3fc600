/* login/login.h: the login that a run starts with, and the one that it leaves. */
#pragma once
#include "run/run.h"

/* These stand in for wt_run_set_storage and wt_storage_save where a state outlives the command,
 * since --serve has another port each time. */
void wt_login_apply(WtRun *run, const cJSON *state);
cJSON *wt_login_capture(WtRun *run, WtPage *page, GError **error);

/* Whether run began with a saved login, an account's or that of --session. */
bool wt_login_was_used(const WtRun *run);

/* For what a command writes once, after a pass on each of its devices. Call it for each judged run,
 * with a count that starts at 0. */
bool wt_run_is_last_pass(WtRun *run, int *passes);
