#include "cmd/command.h"
#include "features/beryl/beryl.h"

static const char details[] =
    "Every word after `remote` goes to Beryl's CLI as it is, and its output and exit status come "
    "back unchanged. The CLI is BERYL_CLI, else [remote] command in "
    "~/.config/web-tester/config.ini, else `beryl` on PATH (npm install -g @beryl-so/cli).\n\n"
    "`remote pull`, `remote push` and `remote push-login` are web-tester's own. "
    "`remote GROUP --help` shows Beryl's help for a group.";

static const char groups[] =
    "Usage: web-tester remote GROUP COMMAND [FLAGS]\n"
    "Runs Beryl's CLI with these words. `remote GROUP --help` is Beryl's own help.\n\n"
    "Between this project and the cloud:\n"
    "  pull [--group G]     Save cloud tests as journeys\n"
    "  push NAME            Send a journey as a test's plan, or have a test written from it\n"
    "  push-login ACCOUNT   Send a saved login\n\n"
    "Beryl's groups:\n"
    "  runs                 Trigger, watch, read and download runs\n"
    "  tests, groups        Tests, their plans and versions, and groups of them\n"
    "  jobs, explorations   Have Beryl's agent write tests\n"
    "  health               Site Health reports and their tickets\n"
    "  schedule             Daily and weekly runs\n"
    "  projects, envs       Sites and their environments\n"
    "  accounts, mailbox    Test accounts and their mail\n"
    "  config               Variables, secrets, files and app signing\n"
    "  third-party-integrations\n"
    "                       Providers, such as Slack, that tests connect to\n"
    "  workspaces           Workspaces; `remote help` has members, invitations and billing\n"
    "  login, logout, signup, whoami, tokens\n"
    "                       Your Beryl account\n"
    "  init, guide, mcp, version\n\n"
    "The CLI is BERYL_CLI, else [remote] command in ~/.config/web-tester/config.ini, else\n"
    "`beryl` on PATH. Install it with: npm install -g @beryl-so/cli\n";

static bool run(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *const *words = wt_args_operands(args);
    if (!words[0] || g_str_equal(words[0], "--help") || g_str_equal(words[0], "-h")) {
        g_string_append(outcome->text, groups);
        return true;
    }
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    return project && wt_beryl_exec(project, words, error);
}

const WtCommand wt_command_remote = {
    .name = "remote",
    .summary = "Run any command of Beryl's CLI",
    .details = details,
    .example = "remote runs trigger --watch",
    .operands = "GROUP COMMAND [FLAGS]",
    .max_operands = -1,
    .flags = WT_CMD_RAW,
    .run = run,
};
