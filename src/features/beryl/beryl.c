#include "features/beryl/beryl.h"

#include "base/mask.h"
#include "base/process.h"
#include "base/text.h"

#define SAID_LIMIT 2000

void wt_beryl_reply_free(WtBerylReply *reply)
{
    g_free(reply->out);
    g_free(reply->said);
    g_free(reply);
}

void wt_beryl_add_flag(GStrvBuilder *words, const char *flag, const char *value)
{
    if (value)
        g_strv_builder_add_many(words, flag, value, NULL);
}

bool wt_beryl_is_operand(const char *text)
{
    return text && *text && *text != '-';
}

/* The setting is a path, which may hold spaces, or words such as "npx @beryl-so/cli". */
static GStrv split_setting(const char *setting, GError **error)
{
    GStrv words = NULL;
    if (g_file_test(setting, G_FILE_TEST_EXISTS))
        return g_strdupv((char *[]){ (char *)setting, NULL });
    if (!g_shell_parse_argv(setting, NULL, &words, NULL))
        wt_fail(error, WT_ERROR_USAGE, "BERYL_CLI or [remote] command has an unclosed quote");
    return words;
}

static GStrv command_line(const WtProject *project, const char *const *words, GError **error)
{
    const char *setting = wt_project_get_setting(project, "BERYL_CLI");
    g_auto(GStrv) command = split_setting(setting ? setting : "beryl", error);
    if (!command)
        return NULL;
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program) {
        wt_fail(error, WT_ERROR_TOOL,
                "Beryl's CLI was not found (%s). Install it with: npm install -g @beryl-so/cli\n"
                "Or name it in BERYL_CLI, or as [remote] command in "
                "~/.config/web-tester/config.ini",
                command[0]);
        return NULL;
    }
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add(line, program);
    g_strv_builder_addv(line, (const char **)command + 1);
    g_strv_builder_addv(line, (const char **)words);
    return g_strv_builder_end(line);
}

bool wt_beryl_exec(const WtProject *project, const char *const *words, GError **error)
{
    g_auto(GStrv) line = command_line(project, words, error);
    return line && wt_process_replace((const char *const *)line, error);
}

static char *text_of(const GString *bytes)
{
    return g_utf8_make_valid(bytes->str, (gssize)bytes->len);
}

static char *mask_tokens(const char *out, const char *err)
{
    g_autoptr(GString) text = g_string_new(err);
    g_string_append_printf(text, "%s%s", g_str_has_suffix(err, "\n") ? "" : "\n", out);
    static const char *const variables[] = { "BERYL_TOKEN", "BERYL_API_KEY" };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *token = g_getenv(variables[i]);
        if (token && *token)
            g_string_replace(text, token, "***", 0);
    }
    g_autoptr(GRegex) regex = g_regex_new("beryl_(pat|ci)_[\\w.~+/=-]+", 0, 0, NULL);
    g_autofree char *masked = g_regex_replace_literal(regex, text->str, -1, 0, "***", 0, NULL);
    g_autofree char *printable = wt_text_printable(masked);
    return wt_mask_clip(g_strstrip(printable), SAID_LIMIT);
}

WtBerylReply *wt_beryl_call(const WtProject *project, const char *const *words, const char *input,
                            GError **error)
{
    g_auto(GStrv) line = command_line(project, words, error);
    if (!line)
        return NULL;
    WtProgram program = { .words = (const char *const *)line };
    WtCaptureOptions options = { .input = input, .on_interrupt = WT_ON_INTERRUPT_TERMINATE };
    g_autoptr(WtCapture) capture = wt_process_capture(&program, &options, error);
    if (!capture)
        return NULL;
    if (capture->input_error) {
        wt_fail(error, WT_ERROR_TOOL, "Beryl's CLI stopped early: %s",
                capture->input_error->message);
        return NULL;
    }

    g_autofree char *complaints = text_of(capture->err);
    WtBerylReply *reply = g_new(WtBerylReply, 1);
    reply->status = capture->status;
    reply->out = text_of(capture->out);
    reply->said = mask_tokens(reply->out, complaints);
    return reply;
}
