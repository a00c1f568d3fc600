#include "cmd/command.h"

#include "base/self.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/locate.h"
#include "features/init/guess.h"
#include "features/init/install.h"
#include "features/init/scaffold.h"
#include "project/ask.h"
#include "project/config.h"

static const WtOption init_options[] = {
    { .name = "yes", .letter = 'y', .help = "Ask nothing, and take the defaults" },
    { "base-url", WT_OPT_STRING, "URL", .help = "Where the dev server answers" },
    { "app-command", WT_OPT_STRING, "COMMAND", .help = "What starts the dev server" },
    { .name = "no-app", .help = "Guess no command: you start the dev server yourself" },
    { "device", WT_OPT_STRING, "NAME", .complete = "device", .help = "The default device" },
    { .name = "claude", .help = "Set up Claude Code (the default)" },
    { .name = "cursor", .help = "Set up Cursor" },
    { .name = "vscode", .help = "Set up Copilot in VS Code" },
    { .name = "opencode", .help = "Set up OpenCode" },
    { .name = "codex", .help = "Set up Codex" },
    { .name = "gemini", .help = "Set up Gemini CLI" },
    { "auto-use", WT_OPT_STRING, "WHEN", .choices = "on|ask|off",
      .help = "Whether the agent checks its edits unasked (default ask)" },
    { "agent-file", WT_OPT_STRING, "FILE", .help = "Put the agent's section in this file" },
    { .name = "no-agent", .help = "Write no section in the agent's file" },
    { .name = "no-skill", .help = "Write no skill" },
    { .name = "mcp", .help = "Also register the MCP server with the agent" },
    { .name = "install-browser", .help = "Install Chromium with the system's package manager" },
    { .name = "no-install-browser", .help = "Do not offer to install Chromium" },
    { .name = "force", .help = "Replace the starter files and the skill; settings are kept" },
    { 0 },
};

static bool check_flags(const WtArgs *args, const WtProject *project, GError **error)
{
    static const char *const opposites[][2] = {
        { "agent-file", "no-agent" },
        { "app-command", "no-app" },
        { "install-browser", "no-install-browser" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(opposites); i++)
        if (wt_args_has(args, opposites[i][0]) && wt_args_has(args, opposites[i][1]))
            return wt_fail(error, WT_ERROR_USAGE, "give either --%s or --%s", opposites[i][0],
                           opposites[i][1]);
    const char *command = wt_args_string(args, "app-command");
    if (command && !command[strspn(command, " \t\r\n")])
        return wt_fail(error, WT_ERROR_USAGE, "--app-command is empty");
    if (wt_project_is_home(project))
        return wt_fail(error, WT_ERROR_USAGE,
                       "the home folder is not a project; run init in your app's folder");
    const char *devices = wt_args_string(args, "device");
    return !devices || wt_project_check_devices(project, devices, error);
}

static void choose_app(WtScaffold *scaffold, const WtArgs *args, const WtProject *project)
{
    g_auto(WtGuess) guess = wt_guess_app(wt_project_get_root(project));
    bool general = wt_project_get_base_url_rank(project) != WT_BASE_URL_PROJECT;
    scaffold->base_url = general && guess.port ? g_strdup_printf("http://localhost:%d", guess.port)
                                               : g_strdup(wt_project_get_base_url(project));
    scaffold->base_url_chosen = wt_args_has(args, "base-url");
    scaffold->app_command_chosen = wt_args_has(args, "app-command");
    if (scaffold->app_command_chosen) {
        scaffold->app_command = g_strdup(wt_args_string(args, "app-command"));
    } else if (!wt_args_has(args, "no-app") && wt_url_is_loopback(scaffold->base_url)) {
        scaffold->app_command = g_steal_pointer(&guess.command);
        scaffold->app_cwd = g_steal_pointer(&guess.cwd);
    }
}

static void choose_defaults(WtScaffold *scaffold, const WtArgs *args, const WtProject *project)
{
    choose_app(scaffold, args, project);
    bool any = false;
    for (size_t i = 0; i < WT_AGENT_COUNT; i++)
        any |= scaffold->agents[i] = wt_args_has(args, wt_agents[i].name);
    scaffold->agents[0] |= !any;
    scaffold->device = g_strdup(wt_args_string(args, "device"));
    scaffold->section = !wt_args_has(args, "no-agent");
    scaffold->skill = !wt_args_has(args, "no-skill");
    scaffold->mcp = wt_args_has(args, "mcp");
    scaffold->force = wt_args_has(args, "force");
    if (wt_args_has(args, "agent-file"))
        scaffold->agent_file = g_canonicalize_filename(wt_args_string(args, "agent-file"), NULL);
    const char *auto_use = wt_args_string(args, "auto-use");
    scaffold->auto_use =
        g_strdup(auto_use ? auto_use : wt_scaffold_find_auto_use(scaffold, project));
}

static bool ask_base_url(WtScaffold *scaffold, GError **error)
{
    while (!scaffold->base_url_chosen) {
        g_autofree char *typed = wt_ask_text("Your dev server's URL", scaffold->base_url, error);
        if (!typed)
            return false;
        g_autofree char *url = wt_config_parse_url(typed, NULL);
        if (url)
            wt_text_set(&scaffold->base_url, url);
        scaffold->base_url_chosen = url != NULL;
    }
    return true;
}

static bool ask_app_command(WtScaffold *scaffold, GError **error)
{
    const char *guess = scaffold->app_command ? scaffold->app_command : "none";
    g_autofree char *typed = wt_ask_text("The command that starts it", guess, error);
    wt_text_set(&scaffold->app_command, g_strcmp0(typed, "none") == 0 ? NULL : typed);
    return typed != NULL;
}

static bool ask_agent(WtScaffold *scaffold, GError **error)
{
    g_autofree char *name =
        wt_ask_choice("Your coding agent", WT_AGENT_NAMES "|none", "claude", error);
    for (size_t i = 0; i < WT_AGENT_COUNT; i++)
        scaffold->agents[i] = g_strcmp0(name, wt_agents[i].name) == 0;
    if (g_strcmp0(name, "none") == 0)
        scaffold->section = scaffold->skill = false;
    return name != NULL;
}

static bool ask_auto_use(WtScaffold *scaffold, const WtProject *project, GError **error)
{
    g_free(scaffold->auto_use);
    scaffold->auto_use = wt_ask_choice("Should it check its edits unasked?", "on|ask|off",
                                       wt_scaffold_find_auto_use(scaffold, project), error);
    return scaffold->auto_use != NULL;
}

/* A flag answers its question. */
static bool ask(WtScaffold *scaffold, const WtArgs *args, const WtProject *project, GError **error)
{
    bool knows_app = scaffold->app_command_chosen || wt_args_has(args, "no-app") ||
                     wt_json_get(wt_project_get_config(project), "app.command");
    bool knows_agent = !scaffold->section && !scaffold->skill;
    for (size_t i = 0; i < WT_AGENT_COUNT; i++)
        knows_agent |= wt_args_has(args, wt_agents[i].name);
    return ask_base_url(scaffold, error) && (knows_app || ask_app_command(scaffold, error)) &&
           (knows_agent || ask_agent(scaffold, error)) &&
           (!scaffold->section || wt_args_has(args, "auto-use") ||
            ask_auto_use(scaffold, project, error)) &&
           (!scaffold->skill || wt_ask_yes("Write a skill for it?", &scaffold->skill, error));
}

static void list_files(const cJSON *files, GString *text)
{
    WT_JSON_EACH(file, files)
        if (!wt_json_is(file, "action", "unchanged"))
            g_string_append_printf(text, "%-8s%s\n", wt_json_text(file, "action"),
                                   wt_json_text(file, "path"));
}

static bool say_next(WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, error);
    if (!project)
        return false;
    const char *url = wt_project_get_base_url(project);
    const char *command = wt_json_string(wt_project_get_config(project), "app.command");
    wt_json_set(outcome->json, "{ok:true,baseUrl:%s,appCommand?:%s}", url, command);
    g_string_append_printf(outcome->text, "%s is set up for %s.\n", wt_project_get_root(project),
                           url);
    if (command)
        g_string_append_printf(outcome->text, "When nothing answers there, web-tester runs: %s\n",
                               command);
    g_string_append_printf(outcome->text, "Next: %sedit your app, then: %s verify\n",
                           command ? "" : "start your dev server, ", wt_self_get_command());
    return true;
}

