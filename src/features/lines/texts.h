/* features/lines/texts.h: getting a script's text, and with it the project's files that it holds.
 * A small script's is asked for at once, since its page may go. A large one's is asked for only if
 * its map or its name shows that it may be the project's. */
#pragma once
#include "features/lines/records.h"
#include "features/lines/repo.h"

/* Starts to read it, unless it cannot be the project's. Does not wait. */
void wt_script_want(Script *script, WtRepo *repo, WtRun *run);

/* For the last moment of its document. Does not wait. */
void wt_script_save_text(Script *script, WtRepo *repo);

/* Sets `served` of a wanted script, if it is the project's. */
void wt_script_find_sources(Script *script, WtRepo *repo, WtRun *run);

/* Whether its counts may say something of the project's files. Does not wait. */
bool wt_script_needs_counts(Script *script, WtRepo *repo, WtRun *run);
