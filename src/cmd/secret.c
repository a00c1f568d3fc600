#include "cmd/command.h"

#include "base/self.h"
#include "project/ask.h"
#include "project/secrets.h"

static bool is_overridden(const WtProject *project, const char *name)
{
    const char *variable = wt_project_get_own_variable(project, name);
    return variable && *variable;
}

static bool run_set(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *const *operands = wt_args_operands(args);
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    if (!project || !wt_secret_check_name(operands[0], error))
        return false;
    /* Counted here, since the usual complaint would print the stray word. */
    if (operands[1] && operands[2])
        return wt_fail(error, WT_ERROR_USAGE,
                       "secret set takes one value; quote it if it has spaces");
    g_autofree char *value =
        operands[1] ? g_strdup(operands[1]) : wt_ask_secret(operands[0], error);
    if (!value || !wt_secret_set(project, operands[0], value, error))
        return false;
    g_string_append_printf(outcome->text, "Stored; steps can use {{secret.%s}}\n", operands[0]);
    if (is_overridden(project, operands[0]))
        g_string_append_printf(outcome->text,
                               "warning: %s is also set in the environment or .env, which wins\n",
                               operands[0]);
    return true;
}

static bool run_list(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    g_auto(GStrv) names = project ? wt_secret_list(project, error) : NULL;
    if (!names)
        return false;
    outcome->json = wt_json_new("{secrets:[]}");
    for (char **name = names; *name; name++) {
        bool overridden = is_overridden(project, *name);
        wt_json_push(wt_json_get(outcome->json, "secrets"), "{name:%s,overridden:%b}", *name,
                     overridden);
        g_string_append_printf(outcome->text, "%s%s\n", *name,
                               overridden ? " (the environment or .env overrides it)" : "");
    }
    if (!*names)
        g_string_append_printf(outcome->text, "No secrets. Add one with: %s secret set NAME\n",
                               wt_self_get_command());
    return true;
}

static bool run_delete(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_find();
    const char *name = wt_args_operands(args)[0];
    if (!wt_secret_delete(project, name, error))
        return false;
    g_string_append_printf(outcome->text, "Deleted %s\n", name);
    return true;
}

const WtCommand wt_command_secret_set = {
    .name = "secret set",
    .summary = "Store a value for {{secret.NAME}}, outside the repository",
    .details = "Without VALUE it is read from stdin, or asked for without echo, which keeps it out "
               "of the shell's history. Each project has its own store under ~/.web-tester/.",
    .example = "secret set ADMIN_PASSWORD",
    .operands = "NAME [VALUE]",
    .min_operands = 1,
    .max_operands = -1,
    .flags = WT_CMD_JSON,
    .run = run_set,
};

const WtCommand wt_command_secret_list = {
    .name = "secret list",
    .summary = "List the names of the stored secrets",
    .example = "secret list",
    .flags = WT_CMD_JSON,
    .run = run_list,
};

const WtCommand wt_command_secret_delete = {
    .name = "secret delete",
    .summary = "Remove a stored secret",
    .example = "secret delete ADMIN_PASSWORD",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_JSON,
    .run = run_delete,
};
