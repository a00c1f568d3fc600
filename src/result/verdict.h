/* result/verdict.h: whether a result passed, and the exit status that it means. This is the one
 * rule, for a run, a suite, a health check and a map. */
#pragma once
#include "result/draft.h"

/* Sets `ok`, and `interrupted` after Ctrl-C. A result passes if it has no problem, was not
 * interrupted, lists nothing as `unproven` and, as a suite, has no entry that failed or never ran.
 */
bool wt_draft_judge(WtDraft *draft);

/* For a sealed result's JSON, or an entry of a suite. */
WtExit wt_verdict_exit_status(const cJSON *judged);

/* "PASS", "FAIL" or "UNPROVEN". */
const char *wt_verdict_name(const cJSON *judged);

/* The one of two statuses that a command with both should end with. */
WtExit wt_exit_status_join(WtExit left, WtExit right);

/* Quarantine excuses a journey's own failure. A browser that died is not the journey's. */
bool wt_quarantine_excuses(WtExit status);

/* The `outcome` of a suite's entry whose latest attempt ended with that status: "passed", "flaky",
 * "quarantined", "failed" or "skipped". */
const char *wt_verdict_entry_outcome(const cJSON *entry, WtExit status);
