#include "features/journey/journeys.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/vars.h"
#include "report/html.h"
#include "result/rerun.h"

#define RUN_LIMIT 10000
#define VALUES_BYTES 60

/* One journey on one device, with one of its examples. */
typedef struct {
    const WtJourney *journey;
    const WtFlow *flow;
    const WtDevice *device;
    bool among_devices;
    int slot;
} Job;

struct WtJourneys {
    WtEngine *engine;
    WtSuite *suite;
    GPtrArray *journeys;
    GPtrArray *flows; /* one for each example */
    GPtrArray *device_lists;
    GArray *jobs;
    WtJourneysSettings settings;
};

const WtOption wt_journeys_options[] = {
    { "concurrency", WT_OPT_INT, "N", .min = 1, .max = WT_CONCURRENCY_LIMIT,
      .help = "Journeys at once (default 1)" },
    { "retries", WT_OPT_INT, "N", .max = 10,
      .help = "Run a failed journey again; a pass then counts as flaky" },
    { "repeat", WT_OPT_INT, "N", .min = 1, .max = 1000,
      .help = "Run each journey N times, and give its pass rate" },
    { .name = "fail-fast", .help = "Begin no more journeys after a failure" },
    { "video", WT_OPT_STRING, "WHEN", .choices = "on|on-failure|off",
      .help = "Which runs keep a video" },
    { 0 },
};

static WtEvidence choose_evidence(const WtArgs *args)
{
    WtEvidence evidence = wt_evidence_from_args(args, true);
    const char *video = wt_args_string(args, "video");
    if (!video || wt_args_has(args, "no-video"))
        return evidence;
    evidence &= ~(WT_EVIDENCE_VIDEO | WT_EVIDENCE_VIDEO_ON_FAILURE);
    return evidence | (g_str_equal(video, "on")           ? WT_EVIDENCE_VIDEO
                       : g_str_equal(video, "on-failure") ? WT_EVIDENCE_VIDEO_ON_FAILURE
                                                          : 0);
}

WtJourneysSettings wt_journeys_settings_from_args(const WtArgs *args)
{
    /* Journeys change the app's data, so they overlap only when asked to. */
    return (WtJourneysSettings){
        .limits = wt_job_limits_from_args(args, wt_args_int(args, "concurrency", 1)),
        .repeat = wt_args_int(args, "repeat", 0),
        .evidence = choose_evidence(args),
        .files = wt_args_list(args, "file"),
    };
}

WtJourneys *wt_journeys_new(WtEngine *engine, WtSuite *suite, WtJourneysSettings settings)
{
    WtJourneys *journeys = g_new0(WtJourneys, 1);
    journeys->engine = engine;
    journeys->suite = suite;
    journeys->settings = settings;
    journeys->journeys = g_ptr_array_new_with_free_func((GDestroyNotify)wt_journey_free);
    journeys->device_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    journeys->flows = g_ptr_array_new_with_free_func((GDestroyNotify)wt_flow_free);
    journeys->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    return journeys;
}

void wt_journeys_free(WtJourneys *journeys)
{
    g_ptr_array_unref(journeys->journeys);
    g_ptr_array_unref(journeys->device_lists);
    g_ptr_array_unref(journeys->flows);
    g_array_unref(journeys->jobs);
    g_free(journeys);
}

static bool is_quarantined(const WtJourney *journey)
{
    return wt_json_true(journey->flow->extra, "quarantined");
}

bool wt_journeys_check(WtEngine *engine, const WtJourney *journey, GError **error)
{
    if (!wt_journey_check(wt_engine_get_project(engine), journey, error))
        return false;
    if (wt_engine_check(engine, journey->flow, error))
        return true;
    g_prefix_error(error, "%s: ", journey->file->path);
    return false;
}

/* "search [2: word=jug]". A value is shown whole or not at all: the run may type it as a password,
 * and masking would not find a part of it. */
static char *name_example(const WtFlow *flow)
{
    int row = wt_json_int(flow->extra, "example");
    if (!row)
        return g_strdup(flow->name);
    g_autoptr(GString) values = g_string_new(NULL);
    WT_JSON_EACH(value, wt_json_first(wt_json_get(flow->extra, "examples"))) {
        if (!wt_flow_mentions(flow, value->string))
            continue;
        g_autofree char *masked = wt_mask_text(wt_vars_find(flow, NULL, value->string).text);
        g_autofree char *line = wt_text_line(masked, G_MAXINT);
        bool fits = values->len + strlen(value->string) + strlen(line) <= VALUES_BYTES;
        if (fits && g_str_equal(line, masked))
            g_string_append_printf(values, "%s%s=%s", values->len ? ", " : ": ", value->string,
                                   line);
    }
    return g_strdup_printf("%s [%d%s]", flow->name, row, values->str);
}

