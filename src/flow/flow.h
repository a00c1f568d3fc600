/* flow/flow.h: what one run is asked to do. Read-only while it runs, so threads may share it. */
#pragma once
#include "flow/expectation.h"

#define WT_STEP_LIMIT 1000

/* Owns every member. The call's --fail-on, --allow, --persist and --device apply on top. */
typedef struct {
    char *name; /* the journey's, or NULL */
    char *url;  /* as typed */
    /* WtStep. `before` steps run first, then url loads, then the main steps and the expectations.
     * `after` steps run last, whatever happened. A `before` that does not start by navigating
     * starts on url too. */
    GPtrArray *steps;
    GPtrArray *expectations; /* WtExpectation */
    char *fail_on;           /* a comma list, or NULL */
    GPtrArray *allow;        /* "KIND[=TEXT]" */
    int persist_ms;
    char *device; /* or NULL */
    cJSON *extra; /* an object that features read, such as a journey's `account` */
} WtFlow;

WtFlow *wt_flow_new(const char *url);
WtFlow *wt_flow_copy(const WtFlow *flow);
void wt_flow_free(WtFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtFlow, wt_flow_free)

/* Each checks its text; a fault is WT_ERROR_USAGE. */
bool wt_flow_add_step(WtFlow *flow, WtPhase phase, const char *text, GError **error);
bool wt_flow_add_expectation(WtFlow *flow, const char *text, GError **error);
bool wt_flow_set_fail_on(WtFlow *flow, const char *list, GError **error);
bool wt_flow_add_allow(WtFlow *flow, const char *rule, GError **error);

/* Whether it has a step of that kind; and an expectation, at its end or as a step. */
bool wt_flow_has_step(const WtFlow *flow, const char *name);
bool wt_flow_has_expectation(const WtFlow *flow, const char *kind);

/* Whether its `before` steps, if there are any, can begin on a blank tab. */
bool wt_flow_has_own_start(const WtFlow *flow);

/* {url, before?, steps, expectations, after?} with the texts as typed, and so without those that
 * a `use:` brought. The caller frees. */
cJSON *wt_flow_to_json(const WtFlow *flow);
