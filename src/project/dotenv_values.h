/* project/dotenv_values.h: what a project's .env files set, taken together and expanded. */
#pragma once
#include "base/error.h"

typedef struct WtDotenvValues WtDotenvValues;

WtDotenvValues *wt_dotenv_values_new(void);
void wt_dotenv_values_free(WtDotenvValues *values);

/* Replaces the values with those of the two folders' files, of which the second folder's win, and
 * has the private ones masked. After a failure the old values stay. */
bool wt_dotenv_values_read(WtDotenvValues *values, const char *root, const char *here,
                           GError **error);

/* The value, and the name of the file that set it, or NULL. Both outlive a later read. */
const char *wt_dotenv_values_get(const WtDotenvValues *values, const char *name);
const char *wt_dotenv_values_get_file(const WtDotenvValues *values, const char *name);