/* An entry for each time that --repeat asks for. */
static void add_entries(WtJourneys *journeys, Job job, const cJSON *fields)
{
    const WtFlow *flow = job.flow;
    int times = journeys->settings.repeat;
    g_autofree char *title = name_example(flow);
    for (int time = 1; time <= MAX(times, 1); time++) {
        cJSON *entry = fields ? cJSON_Duplicate(fields, true) : cJSON_CreateObject();
        wt_json_set(entry, "{description?:%s,groups?:%j,device?:%s,example?:%j}",
                    wt_json_string(flow->extra, "description"), wt_json_get(flow->extra, "groups"),
                    job.among_devices || flow->device ? job.device->name : NULL,
                    wt_json_get(flow->extra, "example"));
        if (is_quarantined(job.journey))
            wt_json_set(entry, "{quarantined:true}");
        if (times)
            wt_json_set(entry, "{repeat:{of:%s,time:%d}}", title, time);
        g_autofree char *name = times ? g_strdup_printf("%s #%d", title, time) : g_strdup(title);
        if (!g_str_equal(name, flow->name))
            wt_json_set(entry, "{journey:%s}", flow->name);
        job.slot = wt_suite_add(journeys->suite, "journey", name, entry);
        if (job.slot >= 0)
            g_array_append_val(journeys->jobs, job);
    }
}

static bool add_flow(WtJourneys *journeys, const WtJourney *journey, const WtFlow *flow,
                     const cJSON *fields, GError **error)
{
    /* A quarantined journey that lacks a secret fails by itself, and stops no other. */
    if (!wt_engine_check(journeys->engine, flow, is_quarantined(journey) ? NULL : error) &&
        !is_quarantined(journey)) {
        g_prefix_error(error, "%s: ", journey->file->path);
        return false;
    }
    GPtrArray *devices = wt_engine_list_devices(journeys->engine, flow, error);
    if (!devices)
        return false;
    g_ptr_array_add(journeys->device_lists, devices);
    WT_EACH(const WtDevice, device, devices)
        add_entries(journeys, (Job){ journey, flow, device, devices->len > 1, -1 }, fields);
    return journeys->jobs->len <= RUN_LIMIT ||
           wt_fail(error, WT_ERROR_USAGE, "a suite may have at most 10,000 runs");
}

bool wt_journeys_add(WtJourneys *journeys, WtJourney *journey, const cJSON *fields, GError **error)
{
    g_ptr_array_add(journeys->journeys, journey);
    if (!wt_journey_check(wt_engine_get_project(journeys->engine), journey, error))
        return false;
    int rows = wt_flow_count_examples(journey->flow);
    if (!rows || wt_json_get(journey->flow->extra, "example"))
        return add_flow(journeys, journey, journey->flow, fields, error);
    for (int row = 1; row <= rows; row++) {
        WtFlow *flow = wt_flow_copy_example(journey->flow, row);
        g_ptr_array_add(journeys->flows, flow);
        if (!add_flow(journeys, journey, flow, fields, error))
            return false;
    }
    return true;
}

static WtRerun *make_rerun(const WtJourneys *journeys, const Job *job)
{
    const WtArgs *args = wt_engine_get_args(journeys->engine);
    WtRerun *rerun = wt_rerun_new("journey");
    const char *path = job->journey->file->path;
    bool by_file = g_strv_contains(journeys->settings.files, path);
    if (by_file)
        wt_rerun_add_name(rerun, "--file");
    wt_rerun_add_name(rerun, by_file ? path : job->journey->flow->name);
    wt_rerun_add_settings(rerun, args);
    wt_rerun_add_flags(rerun, args, (const char *[]){ "step", "steps-file", "expect", NULL });
    if (wt_json_get(job->flow->extra, "example")) {
        g_autofree char *row = wt_json_print(wt_json_get(job->flow->extra, "example"));
        wt_rerun_add_name(rerun, "--example");
        wt_rerun_add_name(rerun, row);
    }
    if (job->among_devices) {
        wt_rerun_add_name(rerun, "--device");
        wt_rerun_add_name(rerun, job->device->name);
    }
    return rerun;
}

/* Runs it once, and records what happened. */
static WtJobStatus attempt(int index, void *data, GError **error)
{
    WtJourneys *journeys = data;
    const Job *job = &g_array_index(journeys->jobs, Job, index);
    g_autofree char *folder = wt_suite_entry_path(journeys->suite, job->slot);
    g_autoptr(WtRerun) rerun = make_rerun(journeys, job);
    WtRunOptions options = { .purpose = WT_PURPOSE_SUITE_JOURNEY,
                             .evidence = journeys->settings.evidence,
                             .folder = folder,
                             .device = job->device,
                             .rerun = rerun };
    g_autoptr(WtResult) result = wt_engine_run(journeys->engine, job->flow, &options, error);
    bool broken = !result || !wt_html_write_report(result, error);
    if (broken)
        wt_suite_record_error(journeys->suite, job->slot, *error);
    else
        wt_suite_record(journeys->suite, job->slot, result, NULL);

    WtExit status = broken ? wt_error_exit_status(*error) : wt_result_exit_status(result);
    if (is_quarantined(job->journey) && wt_quarantine_excuses(status))
        return WT_JOB_EXCUSED;
    if (broken)
        return WT_JOB_BROKEN;
    return status == WT_EXIT_PASS ? WT_JOB_PASSED : WT_JOB_FAILED;
}

bool wt_journeys_run(WtJourneys *journeys, GError **error)
{
    WtJobs jobs = { .count = (int)journeys->jobs->len,
                    .limits = journeys->settings.limits,
                    .attempt = attempt,
                    .data = journeys };
    return wt_jobs_run(&jobs, error);
}
