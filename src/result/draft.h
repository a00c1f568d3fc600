/* result/draft.h: a result while it is being made. It may hold secrets, so nothing prints or writes
 * it until result/result.h has sealed it. One thread at a time. */
#pragma once
#include "result/finding.h"

typedef struct WtDraft WtDraft;

/* Takes over json, an object with the members that the result starts with. */
WtDraft *wt_draft_new(cJSON *json);
void wt_draft_free(WtDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtDraft, wt_draft_free)

/* For adding members. The findings join it only when it is sealed. */
cJSON *wt_draft_get_json(const WtDraft *draft);

/* Every WtFinding, of both levels, in order. The draft owns them. */
GPtrArray *wt_draft_get_findings(const WtDraft *draft);

/* These append a finding, and lend it. */
WtFinding *wt_draft_add(WtDraft *draft, WtLevel level, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
WtFinding *wt_draft_take(WtDraft *draft, WtFinding *finding);

/* The same for what a page may do without end: an equal finding is counted again instead, a long
 * message is cut, and past a limit all further messages of one kind share a finding. */
WtFinding *wt_draft_count_in(WtDraft *draft, WtLevel level, const char *kind, const char *message);

/* Notes that a picture is not its baseline, so that a failure is sealed with `accept`, the command
 * that saves the new one. */
void wt_draft_offer_baselines(WtDraft *draft);
bool wt_draft_offers_baselines(const WtDraft *draft);

/* How often a problem of that kind has happened. */
int wt_draft_count_problems(const WtDraft *draft, const char *kind);

bool wt_draft_has_problem(const WtDraft *draft);

/* Gives each finding the place of its origin, and puts those that can cause others first. */
void wt_draft_order_findings(WtDraft *draft);
