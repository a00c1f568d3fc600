#include "features/assist/match.h"

#include "features/assist/values.h"

static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    cJSON *value = wt_json_parse(json, "row", NULL);
    g_assert_nonnull(value);
    return value;
}

static void test_examples(void)
{
    static const struct {
        const char *target, *survey;
        WtMatchKind kind;
        int place;
    } rows[] = {
        { "{'name':'Save','id':'a'}", "[{'name':'Undo'},{'name':'Save','id':'b'}]", WT_MATCH_FOUND,
          1 },
        { "{'name':'Save','testId':'s'}", "[{'name':'Keep','testId':'s'}]", WT_MATCH_FOUND, 0 },
        { "{'name':'Save','within':'A'}",
          "[{'name':'Save','within':'B'},{'name':'Save','within':'A'}]", WT_MATCH_FOUND, 1 },
        { "{'name':'Save','within':'A'}", "[{'name':'Save draft','within':'A'}]", WT_MATCH_NONE,
          -1 },
        { "{'role':'button','name':'Pay'}", "[{'role':'link','name':'Pay'}]", WT_MATCH_NONE, -1 },
        { "{'name':'Key','type':'password'}", "[{'name':'Key','type':'text'}]", WT_MATCH_NONE, -1 },
        { "{'name':'Save','id':'a'}", "[{'name':'Save'},{'name':'Undo','id':'a'}]",
          WT_MATCH_AMBIGUOUS, 0 },
        { "{'name':'Add','within':'Jug','twins':{'name':false}}", "[{'name':'Add','within':'Mug'}]",
          WT_MATCH_TWINS, -1 },
        { "{'name':'Add','within':'Jug','twins':{'name':true}}", "[{'name':'Add','within':'Jug'}]",
          WT_MATCH_TWINS, -1 },
        { "{'name':'Fast','field':'post','within':'F','twins':{'field':true}}",
          "[{'name':'Slow','field':'post','within':'F'}]", WT_MATCH_TWINS, -1 },
        { "{'name':'Fast','field':'post','twins':{'field':true}}",
          "[{'name':'Slow','field':'post'},{'name':'Fast','field':'post'}]", WT_MATCH_FOUND, 1 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(cJSON) target = parse(rows[i].target);
        g_autoptr(cJSON) survey = parse(rows[i].survey);
        WtMatch match = wt_match_find(target, survey);
        g_test_message("%s", rows[i].survey);
        g_assert_cmpint(match.kind, ==, rows[i].kind);
        g_assert_true(match.item == cJSON_GetArrayItem(survey, rows[i].place));
    }
}

static cJSON *new_random_item(GRand *random)
{
    static const char *const keys[] = { "role", "name", "id", "testId", "within" };
    static const char *const values[] = { "", "a", "b" };
    cJSON *item = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        cJSON_AddStringToObject(item, keys[i], values[g_rand_int_range(random, 0, 3)]);
    return item;
}

static void test_order_never_decides(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    int found = 0;
    for (int round = 0; round < 3000; round++) {
        g_autoptr(cJSON) target = new_random_item(random);
        g_autoptr(cJSON) forward = cJSON_CreateArray();
        g_autoptr(cJSON) backward = cJSON_CreateArray();
        for (int i = 0; i < 5; i++)
            cJSON_InsertItemInArray(
                backward, 0,
                cJSON_Duplicate(wt_json_push(forward, "%J", new_random_item(random)), true));
        WtMatch one = wt_match_find(target, forward), other = wt_match_find(target, backward);
        g_assert_cmpint(one.kind, ==, other.kind);
        if (one.kind != WT_MATCH_FOUND)
            continue;
        found++;
        g_assert_true(cJSON_Compare(one.item, other.item, true));
        wt_json_push(forward, "%j", one.item);
        g_assert_cmpint(wt_match_find(target, forward).kind, ==, WT_MATCH_AMBIGUOUS);
    }
    g_assert_cmpint(found, >, 500);
}

static void test_values_become_placeholders(void)
{
    g_autoptr(cJSON) values =
        parse("[{'name':'unique','value':'k3j9x'},{'name':'n','value':'2'},"
              "{'name':'env.WHO','value':'name'},{'name':'none','value':''}]");
    static const char *const rows[][2] = {
        { "adak3j9x@example.test", "ada{{unique}}@example.test" },
        { "2", "{{n}}" },
        { "2 of 12", "2 of 12" },
        { "my name, renamed", "my {{env.WHO}}, renamed" },
        { "{{ name }}", "{{ name }}" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = wt_values_abstract(values, rows[i][0]);
        g_assert_cmpstr(text, ==, rows[i][1]);
    }
    g_autofree char *selector =
        wt_values_abstract_selector(values, "role=link[name=\"A name\"] >> nth=2");
    g_assert_cmpstr(selector, ==, "role=link[name=\"A {{env.WHO}}\"] >> nth=2");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/match/examples", test_examples);
    g_test_add_func("/match/order-never-decides", test_order_never_decides);
    g_test_add_func("/match/values-become-placeholders", test_values_become_placeholders);
    return g_test_run();
}
