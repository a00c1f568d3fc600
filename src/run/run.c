/* A run from its start to its result: open, perform and close. */
#include "base/file.h"
#include "base/interrupt.h"
#include "base/url.h"
#include "browser/storage.h"
#include "flow/surroundings.h"
#include "project/folders.h"
#include "run/arrival.h"
#include "run/evidence.h"
#include "run/expect.h"
#include "run/internal.h"
#include "run/parts.h"
#include "run/recorders.h"
#include "run/tabs.h"

#include <glib/gstdio.h>

/* A busy machine can take long to start a browser, whatever the page is allowed. */
#define LAUNCH_MS 60000

static void run_free(WtRun *run)
{
    if (run->context) {
        wt_recording_finish(run);
        wt_tabs_give_back(run->engine->tabs, run->context,
                          wt_run_shares_tab(run) && run->state != WT_RUN_FROZEN);
    }
    WT_EACH(const WtFeature, feature, wt_features_get())
        if (feature->run_free && wt_run_get_state(run, feature))
            feature->run_free(wt_run_get_state(run, feature));
    g_clear_pointer(&run->console, wt_console_free);
    g_clear_pointer(&run->traffic, wt_traffic_free);
    g_clear_pointer(&run->deep, wt_deep_free);
    g_clear_pointer(&run->downloads, wt_downloads_free);
    g_clear_pointer(&run->policy, wt_policy_free);
    g_clear_pointer(&run->parts, wt_parts_free);
    /* A run that never began leaves no empty folder. */
    if (run->folder && !run->options->folder)
        g_rmdir(run->folder);
    g_clear_pointer(&run->draft, wt_draft_free);
    g_ptr_array_unref(run->devices);
    g_hash_table_unref(run->states);
    g_hash_table_unref(run->identities);
    g_hash_table_unref(run->captures);
    g_ptr_array_unref(run->visited_tabs);

    cJSON_Delete(run->surroundings);
    cJSON_Delete(run->storage);
    cJSON_Delete(run->passwords);
    g_free(run->initial_html);
    g_free(run->final_html);
    g_free(run->cover);
    g_free(run->identity);
    g_free(run->unique);
    g_free(run->folder);
    g_free(run->url);
    g_free(run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtRun, run_free)

/* Takes over devices. */
static WtRun *run_new(WtEngine *engine, const WtFlow *flow, const WtRunOptions *options,
                      GPtrArray *devices)
{
    WtRun *run = g_new0(WtRun, 1);
    run->engine = engine;
    run->flow = flow;
    run->options = options;
    run->began_ms = wt_now_ms();
    run->devices = devices;
    run->device = options->device ? *options->device : *(WtDevice *)devices->pdata[0];
    /* They were checked when the devices were listed. */
    run->surroundings = wt_surroundings_choose(flow->extra, engine->args, NULL);
    if (wt_json_string(run->surroundings, "userAgent"))
        run->device.user_agent = wt_json_get(run->surroundings, "userAgent")->valuestring;
    run->storage = cJSON_Duplicate(options->storage, true);
    run->states = g_hash_table_new(NULL, NULL);
    run->identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    run->identity = g_strdup("");
    run->captures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    run->visited_tabs = g_ptr_array_new();
    run->passwords = cJSON_CreateArray();
    run->parts = options->in_parts ? wt_parts_new(run) : NULL;

    /* It starts with a letter, to suit user names too. */
    run->unique = g_strdup_printf("u%08x%02x", g_random_int(), g_random_int_range(0, 256));
    WT_EACH(const WtStep, step, flow->steps)
        if (wt_json_is(step->fields, "kind", "capture"))
            wt_run_capture(run, wt_step_get(step, "name"), NULL);
    return run;
}

static bool begin_result(WtRun *run, GError **error)
{
    const WtRunOptions *options = run->options;
    if (options->folder && !wt_file_make_folder(options->folder, error))
        return false;
    if (options->folder)
        run->folder = g_canonicalize_filename(options->folder, NULL);
    else if ((options->evidence || options->picture) &&
             !(run->folder = wt_project_make_run_folder(run->engine->project, "", error)))
        return false;
    wt_run_begin_draft(run);
    return true;
}

void wt_run_begin_draft(WtRun *run)
{
    g_autofree char *id = run->folder ? g_path_get_basename(run->folder) : NULL;
    g_autofree char *now = wt_now_iso();
    run->result = wt_json_new("{schemaVersion:1,ok:false,runId?:%s,runDir?:%s,name?:%s,target:%s,"
                              "startedAt:%s,durationMs:0,baseUrl:%s,"
                              "requestedUrl:'',finalUrl:'',status:null,title:'',device:%s,viewport:"
                              "{width:%d,height:%d},problems:[],warnings:[],"
                              "failedSteps:0,verdictTriggers:[],failOn:%J,rerun:'',flow:%J,"
                              "expectations:[],initial:{attrs:[]},final:{attrs:[]},"
                              "console:{totals:{},entries:[]},network:{count:0,failedCount:0,"
                              "entries:[]},pageErrors:[],dialogs:[],downloads:[],steps:[]}",
                              id, run->folder, run->flow->name, run->flow->url, now,
                              wt_engine_get_base_url(run->engine), run->device.name,
                              run->device.width, run->device.height,
                              wt_policy_list_failing(run->policy), wt_flow_to_json(run->flow));
    run->draft = wt_draft_new(run->result);
}

/* An error that is the app's fails the run; any other leaves it with no result. */
static bool fail_to_start(WtRun *run, GError **cause, GError **error)
{
    if (wt_error_is(*cause, WT_ERROR_INTERRUPTED)) {
        wt_json_set(run->result, "{interrupted:true}");
    } else if (wt_error_exit_status(*cause) == WT_EXIT_FAIL) {
        wt_run_fail_with(run, WT_CAUSE_SETUP, NULL, *cause);
    } else {
        return wt_fail_with(error, cause);
    }
    wt_run_degrade(run, WT_RUN_NO_PAGE);
    return true;
}

static bool start_features(WtRun *run, GError **error)
{
    WT_EACH(const WtFeature, feature, wt_features_get()) {
        void *state = NULL;
        bool started = !feature->run_start || feature->run_start(run, &state, error);
        g_hash_table_insert(run->states, (void *)feature, state);
        if (!started)
            return false;
    }
    return true;
}

static bool open_tab(WtRun *run, GError **error)
{
    WtDeadline deadline = wt_deadline_in(LAUNCH_MS);
    const GPtrArray *pages = wt_context_get_pages(run->context);
    g_autoptr(GError) cause = NULL;
    WtPage *page =
        pages->len ? pages->pdata[0] : wt_page_open(run->context, NULL, &deadline, &cause);
    if (cause && (wt_error_is(cause, WT_ERROR_TIMEOUT) || wt_error_is(cause, WT_ERROR_PROTOCOL)))
        return wt_fail(error, WT_ERROR_TOOL, "the browser opened no tab: %s", cause->message);
    if (!page)
        return wt_fail_with(error, &cause);
    const char *zone = wt_json_string(run->surroundings, "timezone");
    if (zone && !wt_page_set_timezone(page, zone, &deadline, NULL))
        return wt_fail(error, WT_ERROR_USAGE, "--timezone: the browser knows no zone \"%s\"", zone);
    g_autofree char *origin = wt_url_origin(run->url);
    wt_intercept_set_headers(run->context, origin, run->engine->headers);
    if (run->storage && !wt_storage_load(page, run->storage, &deadline, error)) {
        g_prefix_error(error, "the saved login cannot be used: ");
        return false;
    }
    wt_run_set_page(run, page);
    return true;
}

static bool resolve_url(WtRun *run, GError **error)
{
    g_autoptr(cJSON) typed = wt_json_new("%s", run->flow->url);
    wt_run_follow_base_url(run, NULL, typed);
    g_autofree char *target = wt_run_expand(run, typed->valuestring, WT_PLACE_URL, error);
    char *url = target ? wt_engine_resolve(run->engine, target, error) : NULL;
    if (!url)
        return false;
    g_free(run->url);
    run->url = url;
    wt_json_set(run->result, "{requestedUrl:%s,finalUrl:%s}", url, url);
    return true;
}

static bool start(WtRun *run, GError **error)
{
    run->url = g_strdup(wt_engine_get_base_url(run->engine));
    run->context = wt_tabs_take(run->engine->tabs, &run->device, run->surroundings,
                                wt_run_shares_tab(run), error);
    if (!run->context || !begin_result(run, error))
        return false;
    run->console = wt_console_new(run);
    run->traffic = wt_traffic_new(run);
    run->downloads = wt_downloads_new(run);
    run->deep = wt_run_has_flag(run, "deep") ? wt_deep_new(run) : NULL;
    /* A URL with a placeholder may need a feature, or a `before` step. */
    g_autoptr(GError) cause = NULL;
    bool plain = !strstr(run->flow->url, "{{");
    if ((plain && !resolve_url(run, &cause)) || !start_features(run, &cause))
        return fail_to_start(run, &cause, error);
    if (!plain)
        resolve_url(run, NULL);
    wt_run_warn_of_unused_base_url(run);
    return open_tab(run, &cause) || fail_to_start(run, &cause, error);
}

WtRun *wt_run_open(WtEngine *engine, const WtFlow *flow, const WtRunOptions *options,
                   GError **error)
{
    GPtrArray *devices =
        wt_engine_check(engine, flow, error) ? wt_engine_list_devices(engine, flow, error) : NULL;
    if (!devices)
        return NULL;
    g_autoptr(WtRun) run = run_new(engine, flow, options, devices);
    run->policy = wt_engine_make_policy(engine, flow, wt_run_is_errand(run), error);
    return run->policy && start(run, error) ? g_steal_pointer(&run) : NULL;
}

static void load(WtRun *run)
{
    g_autoptr(GError) error = NULL;
    if (run->state != WT_RUN_GOING || !wt_run_loads_page(run))
        return;
    if (resolve_url(run, &error)) {
        wt_run_load(run);
        wt_run_note_landing(run);
    } else {
        wt_run_fail(run, WT_CAUSE_SETUP, "the flow's URL %s", error->message);
        wt_run_degrade(run, WT_RUN_NO_PAGE);
    }
}

static void visit(WtRun *run)
{
    g_autoptr(GError) error = NULL;
    if (!run->options->visit || !wt_run_has_page(run) || run->state == WT_RUN_ABORTED ||
        wt_interrupted() || run->options->visit(run, run->options->data, &error))
        return;
    wt_run_diagnose(run, &error);
    wt_run_fail_with(run, WT_CAUSE_CHECK, NULL, error);
}

void wt_run_perform_main(WtRun *run)
{
    wt_run_phase(run, WT_PHASE_MAIN);
    wt_run_judge_expectations(run);
    wt_traffic_await_loops(run->traffic);
    wt_run_check_arrival(run);
}

void wt_run_perform(WtRun *run)
{
    if (run->page && run->options->prepare)
        run->options->prepare(run, run->options->data);
    if (!wt_flow_has_own_start(run->flow))
        load(run);
    wt_run_phase(run, WT_PHASE_BEFORE);
    load(run);
    if (wt_run_has_page(run) && wt_run_loads_page(run) &&
        (run->flow->steps->len || run->options->evidence))
        wt_evidence_snapshot(run, "initial");
    wt_run_perform_main(run);
    visit(run);
}

/* A part that passed needs no picture of its end, since the run's last part takes one. */
static void note_end(WtRun *run)
{
    if (wt_run_goes_on(run) && !wt_run_has_failed(run))
        wt_json_set(run->result, "{finalUrl:%s}", wt_page_get_url(wt_run_get_page(run)));
    else
        wt_evidence_snapshot(run, "final");
}

static void wrap_up(WtRun *run)
{
    bool is_end = !wt_run_goes_on(run);
    if (wt_interrupted())
        wt_json_set(run->result, "{interrupted:true}");
    /* A navigation that was cut short would hold up the last picture and the clean-up. */
    if (wt_interrupted() && run->page && run->page->main->navigating)
        wt_page_stop_loading(run->page);
    if (run->page && wt_run_loads_page(run)) {
        wt_run_check_overflow(run);
        note_end(run);
    }
    WT_TELL_FEATURES(flow_done, run);
    if (is_end) {
        wt_run_phase(run, WT_PHASE_AFTER);
        wt_recording_stop(run);
    }
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    wt_downloads_finish(run->downloads, &deadline);
    wt_traffic_finish(run->traffic, &deadline);
    wt_console_finish(run->console);
    if (run->deep)
        wt_deep_finish(run->deep);
    WT_TELL_FEATURES(run_finish, run);
    wt_run_report_overflow(run);
    if (run->page && run->options->picture)
        wt_evidence_try_picture(run, wt_run_has_failed(run) ? WT_PICTURE_PNG : WT_PICTURE_JPEG,
                                run->options->picture, wt_json_get(run->result, "final"),
                                "screenshot");
    if (is_end) {
        wt_run_look_ahead(run);
        wt_recording_finish(run);
    }
    if (run->parts)
        wt_parts_keep_what_passed(run);
    wt_run_judge(run);
}

/* Every feature has its turn, whatever the others met. The error is the first one. */
static void tell_judged(WtRun *run, GError **error)
{
    bool done = true;
    WT_EACH(const WtFeature, feature, wt_features_get())
        if (feature->run_judged && !feature->run_judged(run, done ? error : NULL))
            done = false;
    if (run->options->judged)
        run->options->judged(run, run->options->data);
}

static WtResult *seal(WtRun *run)
{
    const WtRerun *given = run->options->rerun;
    g_autoptr(WtRerun) call = given ? NULL
                              : wt_run_is_resumed(run)
                                  ? wt_rerun_new_for_flow(wt_run_get_replay(run), run->engine->args)
                                  : wt_rerun_new_for_call(run->engine->args);
    wt_json_set(run->result, "{durationMs:%f}", wt_now_ms() - run->began_ms);
    run->result = NULL;
    return wt_draft_seal(g_steal_pointer(&run->draft), given ? given : call);
}

WtResult *wt_run_conclude(WtRun *run, GError **feature_error)
{
    /* The first Ctrl-C must still leave a result. */
    wt_interrupt_shield(true);
    wrap_up(run);
    tell_judged(run, feature_error);
    wt_interrupt_shield(false);

    wt_evidence_name_html(run);
    return seal(run);
}

WtResult *wt_run_close(WtRun *run, GError **error)
{
    g_autoptr(WtRun) closing = run;
    g_autoptr(GError) feature_error = NULL;
    if (run->parts)
        wt_parts_begin_closing(run);
    g_autoptr(WtResult) result = wt_run_conclude(run, &feature_error);
    if (run->parts)
        result = wt_parts_join(run, result);
    if (!wt_evidence_write(run, result, error) ||
        (feature_error && !wt_fail_with(error, &feature_error)))
        return NULL;
    return g_steal_pointer(&result);
}

WtResult *wt_engine_run(WtEngine *engine, const WtFlow *flow, const WtRunOptions *options,
                        GError **error)
{
    WtRun *run = wt_run_open(engine, flow, options, error);
    if (!run)
        return NULL;
    wt_run_perform(run);
    return wt_run_close(run, error);
}
