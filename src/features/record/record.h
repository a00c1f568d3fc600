/* features/record/record.h: a person drives a window, and what they do becomes a flow. */
#pragma once
#include "run/engine.h"

/* What is to be saved. */
typedef struct {
    bool journey, login;
} WtRecordOptions;

/* Opens flow's URL, and appends the person's steps to flow until they finish, close the window or
 * interrupt. The engine's features then save what --save-journey and --save-session ask for.
 * The result fails only if there was nothing to record; what the page did wrong meanwhile is for a
 * replay to judge. The caller frees it. If the browser crashed, the steps so far are saved all
 * the same, and *crash says what happened. */
WtResult *wt_record(WtEngine *engine, WtFlow *flow, const WtRecordOptions *saves, GError **crash,
                    GError **error);
