#include "cmd/reference.h"

#include "base/list.h"
#include "flow/expectation.h"

GPtrArray *wt_reference_list_commands(void)
{
    GPtrArray *commands = g_ptr_array_new();
    for (const WtCommand *const *row = wt_commands; *row; row++)
        if (!((*row)->flags & WT_CMD_HIDDEN))
            g_ptr_array_add(commands, (void *)*row);
    return commands;
}

static void write_summary(GString *out, const WtStyle *style, const WtCommand *command)
{
    g_autofree char *term = g_strjoin(" ", command->name, command->operands, NULL);
    style->row(out, term, command->summary);
}

void wt_reference_write_tasks(GString *out, const WtStyle *style)
{
    g_autoptr(GPtrArray) commands = wt_reference_list_commands();
    WT_EACH(const WtCommand, command, commands) {
        for (const WtCommandHeading *heading = wt_command_headings; heading->first; heading++)
            if (heading->first == command)
                style->heading(out, heading->title);
        write_summary(out, style, command);
    }
}

void wt_reference_write_index(GString *out, const WtStyle *style, const char *prefix)
{
    g_autoptr(GPtrArray) commands = wt_reference_list_commands();
    WT_EACH(const WtCommand, command, commands)
        if (g_str_has_prefix(command->name, prefix))
            write_summary(out, style, command);
}

void wt_reference_write_option(GString *out, const WtStyle *style, const WtOption *option)
{
    g_autoptr(GString) term = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(term, "-%c, ", option->letter);
    g_string_append_printf(term, "--%s", option->name);
    if (option->type != WT_OPT_SWITCH)
        g_string_append_printf(term, option->value_prefix ? " [%s]" : " %s",
                               option->choices ? option->choices : option->metavar);
    if (option->type == WT_OPT_LIST)
        g_string_append(term, "...");
    style->row(out, term->str, option->help);
}

void wt_reference_write_command(GString *out, const WtStyle *style, const WtCommand *command,
                                GPtrArray *known)
{
    g_autoptr(GPtrArray) options = wt_command_list_options(command);
    g_autofree char *call = g_strjoin(" ", "web-tester", command->name, command->operands, NULL);
    g_autofree char *usage = g_strconcat(call, options->len ? " [FLAGS]" : "", NULL);
    style->command(out, usage);
    g_autofree char *text = g_strconcat(command->summary, ".\n\n", command->details, NULL);
    g_auto(GStrv) paragraphs = g_strsplit(g_strchomp(text), "\n\n", 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        style->paragraph(out, *paragraph);
    WT_EACH(const WtOption, option, options)
        if (!known || !g_ptr_array_find(known, option, NULL))
            wt_reference_write_option(out, style, option);
    if (command->example) {
        g_autofree char *example = g_strconcat("Example: web-tester ", command->example, NULL);
        style->command(out, example);
    }
}

static void write_grammars(GString *out, const WtStyle *style, const GPtrArray *grammars)
{
    WT_EACH(const WtGrammar, grammar, grammars)
        style->row(out, grammar->form, grammar->summary);
}

void wt_reference_write_steps(GString *out, const WtStyle *style)
{
    style->heading(out, "Steps");
    write_grammars(out, style, wt_step_kinds_get());
    style->row(out, "try:STEP", "Run a step that may fail");
    style->paragraph(out, "SEL is CSS, or one of text=, role=button[name=\"Save\"], label=, "
                          "placeholder=, testid= and xpath=. Chain them with >>.");
}

void wt_reference_write_expectations(GString *out, const WtStyle *style)
{
    style->heading(out, "Expectations");
    write_grammars(out, style, wt_expectation_kinds_get());
}

void wt_reference_write_exit_statuses(GString *out, const WtStyle *style)
{
    style->heading(out, "Exit status");
    style->row(out, "0", "Passed");
    style->row(out, "1", "The app failed, or could not be reached");
    style->row(out, "2", "A wrong call, or a bad project file");
    style->row(out, "3", "web-tester could not do its work");
    style->row(out, "4", "verify found no fault, but did not reach every change");
    style->row(out, "130", "Interrupted");
}
