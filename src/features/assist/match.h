/* features/assist/match.h: which element of today's page is the one that a step used to act on. No
 * I/O. */
#pragma once
#include "base/json.h"

typedef enum {
    WT_MATCH_FOUND,
    WT_MATCH_NONE,      /* nothing resembles it */
    WT_MATCH_AMBIGUOUS, /* several do, and none of them best */
    WT_MATCH_TWINS,     /* only its look-alikes of old are left, so it was removed */
} WtMatchKind;

typedef struct {
    WtMatchKind kind;
    const cJSON *item;  /* the one found, or one of the ambiguous; borrowed from survey */
    const cJSON *rival; /* another of those */
    unsigned shared;    /* for wt_match_explain */
} WtMatch;

/* target is an item of a survey (browser/survey.h). Its `twins` has a key for each trait that other
 * elements had too, which is true if they also had its surroundings.
 *
 * A candidate has its role and one trait that told it apart: the name, test id, id, field, link or
 * placeholder. The winner shares all that any other candidate does, and more. There are no scores,
 * so a near miss never wins by a margin. */
WtMatch wt_match_find(const cJSON *target, const cJSON *survey);

/* "same role, name, surroundings". The caller frees. */
char *wt_match_explain(const WtMatch *match);
