#include "features/journey/journeys.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "report/html.h"
#include "run/recipe.h"
#include "suite/pool.h"

#include <stdatomic.h>

/* One journey on one device. */
typedef struct {
    const WtJourney *journey;
    const WtDevice *device;
    bool among_devices;
    int slot;
} Job;

struct WtJourneys {
    WtEngine *engine;
    WtSuite *suite;
    GPtrArray *journeys;
    GPtrArray *device_lists;
    GArray *jobs;
    _Atomic(GError *) error; /* the first */
};

const WtOption wt_journeys_options[] = {
    { "concurrency", WT_OPT_INT, "N", .min = 1, .max = WT_CONCURRENCY_LIMIT,
      .help = "Journeys at once (default 1)" },
    { "retries", WT_OPT_INT, "N", .max = 10,
      .help = "Run a failed journey again; a pass then counts as flaky" },
    { .name = "fail-fast", .help = "Begin no more journeys after a failure" },
    { "video", WT_OPT_STRING, "WHEN", .choices = "on|on-failure|off",
      .help = "Which runs keep a video" },
    { 0 },
};

WtEvidence wt_journeys_choose_evidence(const WtArgs *args)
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

WtJourneys *wt_journeys_new(WtEngine *engine, WtSuite *suite)
{
    WtJourneys *journeys = g_new0(WtJourneys, 1);
    journeys->engine = engine;
    journeys->suite = suite;
    journeys->journeys = g_ptr_array_new_with_free_func((GDestroyNotify)wt_journey_free);
    journeys->device_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    journeys->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    return journeys;
}

void wt_journeys_free(WtJourneys *journeys)
{
    g_ptr_array_unref(journeys->journeys);
    g_ptr_array_unref(journeys->device_lists);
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

bool wt_journeys_add(WtJourneys *journeys, WtJourney *journey, const cJSON *fields, GError **error)
{
    g_ptr_array_add(journeys->journeys, journey);
    const WtFlow *flow = journey->flow;
    /* A quarantined journey that lacks a secret fails by itself, and stops no other. */
    bool runnable = is_quarantined(journey)
                        ? wt_journey_check(wt_engine_get_project(journeys->engine), journey, error)
                        : wt_journeys_check(journeys->engine, journey, error);
    GPtrArray *devices = runnable ? wt_engine_list_devices(journeys->engine, flow, error) : NULL;
    if (!devices)
        return false;
    g_ptr_array_add(journeys->device_lists, devices);
    WT_EACH(const WtDevice, device, devices) {
        cJSON *entry = fields ? cJSON_Duplicate(fields, true) : cJSON_CreateObject();
        wt_json_set(entry, "{description?:%s,groups?:%j,device?:%s}",
                    wt_json_string(flow->extra, "description"), wt_json_get(flow->extra, "groups"),
                    devices->len > 1 || flow->device ? device->name : NULL);
        if (is_quarantined(journey))
            wt_json_set(entry, "{quarantined:true}");
        Job job = { journey, device, devices->len > 1,
                    wt_suite_add(journeys->suite, "journey", flow->name, entry) };
        if (job.slot >= 0)
            g_array_append_val(journeys->jobs, job);
    }
    return true;
}

static char *write_rerun(const WtArgs *args, const Job *job)
{
    GString *command = g_string_new("web-tester journey");
    const char *path = job->journey->file->path;
    if (g_strv_contains(wt_args_list(args, "file"), path))
        wt_recipe_add_flag(command, "file", path);
    else
        wt_recipe_add_word(command, job->journey->flow->name);
    wt_recipe_add_setting(command, args);
    static const char *const additions[] = { "step", "steps-file", "expect", NULL };
    WT_EACH(const WtFlag, flag, wt_args_flags(args)) {
        g_autofree char *value = wt_mask_text(flag->value);
        if (g_strv_contains(additions, flag->option->name))
            wt_recipe_add_flag(command, flag->option->name, value);
    }
    if (job->among_devices)
        wt_recipe_add_flag(command, "device", job->device->name);
    return g_string_free(command, FALSE);
}

/* Runs it once, and records what happened. */
static WtExit attempt(WtJourneys *journeys, const Job *job, GError **error)
{
    const WtArgs *args = wt_engine_get_args(journeys->engine);
    g_autofree char *folder = wt_suite_entry_path(journeys->suite, job->slot);
    g_autofree char *rerun = write_rerun(args, job);
    WtRunOptions options = { .evidence = wt_journeys_choose_evidence(args),
                             .folder = folder,
                             .device = job->device,
                             .rerun = rerun,
                             .in_suite = true };
    g_autoptr(cJSON) result = wt_engine_run(journeys->engine, job->journey->flow, &options, error);
    if (!result || !wt_html_write_report(result, folder, error)) {
        wt_suite_record_error(journeys->suite, job->slot, *error);
        return wt_error_exit_status(*error);
    }
    wt_suite_record(journeys->suite, job->slot, result, NULL);
    return wt_result_exit_status(result);
}

static bool run_job(int index, void *data)
{
    WtJourneys *journeys = data;
    const WtArgs *args = wt_engine_get_args(journeys->engine);
    const Job *job = &g_array_index(journeys->jobs, Job, index);
    g_autoptr(GError) error = NULL;
    WtExit status = attempt(journeys, job, &error);
    for (int left = wt_args_int(args, "retries", 0);
         left > 0 && status != WT_EXIT_PASS && !error && !wt_interrupted(); left--)
        status = attempt(journeys, job, &error);

    bool excused = is_quarantined(job->journey) && status != WT_EXIT_TOOL;
    if (error && !excused && status != WT_EXIT_INTERRUPTED) {
        GError *none = NULL;
        if (atomic_compare_exchange_strong(&journeys->error, &none, error))
            error = NULL;
        return false;
    }
    return status == WT_EXIT_PASS || excused || !wt_args_has(args, "fail-fast");
}

bool wt_journeys_run(WtJourneys *journeys, GError **error)
{
    /* Journeys change the app's data, so they overlap only when asked to. */
    int concurrency = wt_args_int(wt_engine_get_args(journeys->engine), "concurrency", 1);
    wt_pool_each((int)journeys->jobs->len, concurrency, run_job, journeys);
    GError *first = atomic_exchange(&journeys->error, NULL);
    /* Its entry may be a quarantined one, which would leave the suite green. */
    if (first)
        wt_json_push(wt_json_ensure_array(wt_suite_get_json(journeys->suite), "problems"),
                     "{kind:'error',message:'an error stopped the journeys',count:1,details:[]}");
    return !first || wt_fail_with(error, &first);
}
