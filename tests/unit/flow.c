/* The grammar that all steps and expectations share, on a table with one row of each shape. */
#include "../support/unit.h"

#include "flow/flow.h"

static const WtStepKind steps[] = {
    { .grammar = { .name = "reload", .form = "reload" } },
    { .grammar = { .name = "click", .form = "click:SEL", .fields = { "selector" } } },
    { .grammar = { .name = "fill", .form = "fill:SEL=VALUE", .fields = { "selector", "value" } } },
    { .grammar = { .name = "shot",
                   .form = "shot[:NAME]",
                   .json_kind = "screenshot",
                   .fields = { "name" },
                   .optional = true } },
    { .grammar = { 0 } },
};

static const WtExpectationKind expectations[] = {
    { .grammar = { .name = "text", .form = "text=TEXT", .fields = { "text" } } },
    { .grammar = { 0 } },
};

static void test_steps_become_fields(void)
{
    static const char *const rows[][2] = {
        { " Reload\r\n", "{`kind`:`reload`}" },
        { "CLICK : a:visible ", "{`kind`:`click`,`selector`:`a:visible`}" },
        { "fill:[name=q] = a=b", "{`kind`:`fill`,`value`:` a=b`,`selector`:`[name=q]`}" },
        { "fill:#q=", "{`kind`:`fill`,`value`:``,`selector`:`#q`}" },
        { "click:#row-{{id}} >> nth={{n}}",
          "{`kind`:`click`,`selector`:`#row-{{id}} >> nth={{n}}`}" },
        { "try: click:{{target}}", "{`kind`:`click`,`selector`:`{{target}}`}" },
        { "shot", "{`kind`:`screenshot`}" },
    };
    EACH_ROW(rows) {
        g_autoptr(GError) error = NULL;
        WtStep *step = wt_step_parse((*row)[0], &error);
        g_assert_no_error(error);
        g_autoptr(WtStep) copy = wt_step_copy(step);
        wt_step_free(step);
        assert_json(copy->fields, (*row)[1]);
        g_assert_cmpint(copy->optional, ==, g_str_has_prefix((*row)[0], "try:"));
        g_assert_true(g_str_has_suffix(copy->text, copy->argument));
    }
}

static void test_refusals_give_the_right_form(void)
{
    static const char *const rows[][2] = {
        { "clik:a", "unknown step \"clik:a\"; did you mean click:SEL?" },
        { "click a", "did you mean click:SEL?" },
        { "", "web-tester help steps lists them" },
        { "reload:now", "it takes no argument; the form is reload" },
        { "click:", "its argument is missing; the form is click:SEL" },
        { "fill:#q", "the form is fill:SEL=VALUE" },
        { "click:a[", "step \"click:a[\": bad selector" },
    };
    g_autoptr(GError) error = NULL;
    EACH_ROW(rows) {
        g_assert_null(wt_step_parse((*row)[0], &error));
        assert_refused(error, (*row)[1]);
    }
    /* It would hold on every page. */
    g_assert_null(wt_expectation_parse("text= ", &error));
    assert_refused(error, "the form is text=TEXT");
}

static void test_refusals_hide_the_typed_value(void)
{
    static const char *const wrong[] = { "fill:#1pw=teatime",
                                         "fill:#1pw=teatime==", "fill:[name=pw=teatime=" };
    EACH_ROW(wrong) {
        g_autoptr(GError) error = NULL;
        g_assert_null(wt_step_parse(*row, &error));
        g_assert_null(strstr(error->message, "teatime"));
    }
}

static void test_flow_keeps_texts_by_phase(void)
{
    g_autoptr(WtFlow) flow = wt_flow_new(" /cart ");
    g_assert_true(wt_flow_add_step(flow, WT_PHASE_MAIN, "try:click:a", NULL));
    g_assert_true(wt_flow_add_step(flow, WT_PHASE_AFTER, "reload", NULL));
    g_assert_true(wt_flow_add_expectation(flow, "text=a=b", NULL));
    g_autoptr(cJSON) json = wt_flow_to_json(flow);
    assert_json(
        json,
        "{`url`:`/cart`,`steps`:[`try:click:a`],`expectations`:[`text=a=b`],`after`:[`reload`]}");

    g_autoptr(GError) error = NULL;
    while (wt_flow_add_step(flow, WT_PHASE_MAIN, "reload", &error))
        g_assert_cmpuint(flow->steps->len, <=, WT_STEP_LIMIT);
    g_assert_cmpuint(flow->steps->len, ==, WT_STEP_LIMIT);
    assert_refused(error, "at most 1,000 steps");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    wt_step_kinds_add(steps);
    wt_expectation_kinds_add(expectations);
    g_test_add_func("/flow/steps-become-fields", test_steps_become_fields);
    g_test_add_func("/flow/refusals-give-the-right-form", test_refusals_give_the_right_form);
    g_test_add_func("/flow/refusals-hide-the-typed-value", test_refusals_hide_the_typed_value);
    g_test_add_func("/flow/keeps-texts-by-phase", test_flow_keeps_texts_by_phase);
    return g_test_run();
}
