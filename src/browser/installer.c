#include "browser/installer.h"

#include <unistd.h>

typedef struct {
    const char *program;
    const char *system; /* a word of ID or ID_LIKE in os-release; NULL for any */
    const char *command;
    bool headless_only;
    bool unprivileged;
} Installer;

/* "$SUDO" is replaced before the command is shown or run. */
static const Installer installers[] = {
    /* Ubuntu's own package is a snap, and its AppArmor rules already let Chrome have a sandbox. */
    { "apt-get", "ubuntu",
      .command = "cd \"$(mktemp -d)\" && curl -fsSLO https://dl.google.com/linux/direct/"
                 "google-chrome-stable_current_$(dpkg --print-architecture).deb && "
                 "$SUDOapt-get update && $SUDOapt-get install -y ./google-chrome-*.deb" },
    { "apt-get", "debian", .headless_only = true,
      .command = "$SUDOapt-get update && $SUDOapt-get install -y chromium-headless-shell" },
    { "apt-get", .command = "$SUDOapt-get update && $SUDOapt-get install -y chromium" },
    { "dnf", .command = "$SUDOdnf install -y chromium" },
    { "zypper", .command = "$SUDOzypper --non-interactive install chromium" },
    { "pacman", .command = "$SUDOpacman -S --needed --noconfirm chromium" },
    { "apk", .command = "$SUDOapk add chromium" },
    { "brew", .command = "brew install --cask google-chrome", .unprivileged = true },
};

static bool is_system(const char *name)
{
    g_autofree char *id = g_get_os_info(G_OS_INFO_KEY_ID);
    g_autofree char *like = g_get_os_info("ID_LIKE");
    g_auto(GStrv) relatives = g_strsplit(like ? like : "", " ", -1);
    return g_strcmp0(id, name) == 0 || g_strv_contains((const char *const *)relatives, name);
}

static const Installer *find_installer(bool headed)
{
    for (const Installer *row = installers; row < installers + G_N_ELEMENTS(installers); row++) {
        g_autofree char *path = g_find_program_in_path(row->program);
        if (path && (!row->system || is_system(row->system)) && !(headed && row->headless_only))
            return row;
    }
    return NULL;
}

char *wt_browser_make_install_command(bool headed, bool *uses_sudo)
{
    const Installer *installer = find_installer(headed);
    if (!installer)
        return NULL;
    bool needs_sudo = !installer->unprivileged && geteuid() != 0;
    if (uses_sudo)
        *uses_sudo = needs_sudo;
    GString *command = g_string_new(installer->command);
    g_string_replace(command, "$SUDO", needs_sudo ? "sudo " : "", 0);
    return g_string_free(command, FALSE);
}
