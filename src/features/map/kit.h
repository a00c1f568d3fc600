/* features/map/kit.h: the files that a map leaves in the project. Each takes the map's draft, and
 * adds to its `files` and its warnings. */
#pragma once
#include "features/map/map.h"
#include "project/packs.h"

/* Finds, with no browser, what would stop the writing. */
bool wt_map_check_recipes(const WtProject *project, GError **error);

/* urls-map.txt. If it loses lines, the earlier one is kept in the map's runDir. */
bool wt_map_write_preset(WtEngine *engine, WtDraft *draft, GError **error);

/* The map's section of recipes.md. */
bool wt_map_write_recipes(WtEngine *engine, const WtPacks *packs, WtDraft *draft, GError **error);

/* A journey for each distinct form, as --max-journeys and --force allow. */
bool wt_map_write_drafts(WtEngine *engine, const WtMapRequest *request, WtDraft *draft,
                         GError **error);

/* The command that sweeps the preset as the map was made. The caller frees. */
char *wt_map_sweep_command(const WtArgs *args);
