/* --compare, and the page.json that every run keeps so that a later one can be compared with it. */
#include "run/feature.h"

#include "base/mask.h"
#include "features/compare/comparison.h"
#include "features/compare/inventory.h"

extern const WtFeature wt_feature_compare;

static const WtOption options[] = {
    { .name = "compare",
      .type = WT_OPT_STRING,
      .metavar = "RUN",
      .help = "Say what changed since `last` (this flow's previous run), or a run's id" },
    { 0 },
};

static bool engine_start(WtEngine *engine, void **state, GError **error)
{
    const char *name = wt_args_string(wt_engine_get_args(engine), "compare");
    if (!name || g_str_equal(name, "last"))
        return true;
    *state = wt_comparison_load(wt_engine_get_project(engine), name, error);
    return *state != NULL;
}

static void free_json(void *state)
{
    cJSON_Delete(state);
}

static bool is_comparable(const WtRun *run)
{
    return !wt_run_is_errand(run) && wt_run_get_options(run)->evidence & WT_EVIDENCE_FILES;
}

/* The state is {page}: the inventory of the page that was judged, until it is written. */
static bool run_start(WtRun *run G_GNUC_UNUSED, void **state, GError **error G_GNUC_UNUSED)
{
    *state = cJSON_CreateObject();
    return true;
}

static void flow_done(WtRun *run)
{
    if (!is_comparable(run) || !wt_run_get_page(run))
        return;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    bool whole_page = wt_run_get_options(run)->evidence & WT_EVIDENCE_FULL_PAGES;
    wt_json_set(wt_run_get_state(run, &wt_feature_compare), "{page?:%J}",
                wt_inventory_take(run, true, whole_page, &deadline, NULL));
}

/* It is masked again, since the `after` steps and the last replies may have shown more secrets. A
 * page that is frozen or gone leaves no file, and a comparison then says so. */
static void save_inventory(WtRun *run)
{
    g_autoptr(cJSON) inventory =
        cJSON_DetachItemFromObjectCaseSensitive(wt_run_get_state(run, &wt_feature_compare), "page");
    if (!inventory)
        return;
    wt_mask_json(inventory, NULL);
    char *text = wt_json_print(inventory);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    wt_run_save(run, WT_INVENTORY_FILE, bytes, NULL);
}

static bool run_judged(WtRun *run, GError **error)
{
    save_inventory(run);
    WtEngine *engine = wt_run_get_engine(run);
    if (!wt_args_has(wt_engine_get_args(engine), "compare") || wt_run_is_errand(run))
        return true;
    if (!is_comparable(run)) {
        wt_run_warn(run, "compare",
                    "--compare works on inspect and journeys; use screenshot=NAME here");
        return true;
    }
    g_autoptr(WtResult) preview = wt_draft_preview(wt_run_get_draft(run));
    const cJSON *masked = wt_result_get_json(preview);
    const cJSON *named = wt_engine_get_state(engine, &wt_feature_compare);
    g_autoptr(cJSON) previous =
        named ? NULL : wt_comparison_find_previous(wt_engine_get_project(engine), masked);
    if (!named && !previous) {
        wt_run_note(run, "nothing to compare: this flow has no earlier run");
        return true;
    }
    cJSON *comparison = wt_comparison_new(named ? named : previous, masked, error);
    if (!comparison)
        return false;
    wt_json_set(wt_run_get_result(run), "{comparison:%J}", comparison);
    g_autofree char *text = wt_comparison_print(comparison);
    wt_run_note(run, "%s", text);
    return true;
}

const WtFeature wt_feature_compare = {
    .options = options,
    .engine_start = engine_start,
    .engine_free = free_json,
    .run_start = run_start,
    .flow_done = flow_done,
    .run_judged = run_judged,
    .run_free = free_json,
};
