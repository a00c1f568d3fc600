#include "cmd/reference.h"

#define PAGE_WIDTH 100
#define MEANING_COLUMN 30

static size_t current_column(const GString *out)
{
    const char *line = strrchr(out->str, '\n');
    return g_utf8_strlen(line ? line + 1 : out->str, -1);
}

/* Goes on from the current column, and starts further lines at margin. */
static void append_wrapped(GString *out, const char *text, size_t margin)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    for (char **word = words; *word; word++) {
        if (word != words && current_column(out) + 1 + strcspn(*word, "\n") > PAGE_WIDTH)
            g_string_append_printf(out, "\n%*s", (int)margin, "");
        else if (word != words)
            g_string_append_c(out, ' ');
        g_string_append(out, *word);
    }
    g_string_append_c(out, '\n');
}

static void leave_gap(GString *out)
{
    if (out->len && !g_str_has_suffix(out->str, "\n\n"))
        g_string_append_c(out, '\n');
}

static void write_heading(GString *out, const char *text)
{
    leave_gap(out);
    g_string_append_printf(out, "%s:\n", text);
}

static void write_paragraph(GString *out, const char *text)
{
    leave_gap(out);
    append_wrapped(out, text, 0);
    leave_gap(out);
}

static void write_command(GString *out, const char *line)
{
    leave_gap(out);
    g_string_append_printf(out, "%s\n", line);
}

static void write_row(GString *out, const char *term, const char *meaning)
{
    g_string_append_printf(out, "  %s", term);
    if (current_column(out) + 2 > MEANING_COLUMN)
        g_string_append_c(out, '\n');
    g_string_append_printf(out, "%*s", (int)(MEANING_COLUMN - current_column(out)), "");
    append_wrapped(out, meaning, MEANING_COLUMN);
}

static const WtStyle plain = { write_heading, write_paragraph, write_command, write_row };

static void write_overview(GString *out)
{
    write_paragraph(out, "web-tester: " WT_TAGLINE ".");
    write_command(out, "  web-tester verify\n"
                       "  web-tester inspect localhost:5173/cart --step 'click:text=Checkout' "
                       "--expect 'text=Thank you'");
    wt_reference_write_tasks(out, &plain);
    write_paragraph(out, "web-tester help COMMAND lists a command's flags, web-tester help steps "
                         "the steps and expectations, and web-tester --version the version. "
                         "web-tester kb guide teaches the daily loop.");
}

/* words name a command, a group of them such as "runs", or both. */
static bool write_topic(GString *out, const char *const *words, GError **error)
{
    g_autofree char *prefix = g_strconcat(words[0], " ", NULL);
    g_autoptr(GString) group = g_string_new(NULL);
    if (!words[1])
        wt_reference_write_index(group, &plain, prefix);
    int used;
    const WtCommand *command = wt_command_find(words, &used, group->len ? NULL : error);
    if (command)
        wt_reference_write_command(out, &plain, command, NULL);
    if (group->len) {
        write_heading(out, "Commands");
        g_string_append(out, group->str);
    }
    return command || group->len;
}

static bool run_help(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *const *words = wt_args_operands(args);
    GString *out = outcome->text;
    if (!words[0]) {
        write_overview(out);
    } else if (g_str_equal(words[0], "steps")) {
        wt_reference_write_steps(out, &plain);
        wt_reference_write_expectations(out, &plain);
    } else if (g_str_equal(words[0], "expectations")) {
        wt_reference_write_expectations(out, &plain);
    } else if (!write_topic(out, words, error)) {
        return false;
    }
    if (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
    return true;
}

const WtCommand wt_command_help = {
    .name = "help",
    .summary = "Describe the commands, or the steps and expectations",
    .example = "help inspect",
    .operands = "[COMMAND|steps]",
    .operand_name = "command",
    .max_operands = 2,
    .flags = WT_CMD_MCP_TOOL | WT_CMD_READ_ONLY,
    .run = run_help,
};
