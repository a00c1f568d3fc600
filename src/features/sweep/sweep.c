#include "features/sweep/sweep.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/route.h"
#include "report/html.h"
#include "result/rerun.h"
#include "run/run.h"
#include "suite/jobs.h"

/* A page may lose its browser as it starts. More than this in a row mean that none can run. */
#define BREAKS_FORGIVEN 2

const WtOption wt_sweep_options[] = {
    { .name = "pack",
      .type = WT_OPT_LIST,
      .metavar = "NAME",
      .complete = "pack",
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
    const WtPageList *list;
    const WtListedPage *page;
    int slot;
} Job;

typedef struct {
    WtSuite *suite;
    GArray *jobs;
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

/* A page's JSON is its run's result, with these members too. */
static void describe_page(WtRun *run, void *data)
{
    const Job *job = data;
    cJSON *json = wt_run_get_result(run);
    wt_json_set(json, "{url:%s,packs:%J,triggers:%j,attrs:%j}", job->page->target,
                list_packs(job->list, job->page, NULL), wt_json_get(json, "verdictTriggers"),
                wt_json_get(json, "final.attrs"));
}

/* Writes the page's JSON and, if it failed, its report; and records it. */
static bool record(WtSuite *suite, int slot, const char *stem, const WtResult *result,
                   GError **error)
{
    const cJSON *json = wt_result_get_json(result);
    g_autofree char *path = g_strconcat(stem, ".json", NULL);
    g_autofree char *page = wt_result_is_ok(result) ? NULL : g_strconcat(stem, ".html", NULL);
    if (!wt_json_write(path, json, error) || (page && !wt_html_write_run(result, page, error)))
        return false;
    g_autofree char *report = page ? g_path_get_basename(page) : NULL;
    g_autofree char *name = g_path_get_basename(path);
    cJSON *fields = wt_json_new(
        "{status:%j,triggers:%j,expectations:%j,pageErrors:%d,consoleErrors:%d,http4xx:%d,"
        "http5xx:%d,detailJson:%s,report?:%s}",
        wt_json_get(json, "status"), wt_json_get(json, "triggers"),
        wt_json_get(json, "expectations"), cJSON_GetArraySize(wt_json_get(json, "pageErrors")),
        wt_json_int(json, "console.totals.error"), count_responses(json, 4),
        count_responses(json, 5), name, report);
    wt_suite_record(suite, slot, result, fields);
    return true;
}

static bool has_baseline(const WtFlow *flow)
{
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        if (wt_json_is(expectation->fields, "kind", "screenshot"))
            return true;
    WT_EACH(const WtStep, step, flow->steps)
        if (wt_json_is(step->fields, "expectation.kind", "screenshot"))
            return true;
    return false;
}

static WtResult *run_page(WtSuite *suite, Job *job, GError **error)
{
    WtEngine *engine = job->list->engine;
    g_autoptr(WtFlow) flow = make_flow(job->list, job->page, error);
    if (!flow)
        return NULL;
    g_autofree char *stem = wt_suite_entry_path(suite, job->slot);
    g_autofree char *picture = g_path_get_basename(stem);
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_flow(flow, wt_engine_get_args(engine));
    /* A swept page has baselines of its own, which `inspect` would not find. */
    if (has_baseline(flow))
        wt_rerun_set_command(rerun, "sweep");
    const WtRunOptions options = { .purpose = WT_PURPOSE_SWEEP_PAGE,
                                   .folder = wt_suite_get_folder(suite),
                                   .picture = picture,
                                   .rerun = rerun,
                                   .judged = describe_page,
                                   .data = job };
    g_autoptr(WtResult) result = wt_engine_run(engine, flow, &options, error);
    return result && record(suite, job->slot, stem, result, error) ? g_steal_pointer(&result)
                                                                   : NULL;
}

static WtJobStatus attempt(int index, void *data, GError **error)
{
    const Sweep *sweep = data;
    Job *job = &g_array_index(sweep->jobs, Job, index);
    g_autoptr(WtResult) result = run_page(sweep->suite, job, error);
    if (result)
        return wt_result_is_ok(result) ? WT_JOB_PASSED : WT_JOB_FAILED;
    wt_suite_record_error(sweep->suite, job->slot, *error);
    return WT_JOB_BROKEN;
}

static GArray *add_entries(const WtPageList *list, WtSuite *suite)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    WT_EACH(const WtListedPage, page, list->pages) {
        g_autofree char *name = wt_mask_text(page->target);
        cJSON *fields = wt_json_new("{url:%s,packs:%J}", name, list_packs(list, page, NULL));
        if (page->fields)
            wt_json_set(fields, "%j", page->fields);
        Job job = { list, page, wt_suite_add(suite, "page", name, fields) };
        if (job.slot >= 0)
            g_array_append_val(jobs, job);
    }
    return jobs;
}

bool wt_sweep_run(const WtPageList *list, WtSuite *suite, GError **error)
{
    g_autoptr(GArray) pages = add_entries(list, suite);
    int concurrency = wt_pages_concurrency(list->engine, (int)pages->len);
    cJSON *json = wt_suite_get_json(suite);
    if (wt_json_is(json, "kind", "sweep"))
        wt_json_set(json, "{concurrency:%d,failOn:%J,packs:%J}", concurrency,
                    wt_engine_list_failing_kinds(list->engine), list_packs(list, NULL, NULL));
    wt_page_list_copy_warnings(list, wt_suite_get_draft(suite));
    WtJobs jobs = { .count = (int)pages->len,
                    .limits =
                        wt_job_limits_from_args(wt_engine_get_args(list->engine), concurrency),
                    .attempt = attempt,
                    .data = &(Sweep){ suite, pages },
                    .breaks_forgiven = BREAKS_FORGIVEN };
    return wt_jobs_run(&jobs, error);
}
