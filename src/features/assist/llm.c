#include "features/assist/llm.h"

#include "project/config.h"
#include "project/secrets.h"

#define URL "WEB_TESTER_MODEL_URL"
#define COMMAND "WEB_TESTER_MODEL_COMMAND"

bool wt_llm_is_set(const WtProject *project)
{
    return wt_project_get_setting(project, URL) || wt_project_get_setting(project, COMMAND);
}

static WtLlm *new_llm(void)
{
    WtLlm *llm = g_new(WtLlm, 1);
    *llm =
        (WtLlm){ .timeout_ms = 120000, .wait_for_ms = 30000, .max_calls = 25, .max_actions = 25 };
    return llm;
}

/* A prompt holds a page's text, so Claude Code gets neither its own tools nor the user's MCP
 * servers, which takes both flags. A command that chooses its tools is left as it is. */
static char *take_tools_away(const char *command)
{
    g_autoptr(GRegex) call = g_regex_new("^(?!.*--(tools|allowedTools|allowed-tools)\\b)"
                                         "(\\w+=\\S*\\s+)*(\\S*/)?claude(\\s+(-p|--print))?(?!\\S)",
                                         G_REGEX_RAW, 0, NULL);
    return g_regex_replace(call, command, -1, 0, "\\0 --tools \"\" --strict-mcp-config", 0, NULL);
}

WtLlm *wt_llm_new_command(const WtProject *project, const char *command)
{
    WtLlm *llm = new_llm();
    g_autofree char *typed = g_strstrip(g_strdup(command));
    llm->command = take_tools_away(typed);
    llm->secret_names = wt_secret_list(project, NULL);
    /* The other words may hold a key, and so may a leading NAME=VALUE. */
    g_autofree char *program = g_strndup(llm->command, strcspn(llm->command, " \t\n"));
    llm->name = strchr(program, '=') ? g_strdup("command") : g_path_get_basename(program);
    return llm;
}

static char *copy_setting(const WtProject *project, const char *name)
{
    char *value = g_strdup(wt_project_get_setting(project, name));
    return value ? g_strstrip(value) : NULL;
}

/* A query, such as Azure's api-version, stays after the path. */
static char *locate_completions(const char *base)
{
    int length = (int)strcspn(base, "?#");
    const char *query = base + length;
    while (base[length - 1] == '/')
        length--;
    g_autofree char *path = g_strndup(base, length);
    return g_strconcat(path, g_str_has_suffix(path, "/chat/completions") ? "" : "/chat/completions",
                       query, NULL);
}

static WtLlm *new_endpoint(const WtProject *project, GError **error)
{
    g_autoptr(WtLlm) llm = new_llm();
    g_autofree char *base = wt_config_parse_url(wt_project_get_setting(project, URL), NULL);
    llm->name = copy_setting(project, "WEB_TESTER_MODEL");
    llm->key = copy_setting(project, "WEB_TESTER_MODEL_KEY");
    const char *fault = NULL;
    if (!base)
        fault = URL " must be an address such as http://localhost:11434/v1";
    else if (!llm->name)
        fault =
            "WEB_TESTER_MODEL (name under [model]) must say which of the endpoint's models to use";
    else if (llm->key && strpbrk(llm->key, "\r\n"))
        fault = "WEB_TESTER_MODEL_KEY has a line break";
    if (fault) {
        wt_fail(error, WT_ERROR_USAGE, "%s", fault);
        return NULL;
    }
    llm->url = locate_completions(base);
    return g_steal_pointer(&llm);
}

static bool is_in_environment(const char *name)
{
    const char *value = g_getenv(name);
    return value && value[strspn(value, " \t\r\n")];
}

WtLlm *wt_llm_open(const WtProject *project, const char *user, GError **error)
{
    const char *url = wt_project_get_setting(project, URL);
    const char *command = wt_project_get_setting(project, COMMAND);
    if (!url && !command) {
        wt_fail(error, WT_ERROR_USAGE, "%s needs a model, and none is set\n" WT_LLM_HOW_TO_SET,
                user);
        return NULL;
    }
    if (url && command && is_in_environment(URL) == is_in_environment(COMMAND)) {
        wt_fail(error, WT_ERROR_USAGE,
                "a model's URL and a model's command are both set; keep " URL " or " COMMAND);
        return NULL;
    }
    g_autoptr(WtLlm) llm = !url || (command && is_in_environment(COMMAND))
                               ? wt_llm_new_command(project, command)
                               : new_endpoint(project, error);
    if (!llm ||
        !wt_project_get_int(project, "MODEL_TIMEOUT_MS", 1, WT_HOUR_MS, &llm->timeout_ms, error) ||
        !wt_project_get_int(project, "WAIT_FOR_TIMEOUT_MS", 1, WT_HOUR_MS, &llm->wait_for_ms,
                            error) ||
        !wt_project_get_int(project, "MODEL_MAX_CALLS", 1, 1000, &llm->max_calls, error) ||
        !wt_project_get_int(project, "MODEL_MAX_ACTIONS", 1, 1000, &llm->max_actions, error))
        return NULL;
    return g_steal_pointer(&llm);
}

void wt_llm_free(WtLlm *llm)
{
    if (!llm)
        return;
    g_free(llm->url);
    g_free(llm->key);
    g_free(llm->command);
    g_strfreev(llm->secret_names);
    g_free(llm->name);
    g_free(llm);
}

WtLlmReply *wt_llm_ask(const WtLlm *llm, const WtPrompt *prompt, const WtDeadline *deadline,
                       GError **error)
{
    /* What follows this tag is taken as the answer, so a model must not be able to quote one from
     * the page. */
    g_autoptr(GString) text = g_string_new(prompt->text);
    g_string_replace(text, "</think>", "</think >", 0);
    WtPrompt safe = *prompt;
    safe.text = text->str;
    return (llm->url ? wt_llm_ask_endpoint : wt_llm_ask_command)(llm, &safe, deadline, error);
}

void wt_llm_reply_free(WtLlmReply *reply)
{
    g_free(reply->text);
    g_free(reply);
}
