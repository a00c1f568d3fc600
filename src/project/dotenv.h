/* project/dotenv.h: the .env format, as the dotenv package reads it. */
#pragma once
#include "base/error.h"

/* The files of a folder that hold settings, ending with NULL. A later one wins, as in Next and
 * Vite. */
extern const char *const wt_dotenv_names[];

/* Puts each NAME=VALUE of text into variables, a table that frees its keys and values. The file
 * is the app's own, so a line that is no assignment is passed over. Nothing is expanded. */
void wt_dotenv_parse(const char *text, GHashTable *variables);

/* The same for a folder's file. One that is missing has none. */
bool wt_dotenv_read(const char *folder, const char *name, GHashTable *variables, GError **error);
