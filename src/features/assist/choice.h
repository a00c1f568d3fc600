/* features/assist/choice.h: a model's choice as a plain step or expectation, or why it may not be
 * one.
 *
 * Nothing that a model writes becomes a selector or a script: it picks a verb from a list and an
 * element by number, and words to scroll to stay quoted text. No I/O. The caller frees each result;
 * errors are written for the model. */
#pragma once
#include "base/json.h"

typedef struct {
    const cJSON *items;   /* the survey that the model saw */
    const cJSON *values;  /* the placeholders that it may use (features/assist/values.h) */
    const cJSON *origins; /* where it may go */
    const char *url;      /* the page's */
} WtScope;

/* Appends a line for each action, for the rules of a prompt. */
void wt_choice_print_actions(GString *rules);

/* action is {do, element?, to?, value?}. */
char *wt_choice_make_step(const WtScope *scope, const cJSON *action, GError **error);

/* check is {kind, element?, value?}. */
char *wt_choice_make_expectation(const WtScope *scope, const cJSON *check, GError **error);

/* The item that choice's member key numbers, or NULL. Borrowed. */
const cJSON *wt_choice_get_item(const cJSON *items, const cJSON *choice, const char *key);
