#include "flow/step.h"

#include "base/text.h"
#include "flow/selector.h"

static GPtrArray *kinds;

void wt_step_kinds_add(const WtStepKind *table)
{
    kinds = kinds ? kinds : g_ptr_array_new();
    for (; table && table->grammar.name; table++)
        g_ptr_array_add(kinds, (void *)table);
}

const GPtrArray *wt_step_kinds_get(void)
{
    return kinds;
}

/* Spaces at the end of a text to type are a part of it. */
static void trim_end(WtStep *step)
{
    const char *name = step->kind->grammar.fields[1];
    bool types = !g_strcmp0(name, "value") && !g_str_equal(step->kind->grammar.name, "select");
    char *end = step->text + strlen(step->text);
    while (end > step->argument && g_ascii_isspace(end[-1]) && !(types && end[-1] == ' '))
        *--end = '\0';
}

WtStep *wt_step_parse(const char *text, GError **error)
{
    g_autoptr(WtStep) step = g_new0(WtStep, 1);
    step->text = g_strchug(g_utf8_make_valid(text, -1));
    if (!strchr(step->text, '='))
        g_strchomp(step->text);
    const char *rest = step->text;
    for (; g_ascii_strncasecmp(rest, "try:", 4) == 0; rest += 4 + strspn(rest + 4, " "))
        step->optional = true;
    const WtGrammar *grammar = wt_grammar_find(kinds, "step", rest, ':', &step->argument, error);
    if (!grammar)
        return NULL;
    step->kind = (const WtStepKind *)grammar;
    trim_end(step);
    step->argument += strspn(step->argument, " ");
    step->fields = wt_grammar_parse(grammar, step->argument, error);
    if (step->fields)
        return g_steal_pointer(&step);
    /* What follows the selector may be a password that no run has had the chance to mask. */
    bool typed = !g_strcmp0(grammar->fields[1], "value") && strchr(step->argument, '=');
    if (typed) {
        const char *end = wt_selector_find_end(step->argument);
        step->text[(end ? end : strchr(step->argument, '=')) + 1 - step->text] = '\0';
    }
    /* So may the values of `use:`, and the body of `api:`. */
    bool has_values = g_str_equal(grammar->name, "use") || g_str_equal(grammar->name, "api");
    char *values = has_values ? strpbrk(step->text, "={") : NULL;
    if (values)
        values[1] = '\0';
    g_autofree char *shown = wt_text_line(step->text, 120);
    g_prefix_error(error, "step \"%s%s\": ", shown, typed || values ? "…" : "");
    return NULL;
}

WtStep *wt_step_copy(const WtStep *step)
{
    WtStep *copy = g_memdup2(step, sizeof *step);
    copy->text = g_strdup(step->text);
    copy->argument = copy->text + (step->argument - step->text);
    copy->fields = cJSON_Duplicate(step->fields, true);
    copy->from = cJSON_Duplicate(step->from, true);
    return copy;
}

void wt_step_free(WtStep *step)
{
    g_free(step->text);
    cJSON_Delete(step->fields);
    cJSON_Delete(step->from);
    g_free(step);
}
