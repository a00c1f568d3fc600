#include "../support/unit.h"

static void test_builds_from_shapes(void)
{
    g_autoptr(cJSON) lent = wt_json_new("[1,'two']");
    g_autoptr(cJSON) json =
        wt_json_new("{s:%s,none:%s,gone?:%s,n:[%d,%f],b:%b,copy:%j,own:%J,t:true}", "a\xff", NULL,
                    NULL, -3, 0.5, 4, lent, cJSON_CreateObject());
    assert_json(json, "{`s`:`a\xef\xbf\xbd`,`none`:null,`n`:[-3,0.5],`b`:true,`copy`:[1,`two`],`"
                      "own`:{},`t`:true}");
}

static void test_sets_members_in_place(void)
{
    g_autoptr(cJSON) json = wt_json_new("{a:1}");
    wt_json_set(json, "{a:2,A:3}");
    wt_json_set(json, "{A:4,a?:%s}", NULL);
    wt_json_push(wt_json_ensure_array(json, "list"), "%d", 5);
    wt_json_push(wt_json_ensure_array(json, "list"), "{}");
    assert_json(json, "{`a`:2,`A`:4,`list`:[5,{}]}");
}

static void test_getters_take_anything(void)
{
    g_autoptr(cJSON) json = wt_json_new("{ab:1,a:{b:'x',n:2.5},list:[1]}");
    g_assert_true(wt_json_is(json, "a.b", "x"));
    g_assert_false(wt_json_is(json, "missing", NULL));
    g_assert_cmpfloat(wt_json_number(json, "a.n"), ==, 2.5);
    g_assert_cmpint(wt_json_int(json, "a.b"), ==, 0);
    g_assert_null(wt_json_get(json, "A"));
    g_assert_null(wt_json_get(json, "list.0"));
    g_assert_null(wt_json_string(json, "a.b.c"));
    g_assert_cmpstr(wt_json_text(NULL, "a"), ==, "");
}

static void test_mends_escapes(void)
{
    static const char *const rows[][2] = {
        { "\"\\ud83d\\ude00\"", "😀" },
        { "\"a\\ud83d\"", "a\xef\xbf\xbd" },
        { "\"\\ude00\\ud83d\\ud83d\\ude00\"", "\xef\xbf\xbd\xef\xbf\xbd😀" },
        { "\"a\\u0000z\"", "a\xef\xbf\xbdz" },
        { "\"\\\\u0000\"", "\\u0000" },
    };
    EACH_ROW(rows) {
        g_autoptr(cJSON) json = wt_json_parse((*row)[0], "reply", NULL);
        g_assert_cmpstr(cJSON_GetStringValue(json), ==, (*row)[1]);
    }
}

static void test_names_the_line_and_the_slip(void)
{
    static const char *const rows[][2] = {
        { "{\n\"a\": 1,\n}", "f.json:3: not valid JSON: a comma before a closing bracket" },
        { "[1,\n]\n", "f.json:2: not valid JSON: a comma before" },
        { "{\n// why\n}", "f.json:2: not valid JSON: JSON has no comments" },
        { "{'a': 1}", "plain double quotes" },
        { " \n", "it is empty" },
        { "{}\n{}", "f.json:2:" },
        { "{\"a\": 1\n", "f.json:1:" },
        { "[\n\"C:\\users\"]",
          "f.json:2: not valid JSON: a backslash is" }, /* cJSON alone would read "C:" */
    };
    g_autoptr(GError) error = NULL;
    EACH_ROW(rows) {
        g_autoptr(cJSON) json = wt_json_parse((*row)[0], "f.json", &error);
        assert_refused(error, (*row)[1]);
    }
}

static cJSON *random_json(GRand *random, int depth)
{
    int kind = g_rand_int_range(random, 0, depth ? 5 : 3);
    g_autofree char *text = random_awkward_text(random);
    if (kind < 3)
        return kind ? wt_json_new("%s", text) : wt_json_new("%f", g_rand_int(random) / 8.0);
    cJSON *parent = kind == 3 ? cJSON_CreateArray() : cJSON_CreateObject();
    for (int left = g_rand_int_range(random, 0, 4); left > 0; left--) {
        g_autofree char *key = g_strdup_printf("%s%d", text, left);
        cJSON_AddItemToObject(parent, key, random_json(random, depth - 1));
    }
    return parent;
}

static void test_pretty_text_reads_back(void)
{
    g_autoptr(cJSON) sample = wt_json_new("{a:[],b:[1,{}]}");
    assert_new_string(wt_json_print_pretty(sample),
                      "{\n  \"a\": [],\n  \"b\": [\n    1,\n    {}\n  ]\n}\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(cJSON) json = random_json(random, 4);
        g_autofree char *pretty = wt_json_print_pretty(json);
        g_autoptr(cJSON) again = wt_json_parse(pretty, "pretty", NULL);
        g_autofree char *flat = wt_json_print(json);
        assert_new_string(wt_json_print(again), flat);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json/builds-from-shapes", test_builds_from_shapes);
    g_test_add_func("/json/sets-members-in-place", test_sets_members_in_place);
    g_test_add_func("/json/getters-take-anything", test_getters_take_anything);
    g_test_add_func("/json/mends-escapes", test_mends_escapes);
    g_test_add_func("/json/names-the-line-and-the-slip", test_names_the_line_and_the_slip);
    g_test_add_func("/json/pretty-text-reads-back", test_pretty_text_reads_back);
    return g_test_run();
}
