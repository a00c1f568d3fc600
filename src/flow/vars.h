/* flow/vars.h: what a flow says that {{name}} stands for. No I/O.
 *
 * A flow's `extra` may hold `vars`, `examples[]`, `example` (the number of a chosen row) and
 * `given` (from --var). A step that came from a `use:` has a scope:
 * {id, journey, args[{name, value}], vars?, examples?, appOrigin?, outer?}, where outer is the
 * caller's. */
#pragma once
#include "flow/flow.h"

typedef struct {
    const char *text;   /* NULL if nothing defines the name */
    bool is_literal;    /* placeholders in text stay as they are */
    const cJSON *scope; /* in which the placeholders of text are filled */
} WtVar;

bool wt_vars_check_name(const char *name, GError **error);

/* The id of the nearest `use:` that passes name, or NULL. Such a value beats every other. var may
 * be NULL. */
const char *wt_vars_find_argument(const cJSON *scope, const char *name, WtVar *var);

/* An argument, --var, the example's row, the flow's `vars`, then those of each used journey, from
 * the outermost one in. */
WtVar wt_vars_find(const WtFlow *flow, const cJSON *scope, const char *name);

/* Where a run keeps the value that the `use:` of that id passed. The caller frees. */
char *wt_vars_name_argument(const char *id, const char *name);

/* Whether its URL, a step, an expectation or a value holds {{name}}. */
bool wt_flow_mentions(const WtFlow *flow, const char *name);

int wt_flow_count_examples(const WtFlow *flow);

/* flow with that row of its examples, from 1, and without the others. The caller frees. */
WtFlow *wt_flow_copy_example(const WtFlow *flow, int row);

/* The grammar of `use:NAME word="tea pot"`: sets {journey, args[{name, value}]}. */
bool wt_vars_parse_use(const char *argument, cJSON *fields, GError **error);
