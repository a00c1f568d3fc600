/* browser/locate.h: finding the Chromiums on this machine. */
#pragma once
#include "base/error.h"

/* The path of wanted (a path or a name on PATH), or with NULL those of all that are installed, the
 * best first. None is WT_ERROR_TOOL, with the command that installs one. The caller frees. */
GStrv wt_browser_locate(const char *wanted, bool headed, GError **error);
