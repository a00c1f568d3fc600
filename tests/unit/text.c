#include "../support/unit.h"

#include "base/text.h"

static void test_suggests_only_likely_slips(void)
{
    static const char *const names[] = { "inspect", "journey", "sweep", "map", NULL };
    static const char *const rows[][2] = {
        { "insepct", "inspect" },
        { "JOURNEY", "journey" },
        { "jou", "journey" },
        { "swep", "sweep" },
        { "deploy", NULL },
        { "j", NULL },
        { "", NULL },
    };
    EACH_ROW(rows)
        g_assert_cmpstr(wt_text_nearest((*row)[0], names), ==, (*row)[1]);
    assert_new_string(wt_text_suggest("mpa", names), "; did you mean map?");
    assert_new_string(wt_text_suggest("deploy", names), "");

    g_autofree char *long_text = g_strnfill(5000, 'a');
    g_assert_cmpfloat(wt_text_similarity(long_text, "b"), ==, 0);
    g_assert_cmpfloat(wt_text_similarity("", ""), ==, 1);
}

static void test_slugs(void)
{
    assert_new_string(wt_text_slug("  /Cart/Items?id=7 ", "", 60), "cart-items-id-7");
    assert_new_string(wt_text_slug("../../My_Flow", "_", 60), "my_flow");
    assert_new_string(wt_text_slug("abc def", "", 4), "abc");
}

static void test_drops_control_codes(void)
{
    assert_new_string(wt_text_printable("\033[1;31mred\033[0m\ta\r\nb\a"), "red\ta\nb");
    assert_new_string(wt_text_printable("\033[2Ja\xc2\x9b"
                                        "b\xe2\x80\xae\xe2\x80\xac"
                                        "c"),
                      "[2Jabc");
    assert_new_string(wt_text_printable("a\xff"), "a\xef\xbf\xbd");
    assert_new_string(wt_text_line("  one\n\t two  ", 80), "one two");
}

static void test_clips_between_characters(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = random_awkward_text(random);
        size_t limit = g_rand_int_range(random, strlen("…"), 20);
        g_autofree char *clipped = wt_text_clip(text, limit);
        g_assert_true(g_utf8_validate(clipped, -1, NULL));
        g_assert_cmpuint(strlen(clipped), <=, limit);
        if (strlen(text) <= limit) {
            g_assert_cmpstr(clipped, ==, text);
        } else {
            g_assert_true(g_str_has_suffix(clipped, "…"));
            g_assert_true(strncmp(clipped, text, strlen(clipped) - strlen("…")) == 0);
        }
        g_autofree char *line = wt_text_line(text, limit);
        g_assert_null(strpbrk(line, "\n\033"));
    }
}

static void test_shell_reads_words_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) script = g_string_new("printf '<%s>'");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *text = random_awkward_text(random);
        g_autofree char *word = wt_text_shell_word(text);
        g_string_append_printf(script, " %s", word);
        g_string_append_printf(expected, "<%s>", text);
    }
    g_autofree char *printed = NULL;
    g_assert_true(g_spawn_sync(NULL, (char *[]){ "/bin/sh", "-c", script->str, NULL }, NULL, 0,
                               NULL, NULL, &printed, NULL, NULL, NULL));
    g_assert_cmpstr(printed, ==, expected->str);
    assert_new_string(wt_text_shell_word("--url=/a/b.html"), "--url=/a/b.html");
}

static void test_reads_whole_numbers_only(void)
{
    int number = 7;
    static const char *const refused[] = { "",    " 1", "1 ", "1.0", "1e1",
                                           "0x1", "5s", "11", "-2",  "99999999999999999999" };
    EACH_ROW(refused)
        g_assert_false(wt_text_to_int(*row, -1, 10, &number));
    g_assert_cmpint(number, ==, 7);
    g_assert_true(wt_text_to_int("010", -1, 10, &number));
    g_assert_cmpint(number, ==, 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/suggests-only-likely-slips", test_suggests_only_likely_slips);
    g_test_add_func("/text/slugs", test_slugs);
    g_test_add_func("/text/drops-control-codes", test_drops_control_codes);
    g_test_add_func("/text/clips-between-characters", test_clips_between_characters);
    g_test_add_func("/text/shell-reads-words-back", test_shell_reads_words_back);
    g_test_add_func("/text/reads-whole-numbers-only", test_reads_whole_numbers_only);
    return g_test_run();
}
