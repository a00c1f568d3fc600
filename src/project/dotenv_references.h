/* project/dotenv_references.h: $NAME and ${NAME} in the values of .env files. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* The value of the variable `name`, with its references to other variables filled in. What might be
 * a password's own "$" stays as written; docs/settings.md has the rules. With `escapes`, "\$"
 * becomes
 * "$". variables holds what all the files set. The caller frees. */
char *wt_dotenv_expand(GHashTable *variables, const char *name, bool escapes);
