/* features/live/pages.h: how a command reaches the keeper of an open page. */
#pragma once
#include "base/json.h"

#define WT_PAGE_KEEPER_COMMAND "keep-page"

/* Each sends {command, words[], folder, environment[]}, and returns the keeper's reply, which the
 * caller frees. name is that of --page, or NULL. */

/* Starts a keeper, after closing the page that had that name. */
cJSON *wt_pages_open(const char *name, const char *const *words, GError **error);

/* command is "do" or "close". With no such page the error is WT_ERROR_USAGE. */
cJSON *wt_pages_ask(const char *name, const char *command, const char *const *words,
                    GError **error);

/* For the keeper: works in the folder and with the variables of the command that sent request. */
void wt_pages_adopt_environment(const cJSON *request);
