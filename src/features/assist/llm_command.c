/* A model behind a shell command that reads the prompt and prints the answer. */
#include "features/assist/llm.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#define OUTPUT_LIMIT (1 << 20)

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
    WtProgram shell = { .words = (const char *[]){ "/bin/sh", "-c", llm->command, NULL },
                        .folder = folder,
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
