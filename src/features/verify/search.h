/* features/verify/search.h: looks for the pages and steps that make the changed code run. */
#pragma once
#include "features/verify/faults.h"

typedef struct {
    WtWalker walker;
    GPtrArray *sources;     /* of WtSourceFile */
    const GPtrArray *named; /* full URLs, below which it stays; may be empty */
    int budget_ms;
    const char *folder; /* for pictures and replays */
    bool saves_journey;
} WtSearchOptions;

/* What the search has to say besides its findings. */
typedef struct {
    cJSON *proofs;  /* see features/verify/proofs.h */
    cJSON *stopped; /* the writes, the likeliest to matter first */
    cJSON *tried;   /* [{url, steps[], durationMs}] */
    char *avoided;  /* the address of a link that was left alone, or NULL */
    char *sign_in;  /* a page that asked for a login, or NULL */
    int pages, controls;
    bool ran_out;         /* of time */
    bool has_probes;      /* the server says what it runs */
    bool has_unexplained; /* see WtFaults */
} WtSearchRecord;

void wt_search_record_clear(WtSearchRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtSearchRecord, wt_search_record_clear)

/* Adds what it reaches to goals, and its findings to draft. It fills record even if the tool fails
 * or is interrupted, which is the error. */
bool wt_search(const WtSearchOptions *options, WtGoals *goals, WtDraft *draft,
               WtSearchRecord *record, GError **error);
