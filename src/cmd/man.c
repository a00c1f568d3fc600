#include "cmd/reference.h"

#include "base/list.h"

/* One line of roff that shows text as it is. */
static void append_line(GString *out, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['^'] = "\\(ha", ['~'] = "\\(ti", ['"'] = "\\(dq",  ['\n'] = "\n.br\n\\&",
    };
    g_string_append(out, "\\&");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        if (letter >= G_N_ELEMENTS(escapes))
            g_string_append_printf(out, "\\[u%04X]", letter);
        else if (escapes[letter])
            g_string_append(out, escapes[letter]);
        else
            g_string_append_c(out, *text);
    }
    g_string_append_c(out, '\n');
}

static void write_heading(GString *out, const char *text)
{
    g_autofree char *capitals = g_ascii_strup(text, -1);
    g_string_append_printf(out, ".SH %s\n", capitals);
}

static void write_paragraph(GString *out, const char *text)
{
    g_string_append(out, ".PP\n");
    append_line(out, text);
}

static void write_command(GString *out, const char *line)
{
    g_string_append(out, ".PP\n.B\n");
    append_line(out, line);
}

static void write_row(GString *out, const char *term, const char *meaning)
{
    g_string_append(out, ".TP\n.B\n");
    append_line(out, term);
    append_line(out, meaning);
}

static const WtStyle roff = { write_heading, write_paragraph, write_command, write_row };

/* The flags that every command which runs flows takes, so that they are described once. */
static GPtrArray *list_shared_options(void)
{
    return wt_command_list_options(&(WtCommand){ .flags = WT_CMD_RUNS_FLOWS });
}

static void write_commands(GString *out)
{
    g_autoptr(GPtrArray) commands = wt_reference_list_commands();
    g_autoptr(GPtrArray) shared = list_shared_options();
    g_autoptr(GString) takers = g_string_new(NULL);
    write_heading(out, "Commands");
    WT_EACH(const WtCommand, command, commands) {
        bool runs_flows = command->flags & WT_CMD_RUNS_FLOWS;
        g_string_append_printf(out, ".SS %s\n", command->name);
        wt_reference_write_command(out, &roff, command, runs_flows ? shared : NULL);
        if (runs_flows)
            g_string_append_printf(takers, "%s%s", takers->len ? ", " : "", command->name);
    }
    write_heading(out, "Flags of a run");
    write_paragraph(out, g_string_append(g_string_prepend(takers, "For "), ":")->str);
    WT_EACH(const WtOption, option, shared)
        wt_reference_write_option(out, &roff, option);
}

static bool run_man(const WtArgs *args G_GNUC_UNUSED, WtOutcome *outcome,
                    GError **error G_GNUC_UNUSED)
{
    GString *out = outcome->text;
    g_string_append(out, ".TH WEB-TESTER 1 \"\" \"web-tester " WT_VERSION "\"\n.nh\n.ad l\n"
                         ".SH NAME\nweb-tester \\- " WT_TAGLINE "\n");
    write_heading(out, "Synopsis");
    write_command(out, "web-tester COMMAND [ARGUMENTS] [FLAGS]");
    write_command(out, "web-tester --version");
    write_heading(out, "Description");
    write_paragraph(out, "web-tester drives Chromium through a flow of steps, checks expectations, "
                         "and prints a short verdict and the path of a report. A flag takes its "
                         "value as --flag VALUE or --flag=VALUE; one shown with ... may be "
                         "repeated.");
    write_commands(out);
    wt_reference_write_steps(out, &roff);
    wt_reference_write_expectations(out, &roff);
    wt_reference_write_exit_statuses(out, &roff);
    write_heading(out, "Files");
    write_row(out, ".web-tester/", "The project's settings, journeys and runs");
    write_row(out, "~/.config/web-tester/config.ini", "Your own settings");
    write_row(out, "~/.web-tester/", "Saved logins and secrets, apart for each project");
    write_heading(out, "See also");
    write_paragraph(out, "web-tester kb, and the manual in share/doc/web-tester under the "
                         "installation's prefix.");
    return true;
}

const WtCommand wt_command_man = {
    .name = "man",
    .summary = "Print the man page, as roff",
    .flags = WT_CMD_HIDDEN,
    .run = run_man,
};
