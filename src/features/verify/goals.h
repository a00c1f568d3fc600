/* features/verify/goals.h: the changed functions, CSS rules and markup that have to be reached, and
 * how far the runs so far got with each. */
#pragma once
#include "base/json.h"
#include "features/verify/changed.h"
#include "features/verify/uses.h"
#include "source/coverage.h"

typedef enum {
    WT_GOAL_UNOBSERVABLE, /* no run could show whether it works */
    WT_GOAL_NOT_LOADED,
    WT_GOAL_NOT_RUN,
    WT_GOAL_PARTLY, /* reached, but for a branch */
    WT_GOAL_DONE,
} WtGoalState;

/* The changed lines of one function or rule, or one changed place outside any. */
typedef struct {
    const WtChange *change;
    char *name;      /* of the function, or NULL */
    int first, last; /* its changed lines, from the first to the last */
    int open_line;   /* the first of those that has not run, else `first` */
    int thrown_line; /* the one at which its function has always ended in an exception, or 0 */
    WtGoalState state;
    const WtUse *idle_use; /* unchanged code that depends on it and is not known to have run */
    bool is_style, is_stale;
    bool is_unsure;  /* it may have run, among exceptions that were not followed */
    bool is_outside; /* no function holds it */
    bool is_entered; /* its function was called */
} WtGoal;

typedef struct WtGoals WtGoals;

/* changes must outlive it. */
WtGoals *wt_goals_new(WtChanges *changes, const char *base);
void wt_goals_free(WtGoals *goals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtGoals, wt_goals_free)

/* New goals for the same changes, of which nothing has run. */
WtGoals *wt_goals_new_like(const WtGoals *goals);

/* Every WtGoal, by file and line. Each addition makes them anew, since a file's functions are known
 * only once it has been loaded. */
const GPtrArray *wt_goals_list(const WtGoals *goals);

/* The one that holds a line, or NULL. */
const WtGoal *wt_goals_find(const WtGoals *goals, const char *path, int line);

/* Adds what a run has covered, which may be NULL, and the phrases that its page showed. */
void wt_goals_add(WtGoals *goals, const WtCoverage *coverage, const cJSON *phrases);

/* From now on, a goal also waits for the unchanged code that uses what it edited or removed.
 * The changes then follow that code's files, so this comes before any run. */
void wt_goals_find_uses(WtGoals *goals, const GPtrArray *sources);

/* Markup leaves no counts, so a changed place in it is reached when a page shows one of its
 * phrases: new words, ids or classes. is_unique says that no other file has that text. */
void wt_goals_find_phrases(WtGoals *goals,
                           bool (*is_unique)(const char *text, const char *path, void *data),
                           void *data);
const cJSON *wt_goals_get_phrases(const WtGoals *goals);

/* The texts that a goal's lines spell out, which a page might show, as [{text, isNew}]. The caller
 * frees. */
cJSON *wt_goal_list_texts(const WtGoal *goal);

/* The `changes` of a result. */
const cJSON *wt_goals_get_tally(const WtGoals *goals);

/* How many changed lines ran; and how many functions of the changed files, changed or not. */
int wt_goals_count_lines_run(const WtGoals *goals);
int wt_goals_count_functions_run(const WtGoals *goals);

/* "src/price.js:4-7". The caller frees. */
char *wt_goal_describe_place(const WtGoal *goal);

static inline bool wt_goal_is_reached(const WtGoal *goal)
{
    return goal->state >= WT_GOAL_PARTLY;
}

static inline bool wt_goal_is_missed(const WtGoal *goal)
{
    return goal->state == WT_GOAL_NOT_LOADED || goal->state == WT_GOAL_NOT_RUN;
}
