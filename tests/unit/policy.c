#include "../support/unit.h"

#include "flow/policy.h"

#define DEFAULTS                                                                                   \
    "`build-errors`,`stale-code`,`server-errors`,`document-4xx`,`wrong-page`,`missing-code`,`"     \
    "page-errors`,"                                                                                \
    "`caught-errors`,`late-errors`,`loops`,`http-5xx`,`lost-writes`,`pending-requests`,"           \
    "`broken-downloads`,`blank-page`"

static void test_fail_on_adds_unless_it_says_none(void)
{
    static const char *const rows[][2] = {
        { "", "[" DEFAULTS "]" },
        { " Console-Errors , 4xx,", "[" DEFAULTS ",`http-4xx`,`console-errors`]" },
        { "none", "[]" },
        { "overflow,NONE", "[`overflow`]" },
    };
    EACH_ROW(rows) {
        g_autoptr(WtPolicy) policy = wt_policy_new();
        g_assert_true(wt_policy_fail_on(policy, (*row)[0], NULL));
        g_autoptr(cJSON) failing = wt_policy_list_failing(policy);
        assert_json(failing, (*row)[1]);
    }
}

static void test_allow_excuses_only_what_it_names(void)
{
    g_autoptr(WtPolicy) policy = wt_policy_new();
    g_assert_true(wt_policy_allow(policy, "5xx=/ads?id=1", NULL));
    g_assert_true(wt_policy_allow(policy, "overflow", NULL));
    g_assert_true(wt_policy_excuses(policy, WT_KIND_HTTP_5XX, "GET /ads?id=1 500"));
    g_assert_false(wt_policy_excuses(policy, WT_KIND_HTTP_5XX, "GET /cart 500"));
    g_assert_false(wt_policy_excuses(policy, WT_KIND_HTTP_4XX, "GET /ads?id=1 404"));
    g_assert_true(wt_policy_excuses(policy, WT_KIND_OVERFLOW, "anything"));

    g_autoptr(GError) error = NULL;
    g_assert_false(wt_policy_allow(policy, "page-errors= ", &error));
    assert_refused(error, "no text after");
    g_assert_false(wt_policy_allow(policy, "page-error", &error));
    assert_refused(error, "did you mean page-errors?");
    g_assert_false(wt_policy_fail_on(policy, "overflow,all", &error));
    assert_refused(error, "the kinds are build-errors, ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/policy/fail-on-adds-unless-it-says-none",
                    test_fail_on_adds_unless_it_says_none);
    g_test_add_func("/policy/allow-excuses-only-what-it-names",
                    test_allow_excuses_only_what_it_names);
    return g_test_run();
}
