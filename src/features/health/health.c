#include "features/health/health.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "features/health/audit.h"
#include "features/health/baseline.h"
#include "features/health/intended.h"
#include "features/health/site.h"
#include "features/health/verdict.h"
#include "features/health/visit.h"
#include "project/folders.h"
#include "report/document.h"
#include "report/summary.h"
#include "suite/jobs.h"
#include "suite/pages.h"

#include <glib/gstdio.h>

#define PAGE_LIMIT 500

/* One page at one size. */
typedef struct {
    WtVisit visit;
    char *stem;
    char *url;   /* where it ended, as it is shown */
    cJSON *seen; /* NULL if it was never begun */
} Job;

typedef struct {
    WtEngine *engine;
    GPtrArray *sizes;
    GPtrArray *jobs; /* page by page */
    char *axe;
    cJSON *intended;
    char *folder;
    int done;
} Check;

static void job_free(void *data)
{
    Job *job = data;
    g_free(job->stem);
    g_free(job->url);
    cJSON_Delete(job->seen);
    g_free(job);
}

static void check_clear(Check *check)
{
    g_clear_pointer(&check->jobs, g_ptr_array_unref);
    g_clear_pointer(&check->sizes, g_ptr_array_unref);
    g_free(check->axe);
    cJSON_Delete(check->intended);
    if (check->folder)
        g_rmdir(check->folder); /* fails unless it is empty */
    g_free(check->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static bool check_targets(WtEngine *engine, const char *const *urls, GError **error)
{
    guint count = g_strv_length((char **)urls);
    if (count > PAGE_LIMIT)
        return wt_fail(
            error, WT_ERROR_USAGE,
            "health takes at most %d pages, not %u; narrow them with --filter or --limit",
            PAGE_LIMIT, count);
    for (; *urls; urls++) {
        g_autoptr(WtFlow) flow = wt_flow_new(*urls);
        if (!wt_engine_check(engine, flow, error))
            return false;
    }
    return true;
}

static bool plan(Check *check, const WtHealthRequest *request, GError **error)
{
    const WtProject *project = wt_engine_get_project(check->engine);
    check->sizes = wt_health_list_sizes(
        request->viewports, wt_json_get(wt_project_get_config(project), "devices"), error);
    check->intended = check->sizes ? wt_intended_load(project, error) : NULL;
    if (!check->intended || !check_targets(check->engine, request->urls, error) ||
        !wt_audit_read_axe(project, &check->axe, error))
        return false;
    check->folder = request->folder ? g_strdup(request->folder)
                                    : wt_project_make_run_folder(project, "health-", error);
    if (!check->folder || !wt_file_make_folder(check->folder, error))
        return false;

    check->jobs = g_ptr_array_new_with_free_func(job_free);
    for (int page = 0; request->urls[page]; page++) {
        WT_EACH(const WtDevice, size, check->sizes) {
            Job *job = g_new0(Job, 1);
            g_autofree char *slug = wt_text_slug(size->name, "_+", 40);
            job->stem = g_strdup_printf("%03d-%s", page + 1, slug);
            job->visit = (WtVisit){ check->engine, request->urls[page], size,
                                    check->folder, job->stem,           check->axe };
            g_ptr_array_add(check->jobs, job);
        }
    }
    return true;
}

static WtJobStatus run_job(int index, void *data, GError **error)
{
    Check *check = data;
    Job *job = check->jobs->pdata[index];
    job->seen = wt_visit_run(&job->visit, error);
    wt_progress_update(g_atomic_int_add(&check->done, 1) + 1, (int)check->jobs->len,
                       job->visit.device->name);
    return job->seen ? WT_JOB_PASSED : WT_JOB_BROKEN;
}

static bool run_jobs(Check *check, int concurrency, GError **error)
{
    int count = (int)check->jobs->len;
    /* The checks keep a core busy, so more tabs than this only slow each other. */
    if (!concurrency)
        concurrency =
            MIN(wt_pages_concurrency(check->engine, count), (int)g_get_num_processors() + 1);
    bool ran = wt_jobs_run(
        &(WtJobs){ count, { .concurrency = concurrency }, run_job, .data = check }, error);
    if (check->done < count)
        wt_progress_update(count, count, "");
    if (!ran)
        return false;
    bool quiet = true;
    WT_EACH(Job, job, check->jobs) {
        if (quiet && !wt_interrupted() && wt_visit_needs_timing(&job->visit, job->seen))
            quiet = wt_visit_time_again(&job->visit, job->seen);
        wt_visit_judge_speed(&job->visit, job->seen);
    }
    return true;
}

/* Adds the job's sightings to findings, and returns its entry in a page's `views`. */
static cJSON *merge_job(Job *job, WtHealthFindings *findings, WtSite *site)
{
    const char *size = job->visit.device->name;
    const char *reached = wt_json_string(job->seen, "finalUrl");
    job->url =
        g_strdup(reached ? wt_health_finding_place(job->visit.engine, reached) : job->visit.target);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (wt_json_true(job->seen, "checked") || !wt_interrupted())
        WT_JSON_EACH(sighting, wt_json_get(job->seen, "findings"))
            g_ptr_array_add(keys,
                            (char *)wt_health_findings_add(findings, sighting, job->url, size));
    WT_JSON_EACH(gap, wt_json_get(job->seen, "unchecked"))
        wt_health_findings_add_unchecked(findings, gap, job->url, size);
    if (reached && wt_json_true(job->seen, "checked"))
        wt_site_add_page(site, reached);
    wt_site_add_links(site, wt_json_get(job->seen, "links"), job->url, size);

    cJSON *view =
        wt_json_new("{viewport:%s,url:%s,checked:%b,metrics?:%j,screens:[]}", size, job->url,
                    wt_json_true(job->seen, "checked"), wt_json_get(job->seen, "metrics"));
    WT_JSON_EACH(taken, wt_json_get(job->seen, "screens")) {
        cJSON *screen = wt_json_push(wt_json_get(view, "screens"), "{screenshot:%s,outlines:[]}",
                                     wt_json_text(taken, "screenshot"));
        WT_JSON_EACH(outline, wt_json_get(taken, "outlines"))
            if ((guint)wt_json_int(outline, "finding") < keys->len)
                wt_json_push(wt_json_get(screen, "outlines"), "{key:%s,box:%j}",
                             (const char *)keys->pdata[wt_json_int(outline, "finding")],
                             wt_json_get(outline, "box"));
    }
    return view;
}

static void note_failure(const Job *job, cJSON *page, WtHealthFindings *findings)
{
    bool cut_short = wt_interrupted() && !wt_json_true(job->seen, "checked");
    const char *failure = cut_short ? "interrupted" : wt_json_string(job->seen, "failure");
    if (!failure)
        return;
    g_autofree char *masked = wt_mask_text(failure);
    g_autofree char *line = wt_text_line(masked, 400);
    if (!cut_short && !wt_json_get(page, "failure"))
        wt_json_set(page, "{failure:%s}", line);
    g_autoptr(cJSON) gap = wt_json_new("{check:'all',reason:%s}", line);
    wt_health_findings_add_unchecked(findings, gap, job->visit.target, job->visit.device->name);
}

static bool collect(Check *check, cJSON *health, GError **error)
{
    g_autoptr(WtHealthFindings) findings = wt_health_findings_new();
    g_autoptr(WtSite) site = wt_site_new(check->engine);
    cJSON *pages = cJSON_AddArrayToObject(health, "pages");
    cJSON *page = NULL;
    WT_EACH(Job, job, check->jobs) {
        if (job->visit.device == check->sizes->pdata[0]) {
            page = wt_json_push(pages, "{url:%s,title:%s,views:[]}", job->visit.target,
                                wt_json_text(job->seen, "title"));
        }
        cJSON_AddItemToArray(wt_json_get(page, "views"), merge_job(job, findings, site));
        note_failure(job, page, findings);
        wt_json_set(health, "{git?:%j,axeVersion?:%j}", wt_json_get(job->seen, "git"),
                    wt_json_get(job->seen, "axeVersion"));
    }
    g_autoptr(GError) cause = NULL;
    if (!wt_interrupted() && !wt_site_check(site, findings, &cause) && !wt_interrupted())
        return wt_fail_with(error, &cause);
    wt_health_findings_finish(findings, health);
    wt_intended_apply(check->intended, wt_json_get(health, "findings"));
    return true;
}

static WtDraft *describe_call(const Check *check, const WtHealthRequest *request)
{
    g_autofree char *id = g_path_get_basename(check->folder);
    g_autofree char *now = wt_now_iso();
    cJSON *health = wt_json_new(
        "{schemaVersion:1,kind:'health',runId:%s,runDir:%s,startedAt:%s,ok:false,baseUrl:%s,"
        "failOn:%s,newOnly:%b,budgets:%J,viewports:[],problems:[],warnings:[]}",
        id, check->folder, now, wt_engine_get_base_url(check->engine),
        request->fail_on ? request->fail_on : "high", request->new_only,
        wt_visit_list_budgets(wt_engine_get_project(check->engine)));
    WT_EACH(const WtDevice, size, check->sizes)
        wt_json_push(wt_json_get(health, "viewports"), "{name:%s,width:%d,height:%d}", size->name,
                     size->width, size->height);
    WtDraft *draft = wt_draft_new(health);
    if (request->choice)
        wt_page_list_copy_warnings(request->choice, draft);
    return draft;
}

static bool write_files(const WtResult *result, const char *folder, GError **error)
{
    const cJSON *health = wt_result_get_json(result);
    g_autofree char *title = g_strconcat(wt_json_true(health, "ok") ? "PASS " : "FAIL ",
                                         wt_json_text(health, "headline"), NULL);
    g_autoptr(WtDocument) document = wt_document_new("health", title, health);
    g_autoptr(GString) verdict = g_string_new(NULL);
    wt_summary_append_terminal(verdict, result, NULL);
    wt_document_set_plain_text(document, verdict->str);
    WT_JSON_EACH(page, wt_json_get(health, "pages"))
        WT_JSON_EACH(view, wt_json_get(page, "views"))
            WT_JSON_EACH(screen, wt_json_get(view, "screens"))
                wt_document_embed(document, folder, wt_json_string(screen, "screenshot"));
    g_autofree char *data = g_build_filename(folder, "health.json", NULL);
    g_autofree char *page = g_build_filename(folder, "health.html", NULL);
    return wt_json_write(data, health, error) && wt_document_write(document, page, error);
}

WtResult *wt_health_run(WtEngine *engine, const WtHealthRequest *request, GError **error)
{
    gint64 started = g_get_monotonic_time();
    const WtProject *project = wt_engine_get_project(engine);
    g_auto(Check) check = { .engine = engine };
    if (!plan(&check, request, error))
        return NULL;
    g_autoptr(WtDraft) draft = describe_call(&check, request);
    cJSON *health = wt_draft_get_json(draft);
    if (!run_jobs(&check, request->concurrency, error) || !collect(&check, health, error))
        return NULL;
    wt_health_baseline_compare(project, health);
    wt_health_judge(draft);
    wt_json_set(health, "{durationMs:%d}", (int)((g_get_monotonic_time() - started) / 1000));
    g_autoptr(WtResult) result = wt_draft_seal(g_steal_pointer(&draft), request->rerun);
    if (!write_files(result, check.folder, error) ||
        (wt_result_is_ok(result) &&
         !wt_health_baseline_save(project, wt_result_get_json(result), error)))
        return NULL;
    return g_steal_pointer(&result);
}

static bool check_urls(const cJSON *urls, GError **error)
{
    return urls->child || wt_fail(error, WT_ERROR_USAGE, "health needs at least one URL");
}

const WtField wt_health_rule_fields[] = {
    { "urls", WT_FIELD_ARRAY, .required = true, .each = &wt_field_string, .check = check_urls },
    { "viewports", WT_FIELD_ARRAY, .each = &wt_field_string },
    { "failOn", WT_FIELD_STRING, .choices = WT_HEALTH_GATES },
    { "newOnly", .types = WT_FIELD_BOOL },
    { 0 },
};

static GStrv list_strings(const cJSON *array)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    WT_JSON_EACH(item, array)
        g_strv_builder_add(builder, item->valuestring);
    return g_strv_builder_end(builder);
}

/* The `health` command that checks what a rule does. */
static WtRerun *rerun_of_rule(const WtEngine *engine, const cJSON *rule)
{
    WtRerun *rerun = wt_rerun_new("health");
    WT_JSON_EACH(url, wt_json_get(rule, "urls"))
        wt_rerun_add_text(rerun, url->valuestring);
    WT_JSON_EACH(viewport, wt_json_get(rule, "viewports")) {
        wt_rerun_add_name(rerun, "--viewport");
        wt_rerun_add_name(rerun, viewport->valuestring);
    }
    if (wt_json_string(rule, "failOn")) {
        wt_rerun_add_name(rerun, "--fail-on");
        wt_rerun_add_name(rerun, wt_json_text(rule, "failOn"));
    }
    if (wt_json_true(rule, "newOnly"))
        wt_rerun_add_name(rerun, "--new-only");
    /* The call's other settings, such as --fail-on, would mean another thing to `health`. */
    wt_rerun_add_site(rerun, wt_engine_get_args(engine));
    return rerun;
}

WtResult *wt_health_run_rule(WtEngine *engine, const cJSON *rule, const char *folder,
                             GError **error)
{
    g_auto(GStrv) urls = list_strings(wt_json_get(rule, "urls"));
    g_auto(GStrv) viewports = list_strings(wt_json_get(rule, "viewports"));
    g_autoptr(WtRerun) rerun = rerun_of_rule(engine, rule);
    WtHealthRequest request = { .urls = (const char *const *)urls,
                                .viewports = (const char *const *)viewports,
                                .fail_on = wt_json_string(rule, "failOn"),
                                .new_only = wt_json_true(rule, "newOnly"),
                                .folder = folder,
                                .rerun = rerun };
    return wt_health_run(engine, &request, error);
}
