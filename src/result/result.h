/* result/result.h: a sealed result, which is judged, masked and no longer changes. Only this may
 * reach a file or the terminal, so every renderer takes one. Any thread. */
#pragma once
#include "result/rerun.h"
#include "result/verdict.h"

typedef struct WtResult WtResult;

/* The one sealing step: it judges the draft, writes in its findings and its rerun command, which
 * may be NULL, and masks every secret that is known by now. It frees the draft. */
WtResult *wt_draft_seal(WtDraft *draft, const WtRerun *rerun);

/* A sealed copy of a draft as it stands, for a feature that must read a finished result. */
WtResult *wt_draft_preview(const WtDraft *draft);

/* Takes over JSON that was sealed by an earlier command, and read from its file. */
WtResult *wt_result_from_stored(cJSON *json);

void wt_result_free(WtResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtResult, wt_result_free)

/* NULL for NULL. docs/results.md lists the members. */
const cJSON *wt_result_get_json(const WtResult *result);

/* Frees the result, and gives its JSON to the caller. */
cJSON *wt_result_unwrap(WtResult *result);

/* Every WtFinding that is a problem, the likeliest cause first. */
const GPtrArray *wt_result_get_problems(const WtResult *result);

/* The first of those, or NULL. */
const WtFinding *wt_result_get_cause(const WtResult *result);

/* False for NULL. */
bool wt_result_is_ok(const WtResult *result);

WtExit wt_result_exit_status(const WtResult *result);

/* For a run that serves other work, such as a crawl's page: false, with the error set, if it was
 * interrupted or the tool failed, since the result then says nothing of the app. */
bool wt_result_check_conclusive(const WtResult *result, GError **error);
