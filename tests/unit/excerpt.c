#include "source/excerpt.h"

static void assert_excerpt(const char *source, int line, bool is_public, const char *expected)
{
    g_autoptr(WtLines) text = wt_lines_new(source);
    g_autoptr(cJSON) excerpt = wt_excerpt_new(text, line, is_public);
    g_autofree char *printed = excerpt ? wt_json_print(excerpt) : NULL;
    g_assert_cmpstr(printed, ==, expected);
}

static void test_bounds(void)
{
    assert_excerpt("a\nb\nc\nd\ne\nf", 5, true,
                   "{\"firstLine\":2,\"lines\":[\"b\",\"c\",\"d\",\"e\",\"f\"]}");
    assert_excerpt("a\nb", 1, true, "{\"firstLine\":1,\"lines\":[\"a\",\"b\"]}");
    assert_excerpt("a\nb", 9, true, NULL);
}

static void test_server_keys(void)
{
    const char *source = "db = connect('root', 'hunter', '')\n"
                         "  # the admin's is plum\n"
                         "MIIEvQIBADANBgkqhkiG9w0BAQ\n"
                         "cart['total']\n"
                         "open('no end";
    assert_excerpt(source, 4, false,
                   "{\"firstLine\":1,\"lines\":[\"db = connect('•••', '•••', '')\",\"  •••\","
                   "\"•••\",\"cart['total']\",\"open('•••'\"]}");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/excerpt/bounds", test_bounds);
    g_test_add_func("/excerpt/server-keys", test_server_keys);
    return g_test_run();
}
