#include "cli/cli.h"

#include "base/progress.h"
#include "base/text.h"
#include "cmd/command.h"
#include "project/ask.h"
#include "project/project.h"
#include "result/verdict.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 24

static void show_progress(int done, int total, const char *text, void *data G_GNUC_UNUSED)
{
    bool terminal = isatty(STDERR_FILENO);
    if (terminal)
        fputs("\r\033[K", stderr);
    if (total == 0) {
        fprintf(stderr, "%s\n", text);
    } else if (terminal && done < total) {
        g_autofree char *bar = g_strnfill((gsize)done * BAR_WIDTH / total, '#');
        g_autofree char *label = wt_text_clip(text, 40);
        fprintf(stderr, "[%-*s] %d/%d %s", BAR_WIDTH, bar, done, total, label);
    }
}

static void print_text(const char *text)
{
    g_autofree char *clean = wt_text_printable(text);
    const char *no_colour = g_getenv("NO_COLOR");
    if (!isatty(STDOUT_FILENO) || (no_colour && *no_colour)) {
        fputs(clean, stdout);
        return;
    }
    static const char *const colours[][2] = { { "PASS", "1;32" },
                                              { "FAIL", "1;31" },
                                              { "warning:", "33" } };
    g_auto(GStrv) lines = g_strsplit(clean, "\n", 0);
    for (char **line = lines; *line; line++) {
        const char *rest = *line;
        for (size_t i = 0; i < G_N_ELEMENTS(colours); i++) {
            if (g_str_has_prefix(*line, colours[i][0])) {
                printf("\033[%sm%s\033[0m", colours[i][1], colours[i][0]);
                rest += strlen(colours[i][0]);
            }
        }
        printf("%s%s", rest, line[1] ? "\n" : "");
    }
}

static void print_error(const GError *error)
{
    g_autofree char *message = wt_text_printable(error->message);
    fflush(stdout);
    fprintf(stderr, "web-tester: %s\n", message);
}

static void print_outcome(WtOutcome *outcome, const GError *error, bool as_json)
{
    if (!as_json) {
        print_text(outcome->text->str);
        return;
    }
    if (!outcome->json)
        outcome->json = wt_json_new("{ok:%b,error?:%s}", !error, error ? error->message : NULL);
    g_autofree char *text = wt_json_print_pretty(outcome->json);
    fputs(text, stdout);
}

/* A reader that stops early, as `head` does, has had what it wanted. A full disk has lost it. */
static WtExit finish_output(void)
{
    bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (written || errno == EPIPE)
        return WT_EXIT_PASS;
    fprintf(stderr, "web-tester: cannot write the output: %s\n", g_strerror(errno));
    return WT_EXIT_TOOL;
}

static bool asks_for_help(const char *const *words)
{
    return g_strv_contains(words, "--help") || g_strv_contains(words, "-h");
}

static bool is_first_use(void)
{
    g_autoptr(WtProject) project = wt_project_find();
    return wt_ask_possible() && !wt_project_is_home(project) &&
           !g_file_test(wt_project_get_folder(project), G_FILE_TEST_EXISTS);
}

int wt_cli_main(const char *const *words)
{
    if (!words[0] && is_first_use()) {
        fputs("This project is not set up yet. Ctrl-C stops; web-tester help lists the commands.\n",
              stderr);
        return wt_cli_main((const char *[]){ "init", NULL });
    }
    if (!words[0] || g_str_equal(words[0], "--help") || g_str_equal(words[0], "-h"))
        return wt_cli_main((const char *[]){ "help", NULL });
    if (g_str_equal(words[0], "--version")) {
        puts("web-tester " WT_VERSION);
        return WT_EXIT_PASS;
    }
    g_autoptr(GError) error = NULL;
    int used;
    const WtCommand *command = wt_command_find(words, &used, &error);
    if (asks_for_help(words + 1) && !(command && command->flags & WT_CMD_RAW))
        return wt_cli_main((const char *[]){ "help", words[0], used == 2 ? words[1] : NULL, NULL });
    if (!command) {
        print_error(error);
        return WT_EXIT_USAGE;
    }

    wt_progress_set_sink(show_progress, NULL);
    g_auto(WtOutcome) outcome = { 0 };
    wt_command_call(command, words + used, &outcome, &error);
    print_outcome(&outcome, error,
                  command->flags & WT_CMD_JSON && g_strv_contains(words, "--json"));
    WtExit status = wt_exit_status_join(outcome.status, finish_output());
    if (error)
        print_error(error);
    return status;
}
