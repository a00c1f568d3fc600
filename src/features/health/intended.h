/* features/health/intended.h: the findings that a project has declared deliberate, in
 * .web-tester/health-intended.json. */
#pragma once
#include "project/project.h"

/* The file's JSON, {intended[{key, …}]}, which is empty if there is no file. The caller frees. */
cJSON *wt_intended_load(const WtProject *project, GError **error);

/* Sets `intended` on each of findings that is listed, with its `reason` if it has one. */
void wt_intended_apply(const cJSON *intended, cJSON *findings);

/* Lists the finding of a kept run that has that key; with force, any well-formed key. reason may be
 * NULL. Returns its entry, which the caller frees. */
cJSON *wt_intended_add(const WtProject *project, const char *typed, const char *reason, bool force,
                       GError **error);

/* The same for its removal. A key that is not listed is WT_ERROR_USAGE. */
cJSON *wt_intended_clear(const WtProject *project, const char *typed, GError **error);
