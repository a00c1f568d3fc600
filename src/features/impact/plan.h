/* features/impact/plan.h: the checks that a set of changes calls for, and why. docs/impact.md lists
 * the JSON's fields. */
#pragma once
#include "project/project.h"
#include "source/changes.h"

typedef struct {
    const WtProject *project;
    WtChanges *changes;
    const char *prefix; /* the project's folder within the repository: "" or such as "apps/web/" */
    cJSON *json;
    /* private */
    GHashTable *checks;  /* of json's, by kind and name */
    GHashTable *covered; /* a path to a set of its changed lines, or to NULL for all of it */
} WtImpact;

/* An empty plan. base is the name of what the changes are against. All must outlive it. */
WtImpact *wt_impact_new(const WtProject *project, WtChanges *changes, const char *base,
                        const char *prefix);
void wt_impact_free(WtImpact *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtImpact, wt_impact_free)

/* Adds a reason to the check of that kind and name, which is added if it is new, and lends it. */
cJSON *wt_impact_pick(WtImpact *plan, const char *kind, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Notes that a check covers a changed line of path, or with 0 the whole file. -1 covers nothing,
 * but has the file listed by its lines. */
void wt_impact_cover(WtImpact *plan, const char *path, int line);

/* The first changed file, other than prose, pictures and tests, that nothing covers so far; else
 * NULL. */
const char *wt_impact_find_uncovered_code(const WtImpact *plan);

/* Lists what nothing covers, once all checks are picked. */
void wt_impact_finish(WtImpact *plan);

/* A few lines, however large the plan. */
void wt_impact_print(const WtImpact *plan, GString *text);

/* The changed lines of a hunk that are code. For a hunk that only takes code away, the line after
 * the gap. code is from wt_lines_find_code. The caller frees the array of int. */
GArray *wt_hunk_list_code(const WtHunk *hunk, const bool *old_code, const bool *new_code);
