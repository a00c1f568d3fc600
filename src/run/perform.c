/* Carries out steps, and keeps each one's entry in the result. */
#include "base/interrupt.h"
#include "base/url.h"
#include "browser/picture.h"
#include "browser/quiet.h"
#include "run/evidence.h"
#include "run/internal.h"
#include "run/recorders.h"
#include "run/settle.h"

static void diagnose_stall(WtRun *run, GError **error)
{
    WtStall stall = wt_page_end_stall(wt_run_get_page(run));
    if (stall == WT_STALL_NONE || wt_run_has_problem(run, WT_CAUSE_UNREACHABLE))
        return;
    g_clear_error(error);
    if (stall == WT_STALL_SCRIPT)
        wt_fail(error, WT_ERROR_FAILED, "froze the page: a script ran on and on, and was ended");
    else
        wt_fail(error, WT_ERROR_FAILED,
                "got no answer from the page in time: it is very large, or the machine is slow\n"
                "STEP_TIMEOUT_MS gives each step longer");
    wt_run_degrade(run, WT_RUN_FROZEN);
}

void wt_run_diagnose(WtRun *run, GError **error)
{
    if (wt_error_is(*error, WT_ERROR_INTERRUPTED)) {
        wt_json_set(run->result, "{interrupted:true}");
        wt_run_degrade(run, WT_RUN_STOPPED);
    } else if (wt_error_is(*error, WT_ERROR_CRASHED) ||
               wt_browser_is_lost(wt_context_get_browser(run->context))) {
        wt_run_degrade(run, WT_RUN_NO_PAGE);
    } else if (run->state != WT_RUN_ABORTED) {
        diagnose_stall(run, error);
    }
}

static bool check_reachable(WtRun *run, GError **error)
{
    const char *url = wt_run_get_page(run)->main->unreachable_url;
    return !url || !wt_run_has_problem(run, WT_CAUSE_UNREACHABLE) ||
           wt_fail(error, WT_ERROR_NAVIGATION, "led to %s, which cannot be loaded", url);
}

/* A server that never answered is often not the one that the user meant. */
static void say_where_url_is_from(WtRun *run)
{
    if (wt_json_int(run->result, "status") || run->engine->server ||
        !g_str_has_prefix(run->url, "http"))
        return;
    const char *typed_in = run->flow->name ? "the journey" : "the command line";
    const char *source = wt_url_is_absolute(run->flow->url)
                             ? typed_in
                             : wt_project_get_base_url_source(run->engine->project);
    WT_EACH(WtFinding, finding, wt_draft_get_findings(run->draft))
        if (finding->cause == WT_CAUSE_UNREACHABLE)
            wt_finding_add_detail(finding, "the address is from %s; is the server running?",
                                  source);
}

static void fail_load(WtRun *run, GError **error)
{
    bool no_page = wt_error_means_no_page(*error);
    WtCause cause =
        wt_error_is(*error, WT_ERROR_DOWNLOAD) ? WT_CAUSE_DOWNLOAD : WT_CAUSE_UNREACHABLE;
    /* Listing the awaited requests reports the overdue ones, such as a script that held it up. */
    g_ptr_array_unref(wt_network_list_awaited(run->context, no_page ? 0 : WT_AWAIT_CODE));
    wt_run_diagnose(run, error);
    if (no_page)
        wt_run_fail_with(run, cause, NULL, *error);
    else
        wt_run_fail_with(run, WT_CAUSE_SETUP, "the first load", *error);
    wt_run_degrade(run, no_page ? WT_RUN_NO_PAGE : WT_RUN_STOPPED);
    say_where_url_is_from(run);
}

void wt_run_load(WtRun *run)
{
    g_autoptr(GError) error = NULL;
    WtPage *page = wt_run_get_page(run);
    int document = page->main->document;
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.goto_ms);
    run->url_changes = page->url_changes;
    bool may_go = wt_run_await_writes(run, &error);
    /* What the page does from here on belongs to the load, and not to the last `before` step. */
    run->step_number = run->acting_step = 0;
    if (!may_go || !wt_page_goto(page, run->url, &deadline, &error) ||
        !wt_run_await_effects(run, document, &error) || !check_reachable(run, &error))
        fail_load(run, &error);
    WT_TELL_FEATURES(step_done, run, NULL, NULL, error);
}

/* Counts that grow when the page does anything outside its own document. */
typedef struct {
    guint requests; /* and navigations, file choosers and tabs */
    int events, downloads;
} Activity;

static Activity read_activity(const WtRun *run)
{
    return (Activity){ wt_context_get_activity(run->context), wt_console_count_events(run->console),
                       cJSON_GetArraySize(wt_json_get(run->result, "downloads")) };
}

