/* flow/policy.h: which kinds of trouble fail a run, which only warn, and which are excused. */
#pragma once
#include "base/json.h"

/* In the order in which a verdict lists them. */
typedef enum {
    WT_KIND_BUILD_ERRORS,
    WT_KIND_STALE_CODE,
    WT_KIND_SERVER_ERRORS,
    WT_KIND_DOCUMENT_4XX,
    WT_KIND_WRONG_PAGE,
    WT_KIND_MISSING_CODE,
    WT_KIND_PAGE_ERRORS,
    WT_KIND_CAUGHT_ERRORS,
    WT_KIND_LATE_ERRORS,
    WT_KIND_LOOPS,
    WT_KIND_HTTP_5XX,
    WT_KIND_LOST_WRITES,
    WT_KIND_PENDING_REQUESTS,
    WT_KIND_BROKEN_DOWNLOADS,
    WT_KIND_BLANK_PAGE,
    WT_KIND_ERROR_BODIES,
    WT_KIND_HTTP_4XX,
    WT_KIND_FAILED_REQUESTS,
    WT_KIND_LOGGED_ERRORS,
    WT_KIND_CONSOLE_ERRORS,
    WT_KIND_OVERFLOW,
    WT_KIND_LEAKED_VALUES,
    WT_KIND_UNRUN_CHANGES,
    WT_KIND_COUNT,
} WtKind;

typedef struct {
    const char *name;    /* "page-errors" */
    const char *trigger; /* follows a count in verdictTriggers */
    bool fails;          /* by default */
} WtKindInfo;

extern const WtKindInfo wt_kinds[WT_KIND_COUNT];

typedef struct WtPolicy WtPolicy;

WtPolicy *wt_policy_new(void);
void wt_policy_free(WtPolicy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtPolicy, wt_policy_free)

/* Adds a comma list of kinds; "none" in it first clears those that failed so far. */
bool wt_policy_fail_on(WtPolicy *policy, const char *list, GError **error);

/* "KIND" or "KIND=TEXT". */
bool wt_policy_allow(WtPolicy *policy, const char *rule, GError **error);

bool wt_policy_fails(const WtPolicy *policy, WtKind kind);
bool wt_policy_excuses(const WtPolicy *policy, WtKind kind, const char *entry);

/* Whether a KIND=TEXT rule excuses the entry; one for the whole kind does not count. */
bool wt_policy_names(const WtPolicy *policy, WtKind kind, const char *entry);

/* Chooses between a kind and a wider one that the same entry belongs to, as a missing script is
 * also a 4xx. The wider one stands if it fails anyway, if a rule of its own names the entry, or if
 * the narrow one would not fail. */
WtKind wt_policy_choose(const WtPolicy *policy, WtKind narrow, WtKind wide, const char *entry);

/* The names of the kinds that fail. The caller frees. */
cJSON *wt_policy_list_failing(const WtPolicy *policy);
