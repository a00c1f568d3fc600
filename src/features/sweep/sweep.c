#include "features/sweep/sweep.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/route.h"
#include "run/recipe.h"
#include "suite/pool.h"

/* One page may lose its browser as it starts. More in a row mean that none can run. */
#define ERRORS_IN_A_ROW 3

const WtOption wt_sweep_options[] = {
    { .name = "pack",
      .type = WT_OPT_LIST,
      .metavar = "NAME",
      .complete = "pack",
      .common = true,
      .help = "Check every page with a pack of expectations" },
    { .name = "expect",
      .type = WT_OPT_LIST,
      .metavar = "EXPECTATION",
      .complete = "expectation",
      .common = true,
      .help = "What must hold on every page" },
    { .name = "step",
      .type = WT_OPT_LIST,
      .metavar = "STEP",
      .complete = "step",
      .help = "A step to take on every page first" },
    { .name = "persist",
      .type = WT_OPT_INT,
      .metavar = "MS",
      .max = WT_HOUR_MS,
      .help = "Expectations must go on holding for this long" },
    { .name = "retries",
      .type = WT_OPT_INT,
      .metavar = "N",
      .max = 10,
      .help = "Try a failed page again; a pass then is flaky" },
    { .name = "fail-fast", .help = "Start no more pages after a failure" },
    { 0 },
};

typedef struct {
    const WtListedPage *page;
    int slot;
} Job;

typedef struct {
    const WtPageList *list;
    const WtArgs *args;
    WtSuite *suite;
    GArray *jobs;
    GMutex lock; /* for what follows */
    int errors_in_a_row;
    bool any_result;
    GError *error;
    cJSON *fail_on;
} Sweep;

static bool has_string(const cJSON *array, const char *text)
{
    WT_JSON_EACH(item, array)
        if (g_str_equal(item->valuestring, text))
            return true;
    return false;
}

/* The names of the call's packs, then of the page's if there is one. */
static cJSON *list_packs(const WtPageList *list, const WtListedPage *page, GError **error)
{
    g_autoptr(cJSON) names = cJSON_CreateArray();
    const WtArgs *args = wt_engine_get_args(list->engine);
    for (const char *const *typed = wt_args_list(args, "pack"); *typed; typed++) {
        g_auto(GStrv) parts = g_strsplit(**typed ? *typed : " ", ",", 0);
        for (char **part = parts; *part; part++) {
            const cJSON *pack = wt_packs_find(list->packs, *part, error);
            if (!pack)
                return NULL;
            if (!has_string(names, pack->string))
                wt_json_push(names, "%s", pack->string);
        }
    }
    WT_EACH(const char, name, page ? page->packs : NULL)
        if (!has_string(names, name))
            wt_json_push(names, "%s", name);
    return g_steal_pointer(&names);
}

static WtFlow *make_flow(const WtPageList *list, const WtListedPage *page, GError **error)
{
    g_autoptr(WtFlow) flow = wt_flow_new(page ? page->target : "/");
    g_autoptr(cJSON) packs = list_packs(list, page, error);
    if (!packs || !wt_flow_apply_args(flow, wt_engine_get_args(list->engine), error))
        return NULL;
    WT_JSON_EACH(name, packs)
        if (!wt_packs_apply(list->packs, name->valuestring, flow, error))
            return NULL;
    return g_steal_pointer(&flow);
}

static bool check_page(const WtPageList *list, const WtListedPage *page, GError **error)
{
    g_autoptr(WtFlow) flow = make_flow(list, page, error);
    return flow && wt_engine_check(list->engine, flow, error);
}

bool wt_sweep_check(const WtPageList *list, GError **error)
{
    if (!check_page(list, NULL, error))
        return false;
    WT_EACH(const WtListedPage, page, list->pages)
        if ((page->packs->len || strstr(page->target, "{{")) && !check_page(list, page, error))
            return false;
    return true;
}

static int count_responses(const cJSON *result, int hundreds)
{
    int count = 0;
    WT_JSON_EACH(entry, wt_json_get(result, "network.entries"))
        count += wt_json_int(entry, "status") / 100 == hundreds;
    return count;
}

/* With an expired login every page would pass as the sign-in form. */
static void warn_of_sign_in(cJSON *result, const WtListedPage *page)
{
    const char *final_url = wt_json_text(result, "finalUrl");
    if (wt_json_first(wt_json_get(result, "steps")) || !wt_route_met_sign_in(page->url, final_url))
        return;
    g_autofree char *template = wt_route_template(final_url);
    g_autofree char *message =
        g_strdup_printf("led to the sign-in page %s, which was checked in its place", template);
    wt_json_push(wt_json_ensure_array(result, "warnings"),
                 "{kind:'sign-in',message:%s,count:1,details:[]}", message);
}

