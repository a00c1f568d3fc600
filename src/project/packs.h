/* project/packs.h: named sets of expectations, the built-in ones and those of packs.json.
 * Read-only once loaded, so threads may share them. */
#pragma once
#include "flow/flow.h"
#include "project/project.h"

#define WT_PACK_LIMIT 1000

typedef struct WtPacks WtPacks;

/* Reads and checks .web-tester/packs.json, which need not exist. */
WtPacks *wt_packs_load(const WtProject *project, GError **error);
void wt_packs_free(WtPacks *packs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtPacks, wt_packs_free)

/* Lends an object with a member for each pack. */
const cJSON *wt_packs_get_all(const WtPacks *packs);

/* Lends a pack, in any letter case: an array of expectations as text, whose `string` is the pack's
 * name. An unknown name gets the nearest one. */
const cJSON *wt_packs_find(const WtPacks *packs, const char *name, GError **error);

/* Adds those of the pack's expectations that flow does not have yet. */
bool wt_packs_apply(const WtPacks *packs, const char *name, WtFlow *flow, GError **error);
