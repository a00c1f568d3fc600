#include "cmd/command.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/self.h"
#include "base/text.h"
#include "run/engine.h"
#include "suite/suite.h"

static const WtOption json_options[] = {
    { .name = "json", .help = "Print one JSON document and nothing else" },
    { 0 },
};

static void fail_unknown(const char *const *words, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autofree char *group = g_strconcat(words[0], " ", NULL);
    for (const WtCommand *const *row = wt_commands; *row; row++)
        if (g_str_has_prefix((*row)->name, group))
            g_ptr_array_add(names, g_strdup((*row)->name + strlen(group)));
    if (names->len) {
        g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
        g_autofree char *hint =
            wt_text_suggest(words[1] ? words[1] : "", (const char *const *)names->pdata);
        wt_fail(error, WT_ERROR_USAGE, "%s takes one of: %s%s", words[0], all, hint);
        return;
    }
    for (const WtCommand *const *row = wt_commands; *row; row++)
        g_ptr_array_add(names, g_strndup((*row)->name, strcspn((*row)->name, " ")));
    g_autofree char *hint = wt_text_suggest(words[0], (const char *const *)names->pdata);
    if (*hint)
        wt_fail(error, WT_ERROR_USAGE, "unknown command \"%s\"%s", words[0], hint);
    else
        wt_fail(error, WT_ERROR_USAGE, "unknown command \"%s\"; %s help lists the commands",
                words[0], wt_self_get_command());
}

const WtCommand *wt_command_find(const char *const *words, int *used, GError **error)
{
    g_autofree char *pair = g_strjoin(" ", words[0], words[1], NULL);
    for (*used = words[1] ? 2 : 1; *used > 0; --*used)
        for (const WtCommand *const *row = wt_commands; *row; row++)
            if (g_str_equal((*row)->name, *used == 2 ? pair : words[0]))
                return *row;
    fail_unknown(words, error);
    return NULL;
}

static void add_options(GPtrArray *options, const WtOption *table)
{
    for (; table && table->name; table++) {
        bool taken = false;
        WT_EACH(const WtOption, option, options)
            taken |= g_str_equal(option->name, table->name);
        if (!taken)
            g_ptr_array_add(options, (void *)table);
    }
}

static void add_borrowed(GPtrArray *options, const char *const *names)
{
    extern const WtCommand wt_command_inspect;
    g_autoptr(GPtrArray) all = wt_command_list_options(&wt_command_inspect);
    WT_EACH(WtOption, option, all)
        if (g_strv_contains(names, option->name))
            g_ptr_array_add(options, option);
}

GPtrArray *wt_command_list_options(const WtCommand *command)
{
    GPtrArray *options = g_ptr_array_new();
    if (command->borrowed)
        add_borrowed(options, command->borrowed);
    for (size_t i = 0; i < G_N_ELEMENTS(command->options); i++)
        add_options(options, command->options[i]);
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    if (command->flags & WT_CMD_RUNS_FLOWS)
        wt_engine_list_option_tables(shared);
    WT_EACH(const WtOption, table, shared)
        add_options(options, table);
    if (command->flags & WT_CMD_JSON)
        add_options(options, json_options);
    return options;
}

static bool check_operands(const WtCommand *command, const WtArgs *args, GError **error)
{
    const char *const *operands = wt_args_operands(args);
    int count = (int)g_strv_length((char **)operands);
    if (count < command->min_operands)
        return wt_fail(error, WT_ERROR_USAGE, "%s needs %s, as in: web-tester %s", command->name,
                       command->operands, command->example);
    if (command->max_operands >= 0 && count > command->max_operands)
        return wt_fail(error, WT_ERROR_USAGE,
                       "unexpected argument \"%s\" for %s; quote a value that has spaces",
                       operands[command->max_operands], command->name);
    return true;
}

/* A hint in an error names a command as "web-tester init", which a project that has the program
 * from npm must run another way. */
static char *respell_hints(const char *message)
{
    g_autoptr(GString) pattern = g_string_new("(?<=[ `])(?<!--no-install )web-tester(?= (");
    for (const WtCommand *const *row = wt_commands; *row; row++)
        g_string_append_printf(pattern, "%s%s", row == wt_commands ? "" : "|", (*row)->name);
    g_string_append(pattern, ")\\b)");
    g_autoptr(GRegex) hint = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(hint, message, -1, 0, wt_self_get_command(), 0, NULL);
}

bool wt_command_call(const WtCommand *command, const char *const *words, WtOutcome *outcome,
                     GError **error)
{
    *outcome = (WtOutcome){ .text = g_string_new(NULL) };
    if (command->flags & WT_CMD_RUNS_FLOWS)
        wt_interrupt_install();
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) options = wt_command_list_options(command);
    WT_EACH(const WtOption, option, options)
        if (g_str_equal(option->name, "markdown"))
            wt_suite_remove_old_reports(words);
    g_autoptr(WtArgs) args =
        command->flags & WT_CMD_RAW ? wt_args_new(words) : wt_args_parse(options, words, &cause);
    if (args)
        wt_args_set_command(args, command->name);
    if (!args || !check_operands(command, args, &cause) || !command->run(args, outcome, &cause)) {
        outcome->status = wt_interrupted() ? WT_EXIT_INTERRUPTED : wt_error_exit_status(cause);
        /* An error takes the place of a sealed result, so it is masked as one would be. */
        g_autofree char *masked = wt_mask_text(cause->message);
        g_free(cause->message);
        cause->message = respell_hints(masked);
        return wt_fail_with(error, &cause);
    }
    if (wt_interrupted())
        outcome->status = WT_EXIT_INTERRUPTED;
    return true;
}

void wt_outcome_clear(WtOutcome *outcome)
{
    if (outcome->text)
        g_string_free(outcome->text, TRUE);
    cJSON_Delete(outcome->json);
    g_free(outcome->image);
    *outcome = (WtOutcome){ 0 };
}
