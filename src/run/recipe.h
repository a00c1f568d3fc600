/* run/recipe.h: commands to paste into a shell. */
#pragma once
#include "run/engine.h"

/* Appends " WORD" or " --FLAG VALUE", quoted for a POSIX shell. Neither is masked. */
void wt_recipe_add_word(GString *command, const char *word);
void wt_recipe_add_flag(GString *command, const char *flag, const char *value);

/* Appends those of the call's flags that say where and as whom a page is opened, and how it is
 * judged, masked. */
void wt_recipe_add_setting(GString *command, const WtArgs *args);

/* "web-tester inspect …" for a flow's URL, steps and expectations, in the call's setting. masked
 * is for the flow's own words. The caller frees. */
char *wt_recipe_inspect(const WtFlow *flow, const WtArgs *args, bool masked);
