/* project/dotenv.h: the .env format, as the dotenv package reads it. */
#pragma once
#include <glib.h>

/* Puts each NAME=VALUE of text into variables, a table that frees its keys and values. The file
 * is the app's own, so a line that is no assignment is passed over. Nothing is expanded. */
void wt_dotenv_parse(const char *text, GHashTable *variables);
