/* A model behind a shell command that reads the prompt and prints the answer. */
#include "features/assist/llm.h"

#include "base/file.h"
#include "base/mask.h"
#include "base/private.h"
#include "base/process.h"
#include "base/text.h"

#define OUTPUT_LIMIT (1 << 20)

/* The variables with which a model's command reaches its own service. */
#define MODELS_OWN                                                                                 \
    "^(ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|MISTRAL|GROQ|DEEPSEEK|XAI|OPENROUTER|"    \
    "OLLAMA|LLM|HF|WEB_TESTER_MODEL)_|^GOOGLE_(API_KEY|APPLICATION_CREDENTIALS)$|"                 \
    "^(HTTPS?|ALL)_PROXY$"

static bool command_needs(const WtLlm *llm, const char *name)
{
    if (g_regex_match_simple(MODELS_OWN, name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return true;
    if (g_str_has_prefix(name, "AWS_") && g_getenv("CLAUDE_CODE_USE_BEDROCK"))
        return true;
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *mention = g_strconcat("\\$\\{?", escaped, "\\b", NULL);
    return g_regex_match_simple(mention, llm->command, G_REGEX_RAW, 0);
}

static bool is_secret(const WtLlm *llm, const char *name, const char *value)
{
    /* A value that is masked whole was typed as {{secret.NAME}}, whatever its name. */
    g_autofree char *masked = wt_mask_text(value);
    return wt_names_secret(name) || wt_is_private_variable(name, value) ||
           g_str_equal(masked, WT_MASK) ||
           (llm->secret_names && g_strv_contains((const char *const *)llm->secret_names, name));
}

static GStrv copy_environment_without_secrets(const WtLlm *llm)
{
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        const char *bytes = g_getenv(*name);
        g_autofree char *readable_name = g_utf8_make_valid(*name, -1);
        g_autofree char *value = g_utf8_make_valid(bytes ? bytes : "", -1);
        if (is_secret(llm, readable_name, value) && !command_needs(llm, readable_name))
            environment = g_environ_unsetenv(environment, *name);
    }
    return environment;
}

static bool check_exit(const WtLlm *llm, const WtCapture *capture, GError **error)
{
    if (capture->over_limit)
        return wt_fail(error, WT_ERROR_TOOL, "the model's command printed more than 1 MB");
    int status = capture->status;
    if (status == 0)
        return true;
    const GString *said = capture->err->len ? capture->err : capture->out;
    g_autofree char *text = g_utf8_make_valid(said->str, (gssize)said->len);
    g_autofree char *line = wt_text_line(g_strstrip(text), 200);
    bool lost_path = status == 127 && strchr(llm->command, '/');
    return wt_fail(error, WT_ERROR_TOOL, "the model's command (%s) exited with %d%s%s%s", llm->name,
                   status, *line ? ": " : "", line,
                   lost_path ? "; it runs in an empty folder, so give paths in full" : "");
}

WtLlmReply *wt_llm_ask_command(const WtLlm *llm, const WtPrompt *prompt, const WtDeadline *deadline,
                               GError **error)
{
    /* The command may be an agent with tools, and the prompt holds a page's text. In the project's
     * folder it could read .env, and would run the project's hooks. */
    g_autofree char *folder = g_dir_make_tmp("web-tester-model-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *input = g_strconcat(prompt->rules, "\n", prompt->text, NULL);
    g_auto(GStrv) environment = copy_environment_without_secrets(llm);
    WtProgram shell = { .words = (const char *[]){ "/bin/sh", "-c", llm->command, NULL },
                        .folder = folder,
                        .environment = environment,
                        .group = WT_GROUP_OWN };
    WtCaptureOptions options = { .input = input,
                                 .deadline = deadline,
                                 .on_interrupt = WT_ON_INTERRUPT_KILL,
                                 .output_limit = OUTPUT_LIMIT,
                                 .stop_at_exit = true };
    g_autoptr(WtCapture) capture = wt_process_capture(&shell, &options, error);
    wt_file_remove_tree(folder);
    if (!capture || !check_exit(llm, capture, error))
        return NULL;
    WtLlmReply *reply = g_new0(WtLlmReply, 1);
    reply->text = g_utf8_make_valid(capture->out->str, (gssize)capture->out->len);
    return reply;
}
