/* features/lines/client.h: whether a file that no run loaded is a browser's code all the same. Only
 * then is its change "not run"; anything else may be a server's, and is "not observable". */
#pragma once
#include "project/project.h"
#include "source/changes.h"

/* Adds to neighbours, a set of strings, what a loaded script says about others. path is its file
 * if it was served as it is, else NULL. */
void wt_client_note(GHashTable *neighbours, const char *url, const char *path);

bool wt_client_is_known(GHashTable *neighbours, const WtProject *project, WtChanges *changes,
                        const char *path);
