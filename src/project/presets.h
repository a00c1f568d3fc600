/* project/presets.h: lists of URLs, one to a line, such as .web-tester/urls-NAME.txt. */
#pragma once
#include "project/project.h"

#define WT_PRESET_URL_LIMIT 50000
#define WT_PRESET_LINE_LIMIT 8000

/* The sorted names. */
GStrv wt_preset_list(const WtProject *project);

/* The path of a preset that exists. An unknown name gets the nearest one. The caller frees. */
char *wt_preset_find(const WtProject *project, const char *name, GError **error);

/* An array of {url, packs[], line}, which the caller frees. A fault is WT_ERROR_USAGE, as
 * "NAME:LINE: …". Neither URLs nor packs are looked up. */
cJSON *wt_preset_parse(const char *text, const char *name, GError **error);
cJSON *wt_preset_read(const char *path, GError **error);
