/* features/assist/replays.h: the plain steps that a model chose for a flow's `act` steps. Any
 * thread.
 *
 * A file is {acts: [{goal, nth?, device, steps[]}]}, where nth counts a repeated goal from 0. The
 * caller frees each `char *` and `cJSON *`. */
#pragma once
#include "flow/flow.h"
#include "project/project.h"

/* In journeys/replays/ for a journey's name; with none, in cache/, by the flow's URL and steps. */
char *wt_replays_path(const WtProject *project, const char *name, const WtFlow *flow);

/* Its acts; none if there is no such file. */
cJSON *wt_replays_read(const char *path, GError **error);

/* What identifies the act at that place in flow's steps: an act with no `steps`. */
cJSON *wt_replays_new_key(const WtFlow *flow, guint place, const char *device);

const cJSON *wt_replays_find(const cJSON *acts, const cJSON *key);

/* Adds or replaces acts, and drops those whose goal flow no longer has. */
bool wt_replays_save(const WtProject *project, const char *path, const WtFlow *flow,
                     const cJSON *acts, GError **error);

bool wt_step_is_act(const WtStep *step);