static void warn_if_idle(WtRun *run, const WtStep *step, const Activity *before)
{
    Activity now = read_activity(run);
    /* What a frame does may show only in its parent. */
    if (!run->target.frame || run->target.frame->parent || memcmp(&now, before, sizeof now) != 0)
        return;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) effect =
        wt_frame_call(run->target.frame, NULL, "judgeAction", &deadline, NULL, NULL);
    now = read_activity(run);
    if (wt_json_get(effect, "refusal"))
        wt_run_warn(run, wt_cause_get_kind(WT_CAUSE_NO_EFFECT), "%s did not submit its form: %s",
                    step->text, wt_json_text(effect, "refusal"));
    else if (effect && !wt_json_true(effect, "changed") && memcmp(&now, before, sizeof now) == 0)
        wt_run_warn(run, wt_cause_get_kind(WT_CAUSE_NO_EFFECT),
                    "%s changed nothing: no request, DOM change, value, focus or navigation",
                    step->text);
}

/* A request that never answered has failed the run already, and must not stop its clean-up too. */
static bool may_leave(WtRun *run, const WtStep *step, GError **error)
{
    bool regardless = step->phase == WT_PHASE_AFTER && (wt_run_has_failed(run) || wt_interrupted());
    return !wt_run_has_page(run) || wt_run_await_saves(run, regardless ? NULL : error) ||
           regardless;
}

static bool gets_picture(const WtRun *run, const WtStep *step)
{
    return run->options->evidence & WT_EVIDENCE_PICTURES &&
           !(step->kind->flags & WT_STEP_NO_PICTURE) && !wt_parts_defers_picture(run, step) &&
           !wt_json_is(step->fields, "target.kind", "ms");
}

static bool perform(WtRun *run, const WtStep *typed, bool pictured, GError **error)
{
    const WtTimeouts *limits = &run->engine->timeouts;
    WtStepFlags flags = typed->kind->flags;
    g_autoptr(WtStep) step = wt_step_copy(typed);
    run->step_has_secret = false;
    run->target.frame = NULL;
    if (!wt_run_expand_fields(run, step->fields, error) ||
        (flags & WT_STEP_NAVIGATES && !may_leave(run, typed, error)))
        return false;
    WtPage *page = wt_run_get_page(run);
    int document = page->main->document;
    bool moves = flags & (WT_STEP_ACTS | WT_STEP_NAVIGATES);
    if (moves) {
        run->url_changes = page->url_changes;
        wt_network_note_action(run->context);
    }
    /* A step that needs an element only waits until wt_run_act has found it ready. */
    if (moves && !wt_step_get(step, "selector"))
        run->acting_step = run->step_number;
    Activity before = read_activity(run);
    int limit = flags & WT_STEP_NAVIGATES ? limits->goto_ms : limits->step_ms;
    if (flags & WT_STEP_ACTS && run->options->action_ms)
        limit = MIN(limit, run->options->action_ms);
    WtDeadline deadline = wt_deadline_in(
        step->optional && flags & WT_STEP_ACTS ? MIN(limit, limits->expect_ms) : limit);
    if (!step->kind->run(run, step, &deadline, error))
        return false;
    if (!moves)
        return true;
    run->acting_step = run->step_number;
    wt_page_disturb(wt_run_get_page(run));
    /* The picture is drawn from the very frame that the effects are awaited in. */
    if (pictured && wt_context_get_activity(run->context) == before.requests)
        wt_page_anticipate_snapshot(wt_run_get_page(run), &deadline);
    if (!wt_run_await_effects(run, document, error) || !check_reachable(run, error))
        return false;
    warn_if_idle(run, typed, &before);
    return true;
}

bool wt_run_perform_step(WtRun *run, const WtStep *step, GError **error)
{
    const WtStep *outer = run->step;
    run->step = step;
    bool done = perform(run, step, !outer && run->entry && gets_picture(run, step), error);
    run->step = outer;
    run->target.frame = NULL;
    return done;
}

static cJSON *add_entry(WtRun *run, const WtStep *step)
{
    static const char *const phases[] = {
        [WT_PHASE_BEFORE] = "before", [WT_PHASE_AFTER] = "after"
    };
    cJSON *steps = wt_json_get(run->result, "steps");
    g_autofree char *label =
        g_strjoin(" ", wt_step_get(step, "kind"), *step->argument ? step->argument : NULL, NULL);
    cJSON *entry = wt_json_push(
        steps, "{index:%d,text:%s,step:%j,label:%s,phase?:%s,ok:false,durationMs:0,url:%s}",
        cJSON_GetArraySize(steps) + 1, step->text, step->fields, label, phases[step->phase],
        run->page ? wt_page_get_url(wt_run_get_page(run)) : run->url);
    if (wt_json_get(step->from, "file"))
        wt_json_set(entry, "{from:{journey:%s,file:%s,line:%d}}",
                    wt_json_text(step->from, "scope.journey"), wt_json_text(step->from, "file"),
                    wt_json_int(step->from, "line"));
    if (step->optional)
        wt_json_set(entry, "{optional:true}");
    return entry;
}

