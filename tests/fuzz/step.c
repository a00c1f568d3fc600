/* The input is read as a step and as an expectation, with the tables of the real program. */
#include "../support/fuzz.h"

#include "cmd/command.h"
#include "flow/placeholder.h"
#include "run/engine.h"

static bool look_up(const char *name, char **value, void *data G_GNUC_UNUSED,
                    GError **error G_GNUC_UNUSED)
{
    *value = g_strconcat("'\"\\ >> ", name, NULL);
    return true;
}

static void check_fields(cJSON *fields)
{
    g_assert_nonnull(wt_json_string(fields, "kind"));
    g_assert_true(wt_placeholders_expand_fields(fields, look_up, NULL, NULL));
    g_autofree char *printed = wt_json_print(fields);
    g_assert_true(g_utf8_validate(printed, -1, NULL));
}

static void check_step(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WtStep) step = wt_step_parse(text, &error);
    fuzz_check_outcome(step, error);
    if (!step)
        return;
    /* A saved journey holds the text, which must mean the same when it is read again. */
    g_autoptr(WtStep) saved = wt_step_parse(step->text, NULL);
    g_assert_true(saved && cJSON_Compare(saved->fields, step->fields, true));
    check_fields(step->fields);
}

static void check_expectation(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(text, &error);
    fuzz_check_outcome(expectation, error);
    if (expectation)
        check_fields(expectation->fields);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!wt_step_kinds_get())
        wt_engine_set_up(wt_features);
    g_autofree char *text = fuzz_string(data, size);
    check_step(text);
    check_expectation(text);
    return 0;
}
