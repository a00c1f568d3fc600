#include "features/init/install.h"

#include "base/process.h"
#include "base/progress.h"
#include "browser/installer.h"
#include "project/ask.h"

static bool run_shell(const char *command, GError **error)
{
    WtProgram shell = { .words = (const char *[]){ "/bin/sh", "-c", command, NULL } };
    return wt_process_run_attached(&shell, error);
}

static bool may_sudo(void)
{
    g_autofree char *sudo = g_find_program_in_path("sudo");
    return sudo && (wt_ask_possible() || run_shell("sudo -n true 2>/dev/null", NULL));
}

bool wt_install_browser(char **advice, GError **error)
{
    bool needs_sudo = false;
    g_autofree char *command = wt_browser_make_install_command(false, &needs_sudo);
    if (!command) {
        *advice = g_strdup("No known package manager here. Install Chromium, Chrome or Edge, or "
                           "run: " WT_INSTALL_BY_PLAYWRIGHT);
        return true;
    }
    if (needs_sudo && !may_sudo()) {
        *advice = g_strconcat("To install Chromium, run: ", command, NULL);
        return true;
    }
    wt_progress_note("Running: %s", command);
    g_autoptr(GError) cause = NULL;
    return run_shell(command, &cause) ||
           wt_fail(error, WT_ERROR_TOOL, "could not install Chromium (%s); the command was: %s",
                   cause->message, command);
}
