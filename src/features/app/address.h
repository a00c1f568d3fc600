/* features/app/address.h: where the app that the config describes answers. */
#pragma once
#include "project/project.h"

/* The caller frees. */
char *wt_app_find_url(const WtProject *project);

/* Whether url is served by that app, and so needs it. */
bool wt_app_serves(const WtProject *project, const char *url);
