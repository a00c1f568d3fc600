/* features/init/install.h: Chromium from the system's package manager. */
#pragma once
#include "base/error.h"

/* Runs the package manager, whose output goes to stderr. Where this user may not, it succeeds
 * with the command for them to run in *advice, which the caller frees. */
bool wt_install_browser(char **advice, GError **error);
