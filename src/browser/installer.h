/* browser/installer.h: how a Chromium is installed on this system. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* What to run where no package manager is known. */
#define WT_INSTALL_BY_PLAYWRIGHT "npx playwright install chromium"

/* A shell command, or NULL where no package manager is known. *uses_sudo may be NULL. The caller
 * frees. */
char *wt_browser_make_install_command(bool headed, bool *uses_sudo);
