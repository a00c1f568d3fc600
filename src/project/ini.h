/* project/ini.h: the user's own settings, in ~/.config/web-tester/config.ini. */
#pragma once
#include "base/error.h"

/* The caller frees. */
char *wt_ini_get_path(void);

/* A new table from "section.key" to value, empty if there is no file. A key that is not among
 * known, which ends with NULL, is an error. */
GHashTable *wt_ini_read(const char *const *known, GError **error);