/* Writes the page's JSON, which is its run's result and more, and records it. */
static bool record(Sweep *sweep, const Job *job, const char *stem, cJSON *result, GError **error)
{
    warn_of_sign_in(result, job->page);
    g_autofree char *url = wt_mask_text(job->page->target);
    const cJSON *attrs = wt_json_get(result, "final.attrs");
    wt_json_set(result, "{url:%s,packs:%J,status:%j,triggers:%j,attrs:%J}", url,
                list_packs(sweep->list, job->page, NULL), wt_json_get(result, "status"),
                wt_json_get(result, "verdictTriggers"),
                attrs ? cJSON_Duplicate(attrs, true) : cJSON_CreateArray());
    g_autofree char *path = g_strconcat(stem, ".json", NULL);
    if (!wt_json_write(path, result, error))
        return false;
    g_autofree char *name = g_path_get_basename(path);
    cJSON *fields = wt_json_new(
        "{status:%j,triggers:%j,expectations:%j,pageErrors:%d,consoleErrors:%d,http4xx:%d,"
        "http5xx:%d,detailJson:%s,rerun?:%s}",
        wt_json_get(result, "status"), wt_json_get(result, "triggers"),
        wt_json_get(result, "expectations"), cJSON_GetArraySize(wt_json_get(result, "pageErrors")),
        wt_json_int(result, "console.totals.error"), count_responses(result, 4),
        count_responses(result, 5), name,
        wt_json_true(result, "ok") ? NULL : wt_json_string(result, "rerun"));
    wt_suite_record(sweep->suite, job->slot, result, fields);
    return true;
}

static cJSON *attempt(Sweep *sweep, const Job *job, GError **error)
{
    g_autoptr(WtFlow) flow = make_flow(sweep->list, job->page, error);
    if (!flow)
        return NULL;
    g_autofree char *stem = wt_suite_entry_path(sweep->suite, job->slot);
    g_autofree char *picture = g_path_get_basename(stem);
    const WtRunOptions options = { .folder = wt_suite_get_folder(sweep->suite),
                                   .picture = picture,
                                   .rerun = "",
                                   .reuse_tab = true,
                                   .in_suite = true };
    g_autoptr(cJSON) result = wt_engine_run(sweep->list->engine, flow, &options, error);
    if (!result)
        return NULL;
    /* Only now, since the run may have learned a password. */
    g_autofree char *rerun = wt_recipe_inspect(flow, sweep->args, true);
    wt_json_set(result, "{rerun:%s}", rerun);
    return record(sweep, job, stem, result, error) ? g_steal_pointer(&result) : NULL;
}

/* Whether the sweep can go on. */
static bool take_note(Sweep *sweep, const cJSON *result, const GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sweep->lock);
    if (result && !sweep->fail_on)
        sweep->fail_on = cJSON_Duplicate(wt_json_get(result, "failOn"), true);
    sweep->any_result |= result != NULL;
    sweep->errors_in_a_row = result ? 0 : sweep->errors_in_a_row + 1;
    if (!result && !sweep->error && !wt_error_is(error, WT_ERROR_INTERRUPTED) &&
        (!sweep->any_result || sweep->errors_in_a_row >= ERRORS_IN_A_ROW))
        sweep->error = g_error_copy(error);
    return !sweep->error;
}

static bool run_job(int index, void *data)
{
    Sweep *sweep = data;
    const Job *job = &g_array_index(sweep->jobs, Job, index);
    for (int left = wt_args_int(sweep->args, "retries", 0); left >= 0; left--) {
        g_autoptr(GError) error = NULL;
        g_autoptr(cJSON) result = attempt(sweep, job, &error);
        if (!result)
            wt_suite_record_error(sweep->suite, job->slot, error);
        if (!take_note(sweep, result, error) || wt_interrupted())
            return false;
        if (wt_json_true(result, "ok"))
            return true;
    }
    return !wt_args_has(sweep->args, "fail-fast");
}

static GArray *add_entries(const WtPageList *list, WtSuite *suite)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    WT_EACH(const WtListedPage, page, list->pages) {
        g_autofree char *name = wt_mask_text(page->target);
        cJSON *fields = wt_json_new("{url:%s,packs:%J}", name, list_packs(list, page, NULL));
        if (page->fields)
            wt_json_set(fields, "%j", page->fields);
        Job job = { page, wt_suite_add(suite, "page", name, fields) };
        if (job.slot >= 0)
            g_array_append_val(jobs, job);
    }
    return jobs;
}

bool wt_sweep_run(const WtPageList *list, WtSuite *suite, GError **error)
{
    g_autoptr(GArray) jobs = add_entries(list, suite);
    Sweep sweep = {
        .list = list, .args = wt_engine_get_args(list->engine), .suite = suite, .jobs = jobs
    };
    int concurrency = wt_pages_concurrency(list->engine, (int)jobs->len);
    g_mutex_init(&sweep.lock);
    wt_pool_each((int)jobs->len, concurrency, run_job, &sweep);
    g_mutex_clear(&sweep.lock);

    cJSON *json = wt_suite_get_json(suite);
    if (wt_json_is(json, "kind", "sweep"))
        wt_json_set(json, "{concurrency:%d,failOn:%J,packs:%J}", concurrency,
                    sweep.fail_on ? g_steal_pointer(&sweep.fail_on) : cJSON_CreateArray(),
                    list_packs(list, NULL, NULL));
    cJSON_Delete(sweep.fail_on);
    WT_JSON_EACH(warning, list->warnings)
        wt_json_push(wt_json_get(json, "warnings"), "%j", warning);
    return !sweep.error || wt_fail_with(error, &sweep.error);
}
