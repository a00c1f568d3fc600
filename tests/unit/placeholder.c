#include "../support/unit.h"

#include "flow/placeholder.h"

/* {{v}} is the given text, {{env.UNSET}} is an error, and no other name is known. */
static bool look_up(const char *name, char **value, void *text, GError **error)
{
    if (g_str_equal(name, "v"))
        *value = g_strdup(text);
    return !g_str_equal(name, "env.UNSET") || wt_fail(error, WT_ERROR_USAGE, "UNSET is not set");
}

static char *expand(const char *text, WtPlace place, const char *value)
{
    return wt_placeholders_expand(text, place, look_up, (void *)value, NULL);
}

static void test_escapes_for_the_place(void)
{
    static const struct {
        WtPlace place;
        const char *text, *value, *expected;
    } rows[] = {
        { WT_PLACE_TEXT, "{{ v }}, {{{v}}}", "a", "a, {a}" },
        { WT_PLACE_TEXT, "{{other}} {{v} {{", "a", "{{other}} {{v} {{" },
        { WT_PLACE_TEXT, "<{{v}}>", "{{v}}", "<{{v}}>" },
        { WT_PLACE_SELECTOR, "{{v}}", "a >> b", "a >> b" },
        { WT_PLACE_URL, "/find?q={{v}}", "a&b #/", "/find?q=a%26b%20%23%2F" },
        { WT_PLACE_URL, "{{v}}/cart", "http://shop.test", "http://shop.test/cart" },
        { WT_PLACE_SCRIPT, "n > {{v}}", "-1.5", "n > -1.5" },
        { WT_PLACE_SCRIPT, "n == {{v}}", "007", "n == \"007\"" },
        { WT_PLACE_SCRIPT, "f('\\'', {{v}})", "a()", "f('\\'', \"a\\x28\\x29\")" },
        { WT_PLACE_SCRIPT, "`Hi {{v}}`", "${a}`", "`Hi \\x24\\x7ba\\x7d\\x60`" },
    };
    EACH_ROW(rows)
        assert_new_string(expand(row->text, row->place, row->value), row->expected);
}

static void test_values_add_no_syntax(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autofree char *value = random_awkward_text(random);
        g_autofree char *url = expand("/{{v}}", WT_PLACE_URL, value);
        g_assert_null(strpbrk(url + 1, "/\\?#&=+ \n"));
        assert_new_string(g_uri_unescape_string(url + 1, NULL), value);

        /* \xNN read as %NN gives the value back. */
        g_autofree char *script = expand("'{{v}}'", WT_PLACE_SCRIPT, value);
        g_autoptr(GString) inside = g_string_new_len(script + 1, (gssize)strlen(script) - 2);
        g_string_replace(inside, "\\x", "%", 0);
        g_assert_null(strpbrk(inside->str, "'\"`$\\\n"));
        assert_new_string(g_uri_unescape_string(inside->str, NULL), value);
    }
}

static void test_expands_fields_by_name(void)
{
    g_autoptr(cJSON) fields =
        wt_json_new("{value:'{{v}}!',url:'/{{v}}',target:{expression:'f({{v}})'},n:1}");
    g_assert_true(wt_placeholders_expand_fields(fields, look_up, "a b", NULL));
    assert_json(
        fields,
        "{`value`:`a b!`,`url`:`/a%20b`,`target`:{`expression`:`f(\\`a\\\\x20b\\`)`},`n`:1}");

    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) unset = wt_json_new("{target:{text:'{{v}}{{env.UNSET}}'}}");
    g_assert_false(wt_placeholders_expand_fields(unset, look_up, "a", &error));
    assert_refused(error, "UNSET is not set");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placeholder/escapes-for-the-place", test_escapes_for_the_place);
    g_test_add_func("/placeholder/values-add-no-syntax", test_values_add_no_syntax);
    g_test_add_func("/placeholder/expands-fields-by-name", test_expands_fields_by_name);
    return g_test_run();
}