static void record_failure(WtRun *run, const WtStep *step, cJSON *entry, const GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", 0);
    wt_json_set(entry, "{error:%s}", lines[0]);
    for (char **line = lines; *line && line[1]; line++)
        wt_json_push(wt_json_ensure_array(entry, "details"), "%s", line[1]);
    if (wt_json_true(entry, "ok"))
        return;
    g_autofree char *label = g_strconcat(wt_step_get(step, "kind"), " (error)", NULL);
    wt_json_set(entry, "{label:%s}", label);
    wt_json_set(run->result, "{failedSteps:%d}", wt_json_int(run->result, "failedSteps") + 1);
    g_autofree char *subject =
        wt_json_get(entry, "from")
            ? g_strdup_printf("%s (%s:%d)", step->text, wt_json_text(entry, "from.file"),
                              wt_json_int(entry, "from.line"))
            : g_strdup(step->text);
    WtFinding *problem =
        wt_run_fail_with(run, run->cover ? WT_CAUSE_COVERED : WT_CAUSE_STEP, subject, error);
    if (problem)
        wt_text_set(&problem->cover, run->cover);
    if (step->phase != WT_PHASE_AFTER && !wt_run_has_flag(run, "keep-going"))
        wt_run_degrade(run, WT_RUN_STOPPED);
}

static void take_picture(WtRun *run, const WtStep *step, cJSON *entry)
{
    bool ok = wt_json_true(entry, "ok");
    if (ok ? !gets_picture(run, step) : !(run->options->evidence & WT_EVIDENCE_PICTURES))
        return;
    g_autofree char *stem =
        g_strdup_printf("steps/%02d-%s%s", run->earlier_steps + run->step_number,
                        ok ? "" : "error-", wt_step_get(step, "kind"));
    wt_evidence_try_picture(run, ok ? WT_PICTURE_JPEG : WT_PICTURE_PNG, stem, entry, "screenshot");
}

static void run_step(WtRun *run, const WtStep *step, cJSON *entry)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *now = wt_now_iso();
    double began = wt_now_ms();
    run->entry = entry;
    g_clear_pointer(&run->cover, g_free);
    run->step_number = wt_json_int(entry, "index");
    wt_json_set(entry, "{startedAt:%s}", now);
    wt_recording_stamp(run, entry, "videoTime");
    bool done = wt_run_perform_step(run, step, &error);
    wt_context_abort(run->context, NULL);
    bool excused = !done && step->optional && run->state != WT_RUN_ABORTED &&
                   wt_error_exit_status(error) == WT_EXIT_FAIL &&
                   !wt_error_is(error, WT_ERROR_CRASHED);
    if (!done && !excused)
        wt_run_diagnose(run, &error);
    WtPage *page = wt_run_get_page(run);
    wt_json_set(entry, "{ok:%b,durationMs:%f,url:%s}", done || excused, wt_now_ms() - began,
                wt_page_get_url(page));
    if (page->width != run->device.width || page->height != run->device.height)
        wt_json_set(entry, "{viewport:{width:%d,height:%d}}", page->width, page->height);
    WT_TELL_FEATURES(step_done, run, step, entry, error);
    wt_context_abort(run->context, NULL);
    if (!done)
        record_failure(run, step, entry, error);
    take_picture(run, step, entry);
    wt_recording_stamp(run, entry, "videoEndTime");
    wt_context_abort(run->context, NULL);
    run->entry = NULL;
}

/* A used journey that never began has nothing to clean up. */
static bool lacks_its_use(const WtRun *run, const WtStep *step)
{
    const char *id = wt_json_string(step->from, "scope.id");
    return id && !wt_run_has_capture(run, id);
}

void wt_run_phase(WtRun *run, WtPhase phase)
{
    bool cleans_up = phase == WT_PHASE_AFTER;
    WtRunState state = run->state;
    bool ran = false;
    /* A failure in cleaning up is a problem of its own. */
    if (cleans_up && state == WT_RUN_ABORTED)
        run->state = WT_RUN_STOPPED;
    WT_EACH(const WtStep, step, run->flow->steps) {
        if (step->phase != phase)
            continue;
        cJSON *entry = add_entry(run, step);
        bool alive = run->page && !wt_browser_is_lost(wt_context_get_browser(run->context));
        if (!alive || !wt_interrupt_check(NULL) || (run->state != WT_RUN_GOING && !cleans_up) ||
            lacks_its_use(run, step)) {
            wt_json_set(entry, "{skipped:true}");
            continue;
        }
        run_step(run, step, entry);
        ran = true;
    }
    g_autoptr(GError) error = NULL;
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.settle_ms);
    if (ran && cleans_up && wt_run_has_page(run) && !wt_run_settle(run, &deadline, &error))
        wt_run_fail_with(run, WT_CAUSE_STEP, "the clean-up", error);
    wt_run_degrade(run, state);
}
