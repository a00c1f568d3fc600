#include "features/init/install.h"

#include "base/process.h"
#include "base/progress.h"
#include "project/ask.h"

#include <unistd.h>

typedef struct {
    const char *program;
    const char *system; /* ID in os-release; NULL for any */
    const char *command;
    bool unprivileged;
} Installer;

/* "$SUDO" is replaced before the command is shown or run. */
static const Installer installers[] = {
    { "apt-get", "debian",
      .command = "$SUDOapt-get update && $SUDOapt-get install -y chromium-headless-shell" },
    { "apt-get", .command = "$SUDOapt-get update && $SUDOapt-get install -y chromium" },
    { "dnf", .command = "$SUDOdnf install -y chromium" },
    { "zypper", .command = "$SUDOzypper --non-interactive install chromium" },
    { "pacman", .command = "$SUDOpacman -S --needed --noconfirm chromium" },
    { "apk", .command = "$SUDOapk add chromium" },
    { "brew", .command = "brew install --cask google-chrome", .unprivileged = true },
};

static bool on_path(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

static const Installer *find_installer(void)
{
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_ID);
    for (const Installer *row = installers; row < installers + G_N_ELEMENTS(installers); row++)
        if (on_path(row->program) && (!row->system || g_strcmp0(row->system, system) == 0))
            return row;
    return NULL;
}

static bool run_shell(const char *command, GError **error)
{
    WtProgram shell = { .words = (const char *[]){ "/bin/sh", "-c", command, NULL } };
    return wt_process_run_attached(&shell, error);
}

static bool may_sudo(void)
{
    return on_path("sudo") && (wt_ask_possible() || run_shell("sudo -n true 2>/dev/null", NULL));
}

bool wt_install_browser(char **advice, GError **error)
{
    const Installer *installer = find_installer();
    if (!installer) {
        *advice = g_strdup("No known package manager here. Install Chromium, Chrome or Edge, or "
                           "run: npx playwright install chromium-headless-shell");
        return true;
    }
    bool needs_sudo = !installer->unprivileged && geteuid() != 0;
    g_autoptr(GString) command = g_string_new(installer->command);
    g_string_replace(command, "$SUDO", needs_sudo ? "sudo " : "", 0);
    if (needs_sudo && !may_sudo()) {
        *advice = g_strconcat("To install Chromium, run: ", command->str, NULL);
        return true;
    }
    wt_progress_note("Running: %s", command->str);
    g_autoptr(GError) cause = NULL;
    return run_shell(command->str, &cause) ||
           wt_fail(error, WT_ERROR_TOOL, "could not install Chromium (%s); the command was: %s",
                   cause->message, command->str);
}
