/* features/record/record.h: a person drives a window, and what they do becomes a flow. */
#pragma once
#include "run/engine.h"

/* What is to be saved. */
typedef struct {
    bool journey, login;
} WtRecordWishes;

/* Opens flow's URL, and appends the person's steps to flow until they finish, close the window or
 * interrupt. The engine's features then save what --save-journey and --save-session ask for.
 * The result fails only if there was nothing to record; what the page did wrong meanwhile is for a
 * replay to judge. The caller frees it. */
WtResult *wt_record(WtEngine *engine, WtFlow *flow, const WtRecordWishes *wishes, GError **error);
