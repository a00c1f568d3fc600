/* flow/action.h: one step of an ActionPlan, as an object and as a step string. No I/O; the caller
 * owns each result, and every error is WT_ERROR_USAGE. */
#pragma once
#include "base/json.h"

#define WT_INBOX_COUNT 9

/* Refuses an action or field that is not known, by name. */
char *wt_action_to_text(const cJSON *stored, GError **error);

/* Whether value is how a stored plan spells a field that it does not use: null, false or empty. */
bool wt_action_is_unset(const cJSON *value);

/* The inverse. A step that has no object form is an error. */
cJSON *wt_action_from_text(const char *text, GError **error);

/* For a step's grammar: the object of the step verb:argument. */
cJSON *wt_action_parse(const char *verb, const char *argument, GError **error);

/* Whether Beryl publishes every name in a step that wt_action_from_text made. */
bool wt_action_is_published(const cJSON *step);

/* 1 for inbox_address, up to 9 for inbox_address_9, with or without braces; else 0. */
int wt_action_inbox_number(const char *handle);

/* What {{space}}, {{tab}} or {{newline}} stands for, by its name; else NULL. Static. */
const char *wt_action_blank(const char *name);
