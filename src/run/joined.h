/* run/joined.h: the results of a run's parts, gathered into one. Its logs are bounded. */
#pragma once
#include "result/draft.h"

typedef struct WtJoined WtJoined;

WtJoined *wt_joined_new(void);
void wt_joined_free(WtJoined *joined);

/* Copies from a part's sealed JSON. Returns how many steps there are by now. */
int wt_joined_add(WtJoined *joined, const cJSON *part);

/* Lends its entry, or NULL. */
cJSON *wt_joined_get_last_step(const WtJoined *joined);

/* The problems so far are those of code that has since been edited. */
void wt_joined_note_edit(WtJoined *joined);

/* Takes over the last part, and makes it the draft of the whole run, which is yet to be judged. */
WtDraft *wt_joined_finish(WtJoined *joined, cJSON *last);
