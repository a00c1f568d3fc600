#include "source/excerpt.h"

static void assert_excerpt(const char *source, int line, const char *expected)
{
    g_autoptr(WtLines) text = wt_lines_new(source);
    g_autoptr(cJSON) excerpt = wt_excerpt_new(text, line);
    g_autofree char *printed = excerpt ? wt_json_print(excerpt) : NULL;
    g_assert_cmpstr(printed, ==, expected);
}

static void test_bounds(void)
{
    assert_excerpt("a\nb\nc\nd\ne\nf", 5,
                   "{\"firstLine\":2,\"lines\":[\"b\",\"c\",\"d\",\"e\",\"f\"]}");
    assert_excerpt("a\nb", 1, "{\"firstLine\":1,\"lines\":[\"a\",\"b\"]}");
    assert_excerpt("a\nb", 9, NULL);
}

static void test_tokens(void)
{
    assert_excerpt("get('/?token=abc123def')\nfail()", 2,
                   "{\"firstLine\":1,\"lines\":[\"get('/?token=•••')\",\"fail()\"]}");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/excerpt/bounds", test_bounds);
    g_test_add_func("/excerpt/tokens", test_tokens);
    return g_test_run();
}
