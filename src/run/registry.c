#include "run/internal.h"
#include "run/steps/steps.h"

static GPtrArray *features;

void wt_engine_set_up(const WtFeature *const *given)
{
    static const WtStepKind *const tables[] = {
        wt_navigation_steps, wt_pointer_steps, wt_scroll_steps, wt_field_steps, wt_key_steps,
        wt_file_steps,       wt_wait_steps,    wt_look_steps,   wt_page_steps,  wt_data_steps
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        wt_step_kinds_add(tables[i]);
    wt_expectation_kinds_add(wt_built_in_expectations);
    features = g_ptr_array_new();
    for (; *given; given++)
        g_ptr_array_add(features, (void *)*given);

    WT_EACH(const WtFeature, feature, features) {
        wt_step_kinds_add(feature->steps);
        wt_expectation_kinds_add(feature->expectations);
    }
}

const GPtrArray *wt_features_get(void)
{
    return features;
}

void wt_engine_list_option_tables(GPtrArray *tables)
{
    g_ptr_array_add(tables, (void *)wt_project_options);
    g_ptr_array_add(tables, (void *)wt_engine_options);
    WT_EACH(const WtFeature, feature, features)
        if (feature->options)
            g_ptr_array_add(tables, (void *)feature->options);
}

void *wt_engine_get_state(const WtEngine *engine, const WtFeature *feature)
{
    return g_hash_table_lookup(engine->states, feature);
}

void *wt_run_get_state(const WtRun *run, const WtFeature *feature)
{
    return g_hash_table_lookup(run->states, feature);
}
