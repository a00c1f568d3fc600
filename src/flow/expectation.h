/* flow/expectation.h: one claim about the page, and the table of their kinds. */
#pragma once
#include "flow/step.h"

/* When a look at the page counts. At the end of a flow, all wait for a quiet page. */
typedef enum {
    WT_WHEN_QUIET,  /* a state, which work in flight could still change */
    WT_WHEN_SEEN,   /* in mid-flow, one sighting is enough */
    WT_WHEN_ABSENT, /* an absence, for which later timers are awaited too */
} WtTiming;

/* A table ends with an empty row. */
typedef struct {
    WtGrammar grammar;
    WtTiming timing;
    /* Takes one look. WT_ERROR_FAILED means "not now", and says what was there; the engine looks
     * again until its time is up. fields have their placeholders filled; with `passive` among them,
     * the look must not scroll the page. */
    bool (*check)(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error);
    /* Optional: costlier lines about a check that failed for good. The caller frees. */
    char *(*explain)(WtRun *run, const cJSON *fields, const WtDeadline *deadline);
    bool by_page; /* only a change in the page can change its answer */
} WtExpectationKind;

typedef struct {
    const WtExpectationKind *kind;
    char *text;    /* as typed, trimmed */
    cJSON *fields; /* the `expectation` object of results */
} WtExpectation;

/* At start-up only. table must be static. */
void wt_expectation_kinds_add(const WtExpectationKind *table);

/* Every `const WtExpectationKind *`. */
const GPtrArray *wt_expectation_kinds_get(void);

/* Bad syntax is WT_ERROR_USAGE, with the expectation and its right form. */
WtExpectation *wt_expectation_parse(const char *text, GError **error);
void wt_expectation_free(WtExpectation *expectation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtExpectation, wt_expectation_free)