static bool run_init(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    if (!project || !check_flags(args, project, error))
        return false;
    g_auto(WtScaffold) scaffold = { 0 };
    choose_defaults(&scaffold, args, project);
    bool asking = !wt_args_has(args, "yes") && !wt_args_has(args, "json") && wt_ask_possible();
    if (asking && !ask(&scaffold, args, project, error))
        return false;
    bool install = wt_args_has(args, "install-browser");
    g_autoptr(GError) missing = NULL;
    const char *chosen = wt_project_get_setting(project, "WEB_TESTER_BROWSER");
    g_strfreev(wt_browser_locate(chosen, false, &missing));
    if (asking && missing && !chosen && !install && !wt_args_has(args, "no-install-browser") &&
        !wt_ask_yes("No browser was found. Install Chromium?", &install, error))
        return false;

    g_autoptr(cJSON) files = cJSON_CreateArray();
    bool written = wt_scaffold_write(&scaffold, project, files, error);
    list_files(files, outcome->text);
    g_autofree char *advice = NULL;
    if (!written || (install && !wt_install_browser(&advice, error)))
        return false;
    if (missing && !install)
        advice = g_strconcat("warning: ", missing->message, NULL);
    if (advice)
        g_string_append_printf(outcome->text, "%s\n", advice);
    outcome->json = wt_json_new("{files:%j,advice?:%s}", files, advice);
    return say_next(outcome, error);
}

const WtCommand wt_command_init = {
    .name = "init",
    .summary = "Set up .web-tester/ and teach your coding agent to use it",
    .details =
        "Guesses the dev command and its port from package.json, or for Django, Flask, "
        "FastAPI and Rails, and asks only on a terminal. Running it again is safe: it "
        "merges settings, renews its own section of "
        "the agent's file and its unedited skill, and keeps every other file as you left it.",
    .example = "init --yes --claude",
    .flags = WT_CMD_JSON,
    .options = { init_options },
    .run = run_init,
};
