/* features/verify/worth.h: how much a move is worth trying. The numbers only order the search, and
 * `make bench PARTS=verify` shows what a change to them does. */
#pragma once
#include "features/verify/moves.h"

/* What the leads make of an offer of features/verify/offers.js, and of a page and its link's label.
 */
double wt_score_control(const WtLeads *leads, const cJSON *offer);
double wt_score_page(const WtLeads *leads, const char *url, const char *label);

/* Sets its relevance, and what it inherits from the move before it. leads may be NULL. */
void wt_move_score(WtMove *move, const WtLeads *leads);

/* The most that it can be worth, before the moves like it are counted. */
double wt_move_estimate(const WtMove *move);

/* tries counts, by strings that it owns, how often each kind of move has been made. The more often,
 * the smaller the share of its worth that a move keeps. */
void wt_move_note_try(GHashTable *tries, const WtMove *move);
double wt_move_discount(GHashTable *tries, const WtMove *move);
