#include "flow/action.h"
#include "flow/plan.h"

/* The tests write JSON with single quotes. */
static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    cJSON *parsed = wt_json_parse(json, text, NULL);
    g_assert_nonnull(parsed);
    return parsed;
}

static void assert_same(const cJSON *actual, const cJSON *expected)
{
    if (cJSON_Compare(actual, expected, true))
        return;
    g_autofree char *one = actual ? wt_json_print(actual) : g_strdup("nothing");
    g_autofree char *other = wt_json_print(expected);
    g_test_fail_printf("%s is not %s", one, other);
}

static void test_string_forms(void)
{
    static const char *const rows[][2] = {
        { "{'action':'goto','url':'/a?b=c'}", "goto:/a?b=c" },
        { "{'action':'click','selector':'text=Go','optional':true}", "try:click:text=Go" },
        { "{'action':'fill','selector':'[name=a]','value':'b=c '}", "fill:[name=a]=b=c{{space}}" },
        { "{'action':'fill','selector':'#a','value':''}", "fill:#a=" },
        { "{'action':'select','selector':'#role','option':'admin'}", "select:#role=admin" },
        { "{'action':'capture_value','selector':'#a','capture_as':'was'}", "capture-value:was=#a" },
        { "{'action':'expect','expect_kind':'gone','selector':'li'}", "expect:gone=li" },
        { "{'action':'expect','expect_kind':'have_value','selector':'#a','value':'{{was}}'}",
          "expect:value=#a={{was}}" },
        { "{'action':'sign_in_as','account':'admin'}", "sign-in-as:admin" },
        { "{'action':'create_account'}", "create-account" },
        { "{'action':'create_account','value':'{{inbox_address_2}}'}",
          "create-account:inbox_address_2" },
        { "{'action':'await_email','extract':'link','capture_as':'go','recipient':'inbox_address_9'"
          "}",
          "await-email:link --as go --to inbox_address_9" },
        { "{'action':'wait_until','selector':'text=Ready','deadline_s':600,'every_s':0.5,"
          "'reload':true,'fail_on':['.bad','text=It failed']}",
          "wait-until:text=Ready --deadline 600 --every 0.5 --reload --fail-on .bad "
          "--fail-on text=It failed" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(cJSON) step = parse(rows[i][0]);
        g_autofree char *text = wt_action_to_text(step, NULL);
        g_assert_cmpstr(text, ==, rows[i][1]);
        g_autoptr(cJSON) back = wt_action_from_text(text, NULL);
        assert_same(back, step);
    }
}

static void test_any_value_survives(void)
{
    static const char *const parts[] = { "a", "=", " ", "\n", ">>", "\"", "'", "[", ")", " --as" };
    static const char *const selectors[] = { "#a", "[a=\"b=c\"]", "text=it's", "form >> text=(a" };
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GString) value = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
            g_string_append(value, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        g_autoptr(cJSON) step = wt_json_new("{action:'fill',selector:%s,value:%s}",
                                            selectors[i % G_N_ELEMENTS(selectors)], value->str);
        g_autofree char *text = wt_action_to_text(step, NULL);
        g_autoptr(cJSON) back = wt_action_from_text(text, NULL);
        g_assert_cmpstr(wt_json_string(back, "value"), ==, value->str);
    }
}

static void test_plans(void)
{
    static const char *const rows[][2] = {
        { "{'steps':[{'action':'goto','url':'/a'},'click:b'],'after':null}",
          "{'url':'/a','steps':['click:b'],'session':false}" },
        { "{'requires_auth':true,'auth_label':'admin','device':'web-mobile','steps':['click:b']}",
          "{'url':'/','steps':['click:b'],'account':'admin','device':'mobile'}" },
        { "{'requires_auth':true,'auth_mode':'inline','steps':['goto:/in']}",
          "{'url':'/in','steps':[],'account':'default','session':false}" },
        { "{'url':'/a','steps':[{'action':'Expect','expect_kind':' GONE ','selector':'b'}]}",
          "{'url':'/a','steps':['expect:gone=b']}" },
        { "{'url':'/a','steps':[{'action':'check','selector':'b','value':null}]}",
          "{'url':'/a','steps':['check:b']}" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(cJSON) plan = parse(rows[i][0]);
        g_autoptr(cJSON) journey = wt_plan_to_journey(plan, NULL);
        g_autoptr(cJSON) expected = parse(rows[i][1]);
        assert_same(journey, expected);
    }
}

static void test_refusals(void)
{
    static const char *const rows[][2] = {
        { "{'steps':[{'action':'swipe'}]}", "*unknown action \"swipe\"*" },
        { "{'steps':[{'action':'click','selector':'a','force':true}]}", "*field \"force\"*" },
        { "{'steps':[{'action':'expect','expect_kind':'red','selector':'a'}]}", "*kind \"red\"*" },
        { "{'steps':[{'action':'await_third_party'}]}", "*web-tester remote*" },
        { "{'device':'ios','steps':[{'action':'launch'}]}", "*web-tester remote*" },
        { "{'steps':[{'action':'fill','selector':'a'}]}", "*needs \"value\"*" },
        { "{'steps':[{'action':'wait_until','selector':'a','deadline_s':-1}]}", "*seconds*" },
        { "{'steps':['click:a'],'after':[{'action':'create_account'}]}", "*account behind*" },
        { "{'requires_auht':true,'steps':[{'action':'goto','url':'/'}]}", "*requires_auth?" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(cJSON) plan = parse(rows[i][0]);
        g_autoptr(GError) error = NULL;
        g_autoptr(cJSON) journey = wt_plan_to_journey(plan, &error);
        if (journey || !g_pattern_match_simple(rows[i][1], error->message))
            g_test_fail_printf("%s: %s", rows[i][0], error ? error->message : "was accepted");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/action/string-forms", test_string_forms);
    g_test_add_func("/action/any-value-survives", test_any_value_survives);
    g_test_add_func("/action/plans", test_plans);
    g_test_add_func("/action/refusals", test_refusals);
    return g_test_run();
}
