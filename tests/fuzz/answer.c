#include "../support/fuzz.h"

#include "base/url.h"
#include "cmd/command.h"
#include "features/assist/answer.h"
#include "features/assist/choice.h"
#include "run/engine.h"

#define PAGE "http://localhost:3000/shop/"

/* Whatever a model says, a step made of it acts on a listed element and stays on the site. */
static void check_step(const char *text)
{
    g_autoptr(WtStep) step = wt_step_parse(text, NULL);
    g_assert_nonnull(step);
    g_assert_null(wt_step_get(step, "script"));
    g_assert_null(strstr(text, "{{secret.OTHER}}"));
    if (wt_step_get(step, "selector"))
        g_assert_cmpstr(wt_step_get(step, "selector"), ==, "#only");
    if (wt_step_get(step, "url")) {
        g_autofree char *url = wt_url_resolve(PAGE, wt_step_get(step, "url"), NULL);
        g_assert_true(!url || wt_url_same_origin(url, PAGE));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!wt_step_kinds_get())
        wt_engine_set_up(wt_features);
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) answer = wt_answer_parse(text, &error);
    fuzz_check_outcome(answer, error);

    g_autoptr(cJSON) known =
        wt_json_new("{items:[{selector:'#only'},{selector:'#away',href:'//other.test'}],"
                    "values:[{name:'secret.MINE',value:'hunter2'}],origins:[%s]}",
                    PAGE);
    WtScope scope = { wt_json_get(known, "items"), wt_json_get(known, "values"),
                      wt_json_get(known, "origins"), PAGE };
    g_autofree char *step = answer ? wt_choice_make_step(&scope, answer, NULL) : NULL;
    if (step)
        check_step(step);
    g_free(answer ? wt_choice_make_expectation(&scope, answer, NULL) : NULL);
    return 0;
}
