/* browser/locate.h: finding a Chromium on this machine. */
#pragma once
#include "base/error.h"

/* The path of wanted (a path or a name on PATH), or with NULL of the best one installed. None is
 * WT_ERROR_TOOL, with the command that installs one. The caller frees. */
char *wt_browser_locate(const char *wanted, bool headed, GError **error);
