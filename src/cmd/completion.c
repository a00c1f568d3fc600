#include "cmd/command.h"

#include "base/assets.h"

static bool run_completion(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *shell = wt_args_operands(args)[0];
    if (!g_strv_contains((const char *[]){ "bash", "zsh", "fish", NULL }, shell))
        return wt_fail(error, WT_ERROR_USAGE, "completion takes bash, zsh or fish, not \"%s\"",
                       shell);
    g_autofree char *path = g_strconcat("templates/completion/web-tester.", shell, NULL);
    g_string_append(outcome->text, wt_asset_get(path));
    return true;
}

const WtCommand wt_command_completion = {
    .name = "completion",
    .summary = "Print a shell's completion script",
    .details = "make install and the Debian package already put these in place. Otherwise add "
               "source <(web-tester completion bash) to ~/.bashrc, the same with zsh to ~/.zshrc, "
               "or web-tester completion fish | source to config.fish.",
    .example = "completion bash",
    .operands = "bash|zsh|fish",
    .operand_name = "shell",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_completion,
};
