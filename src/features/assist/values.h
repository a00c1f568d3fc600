/* features/assist/values.h: the {{placeholders}} of a goal or a claim, on their way to a model and
 * back. `values` is an array of {name, value, secret}. The caller frees each result. */
#pragma once
#include "run/run.h"

/* Those in text that the run can fill. */
cJSON *wt_values_read(WtRun *run, const char *text, GError **error);

/* Appends "LABEL: text", masked, then what each placeholder stands for, unless it is secret. */
void wt_values_print(GString *prompt, const char *label, const char *text, const cJSON *values);

/* Masks text, but not the names of values in it. */
char *wt_values_mask(const cJSON *values, const char *text);

/* Whether values has every placeholder in text. */
bool wt_values_cover(const cJSON *values, const char *text);

/* Puts placeholders back for their values, so that text holds for another run. In a selector, only
 * quoted strings change. */
char *wt_values_abstract(const cJSON *values, const char *text);
char *wt_values_abstract_selector(const cJSON *values, const char *selector);
