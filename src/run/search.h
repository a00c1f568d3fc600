/* run/search.h: scrolling through a list until something in it exists. */
#pragma once
#include "run/run.h"

typedef struct {
    bool found;
    WtElement pane; /* what to scroll; with no frame, the page or its open modal */
} WtSighting;

/* Looks once, and fills in a sighting that starts as zeros. */
typedef bool (*WtLook)(void *data, WtSighting *sighting, GError **error);

/* Scrolls to each end in turn, a view at a time, and looks after each move. It is no error if it
 * reaches every end with *found false. */
bool wt_run_search(WtRun *run, WtLook look, void *data, bool *found, const WtDeadline *deadline,
                   GError **error);
