#include "../support/unit.h"

#include "base/list.h"
#include "base/options.h"

static const WtOption table[] = {
    { .name = "step", .type = WT_OPT_LIST, .metavar = "STEP" },
    { .name = "quick", .letter = 'q' },
    { .name = "limit", .type = WT_OPT_INT, .metavar = "N", .min = 1, .max = 64 },
    { .name = "mode", .type = WT_OPT_STRING, .choices = "on|off" },
    { .name = "sitemap", .type = WT_OPT_STRING, .metavar = "URL", .value_prefix = "http" },
};

static WtArgs *parse(const char *line, GError **error)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    EACH_ROW(table)
        g_ptr_array_add(options, (void *)row);
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    return wt_args_parse(options, (const char *const *)words, error);
}

static void test_reads_flags_in_any_form_and_order(void)
{
    static const char *const rows[][2] = {
        { "a --step x=1 -q b --step=y=2", "step(x=1) quick() step(y=2) a b " },
        { "--step=--quick --step -1 --step=", "step(--quick) step(-1) step() " },
        { "--sitemap /a --sitemap http://h/s.xml --sitemap",
          "sitemap() sitemap(http://h/s.xml) sitemap() /a " },
        { "- -- --quick --", "- --quick -- " },
    };
    EACH_ROW(rows) {
        g_autoptr(WtArgs) args = parse((*row)[0], NULL);
        g_autoptr(GString) read = g_string_new(NULL);
        WT_EACH(const WtFlag, flag, wt_args_flags(args))
            g_string_append_printf(read, "%s(%s) ", flag->option->name, flag->value);
        for (const char *const *operand = wt_args_operands(args); *operand; operand++)
            g_string_append_printf(read, "%s ", *operand);
        g_assert_cmpstr(read->str, ==, (*row)[1]);
    }
}

static void test_last_value_counts(void)
{
    g_autoptr(WtArgs) args = parse("--limit 2 --limit=3 --step a --step b", NULL);
    g_assert_cmpint(wt_args_int(args, "limit", 9), ==, 3);
    g_assert_cmpint(wt_args_int(args, "unknown", 9), ==, 9);
    g_assert_cmpstrv(wt_args_list(args, "step"), ((const char *[]){ "a", "b", NULL }));
    g_assert_null(*wt_args_list(args, "mode"));
    g_assert_null(wt_args_string(args, "mode"));
}

static void test_refusals_give_the_right_form(void)
{
    static const char *const rows[][2] = {
        { "--setp=a", "unknown flag --setp; did you mean --step?" },
        { "-quick", "did you mean --quick?" },
        { "-x", "unknown flag -x; --help lists" },
        { "-=a", "unknown flag -;" },
        { "--quick=no", "--quick takes no value" },
        { "--step --quick", "--step needs a value: --step STEP" },
        { "--mode", "--mode needs a value: --mode on|off" },
        { "--mode auto", "--mode takes on|off, not \"auto\"" },
        { "--limit 0", "from 1 to 64, not \"0\"" },
        { "--limit=", "from 1 to 64" },
    };
    g_autoptr(GError) error = NULL;
    EACH_ROW(rows) {
        g_autoptr(WtArgs) args = parse((*row)[0], &error);
        assert_refused(error, (*row)[1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/options/reads-flags-in-any-form-and-order",
                    test_reads_flags_in_any_form_and_order);
    g_test_add_func("/options/last-value-counts", test_last_value_counts);
    g_test_add_func("/options/refusals-give-the-right-form", test_refusals_give_the_right_form);
    return g_test_run();
}
