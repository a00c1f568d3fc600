/* cmd/live.h: the part of `inspect` that leaves its page open. */
#pragma once
#include "cmd/command.h"

/* --keep and --page. */
extern const WtOption wt_keep_options[];

bool wt_live_open(const WtArgs *args, WtOutcome *outcome, GError **error);
