/* features/verify/moves.h: what the search could try next, and which of it first. The same pages
 * and the same leads give the same order. */
#pragma once
#include "features/verify/leads.h"
#include "run/engine.h"

/* A page to load, or a control to use. Ways are those of features/verify/walk.h. */
typedef struct WtMove {
    cJSON *before; /* the shortest way that is thought to lead to it */
    cJSON *trail;  /* the way on which it was found, while that is longer and untried; or NULL */
    cJSON *steps;  /* its own */
    cJSON *offer;  /* as features/verify/offers.js describes a control; NULL for a page */
    bool is_start; /* the app must be there */
    bool is_named; /* by the user */
    bool is_command;
    double relevance; /* what the leads make of it */
    /* private */
    const struct WtMove *parent;
    char *page, *shape, *label;
    double bonus, inherited;
    int depth;
    bool is_taken, got_closer, is_sequel;
} WtMove;

typedef struct WtMoves WtMoves;

typedef struct {
    WtEngine *engine;
    const GPtrArray *sources;
    const GPtrArray *named; /* full URLs, below which the search stays; may be empty */
    const GPtrArray *known; /* the targets of pages that are known to load a changed file */
    const cJSON *settings;  /* [{width?, colorScheme?, reducedMotion?}] that changed rules name */
    bool writes;
} WtMovesOptions;

/* Starts with the app's first page and its file-system routes. What options point to must outlive
 * it. */
WtMoves *wt_moves_new(const WtMovesOptions *options);
void wt_moves_free(WtMoves *moves);

/* Scores every move anew. leads must last until the next call. */
void wt_moves_follow(WtMoves *moves, const WtLeads *leads);

/* Lends the best move that is left, or NULL. view is what listOffers said of the open page, or
 * NULL; a control that is in it is cheaper, since it needs no load. */
WtMove *wt_moves_take(WtMoves *moves, const cJSON *view, bool only_pages);

/* The move's steps as view has them, or NULL if it is not on offer there. Borrowed. */
const cJSON *wt_move_find_in(const WtMove *move, const cJSON *view);

/* What came of a move. */
typedef struct {
    const cJSON *view;  /* of the page after it */
    const cJSON *trail; /* the way that was really gone */
    bool got_closer;    /* more of the changed files ran */
    bool wrote;         /* to the server */
    bool stored;        /* something in the page, which a fresh load would not have */
    bool asked;         /* it opened a confirm or a prompt, which was dismissed */
} WtMoveOutcome;

/* Whether a control seems to put something where other pages will show it. */
bool wt_label_may_store(const char *label);

/* Adds the moves that it has brought up. */
void wt_moves_learn(WtMoves *moves, WtMove *move, const WtMoveOutcome *outcome);

/* Offers a move again by the way on which it was found, if the shortest did not lead to it. */
void wt_move_fall_back(WtMove *move);

/* The path of the likeliest link that was left alone because it may write; else NULL. */
const char *wt_moves_get_avoided(const WtMoves *moves);
