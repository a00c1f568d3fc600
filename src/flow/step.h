/* flow/step.h: one step of a flow, and the table of steps. */
#pragma once
#include "base/deadline.h"
#include "flow/grammar.h"

typedef struct WtRun WtRun; /* run/run.h */
typedef struct WtStep WtStep;

typedef enum {
    WT_STEP_ACTS = 1 << 0,       /* a person's input, whose effect the engine waits for */
    WT_STEP_NAVIGATES = 1 << 1,  /* gets GOTO_TIMEOUT_MS */
    WT_STEP_CHECKS = 1 << 2,     /* says something about the outcome */
    WT_STEP_NO_PICTURE = 1 << 3, /* unless it fails */
    WT_STEP_READS = 1 << 4,      /* only shows the page to the user; a replay can do without it */
} WtStepFlags;

/* A table ends with an empty row. */
typedef struct {
    WtGrammar grammar;
    WtStepFlags flags;
    /* step has its placeholders filled. Never prints or exits. An error reads on from the step's
     * text ("matched nothing"); its further lines become the step's details. */
    bool (*run)(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error);
} WtStepKind;

typedef enum {
    WT_PHASE_MAIN,
    WT_PHASE_BEFORE,
    WT_PHASE_AFTER
} WtPhase;

struct WtStep {
    const WtStepKind *kind;
    char *text;           /* as typed, trimmed, with any "try:" */
    const char *argument; /* within text */
    cJSON *fields;        /* the `step` object of results */
    bool optional;
    WtPhase phase;
    /* For a step that a `use:` brought: {path, file, line, scope, section?, index?}. Else NULL.
     * file is the path for people, and flow/vars.h describes a scope. */
    cJSON *from;
};

/* At start-up only. table must be static. */
void wt_step_kinds_add(const WtStepKind *table);

/* Every `const WtStepKind *`. */
const GPtrArray *wt_step_kinds_get(void);

/* Bad syntax is WT_ERROR_USAGE, with the step and its right form. */
WtStep *wt_step_parse(const char *text, GError **error);
WtStep *wt_step_copy(const WtStep *step);
void wt_step_free(WtStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtStep, wt_step_free)

/* A string field, or NULL. */
static inline const char *wt_step_get(const WtStep *step, const char *field)
{
    return wt_json_string(step->fields, field);
}

static inline const cJSON *wt_step_get_scope(const WtStep *step)
{
    return step ? wt_json_get(step->from, "scope") : NULL;
}
