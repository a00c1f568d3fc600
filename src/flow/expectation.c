#include "flow/expectation.h"

#include "base/text.h"

static GPtrArray *kinds;

void wt_expectation_kinds_add(const WtExpectationKind *table)
{
    kinds = kinds ? kinds : g_ptr_array_new();
    for (; table && table->grammar.name; table++)
        g_ptr_array_add(kinds, (void *)table);
}

const GPtrArray *wt_expectation_kinds_get(void)
{
    return kinds;
}

WtExpectation *wt_expectation_parse(const char *text, GError **error)
{
    g_autoptr(WtExpectation) expectation = g_new0(WtExpectation, 1);
    expectation->text = g_strstrip(g_utf8_make_valid(text, -1));
    const char *argument;
    const WtGrammar *grammar =
        wt_grammar_find(kinds, "expectation", expectation->text, '=', &argument, error);
    if (!grammar)
        return NULL;
    expectation->kind = (const WtExpectationKind *)grammar;
    expectation->fields = wt_grammar_parse(grammar, argument + strspn(argument, " "), error);
    if (expectation->fields)
        return g_steal_pointer(&expectation);
    g_autofree char *shown = wt_text_line(expectation->text, 120);
    g_prefix_error(error, "expectation \"%s\": ", shown);
    return NULL;
}

void wt_expectation_free(WtExpectation *expectation)
{
    g_free(expectation->text);
    cJSON_Delete(expectation->fields);
    g_free(expectation);
}
