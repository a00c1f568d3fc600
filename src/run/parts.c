#include "run/parts.h"

#include "base/url.h"
#include "browser/console.h"
#include "run/evidence.h"
#include "run/internal.h"
#include "run/joined.h"
#include "run/recorders.h"

#include <glib/gstdio.h>

/* After this many events on an idle page, what is kept for each of them is let go. */
#define EVENTS_BETWEEN_TIDYING 200
/* `request=` can look back over this many requests of an idle page. */
#define REQUESTS_KEPT 2000

struct WtParts {
    const WtRunOptions *whole; /* the caller's */
    WtRunOptions brief; /* with less evidence, for the parts between the first and the last */
    const WtFlow *first;
    WtFlow *latest; /* NULL during the first part */
    WtFlow *replay;
    WtJoined *joined;
    int count; /* of the parts that have been judged */
    bool is_last, follows_edit;
    bool is_performed;  /* whether a later part has done its steps, and is yet to be judged */
    char *owed_picture; /* the stem of the latest step's picture, if it is yet to be taken */
    double began_ms;
};

static void copy_settings(WtFlow *flow, const WtFlow *first)
{
    wt_text_set(&flow->url, first->url);
    wt_text_set(&flow->name, first->name);
    wt_text_set(&flow->fail_on, first->fail_on);
    wt_text_set(&flow->device, first->device);
    /* A part's own --var overrules that of the first. */
    g_autoptr(cJSON) own = flow->extra;
    flow->extra = cJSON_Duplicate(first->extra, true);
    if (wt_json_get(own, "given") && wt_json_get(flow->extra, "given"))
        wt_json_set(wt_json_get(flow->extra, "given"), "%j", wt_json_get(own, "given"));
    else
        wt_json_set(flow->extra, "{given?:%j}", wt_json_get(own, "given"));
}

/* Each part hands on its clean-up steps, which only the last part does, and what it excuses. Both
 * may have come with a `use:`. What was set up last is cleaned up first. */
static void inherit(WtFlow *flow, const WtFlow *earlier)
{
    WT_EACH(const char, rule, earlier->allow)
        if (!g_ptr_array_find_with_equal_func(flow->allow, rule, g_str_equal, NULL))
            g_ptr_array_add(flow->allow, g_strdup(rule));
    WT_EACH(const WtStep, step, earlier->steps)
        if (step->phase == WT_PHASE_AFTER)
            g_ptr_array_add(flow->steps, wt_step_copy(step));
}

struct WtParts *wt_parts_new(const WtRun *run)
{
    struct WtParts *parts = g_new(struct WtParts, 1);
    *parts = (struct WtParts){ .whole = run->options,
                               .brief = *run->options,
                               .first = run->flow,
                               .replay = wt_flow_new(""),
                               .joined = wt_joined_new(),
                               .began_ms = run->began_ms };
    parts->brief.evidence &= WT_EVIDENCE_PICTURES;
    copy_settings(parts->replay, run->flow);
    inherit(parts->replay, run->flow);
    return parts;
}

void wt_parts_free(struct WtParts *parts)
{
    g_clear_pointer(&parts->latest, wt_flow_free);
    wt_flow_free(parts->replay);
    wt_joined_free(parts->joined);
    g_free(parts->owed_picture);
    g_free(parts);
}

bool wt_run_goes_on(const WtRun *run)
{
    return run->parts && !run->parts->is_last;
}

bool wt_run_is_resumed(const WtRun *run)
{
    return run->parts && run->parts->count;
}

bool wt_run_can_go_on(WtRun *run)
{
    return wt_run_has_page(run) && !wt_run_get_page(run)->closed && !run->page->session->crashed &&
           !wt_browser_is_lost(wt_context_get_browser(run->context));
}

/* The flow that replays */

const WtFlow *wt_run_get_replay(const WtRun *run)
{
    return run->parts ? run->parts->replay : run->flow;
}

void wt_run_note_edit(WtRun *run)
{
    WtFlow *replay = run->parts->replay;
    run->parts->follows_edit = true;
    wt_joined_note_edit(run->parts->joined);
    wt_traffic_excuse_outages(run->traffic);
    g_ptr_array_set_size(replay->expectations, 0);
    for (guint i = replay->steps->len; i-- > 0;)
        if (wt_json_is(((WtStep *)replay->steps->pdata[i])->fields, "kind", "expect"))
            g_ptr_array_remove_index(replay->steps, i);
}

bool wt_run_follows_edit(const WtRun *run)
{
    return run->parts && run->parts->follows_edit;
}

/* What was expected at the end of the flow so far becomes a check in its middle. */
static void keep_step(WtRun *run, WtPhase phase, const char *text)
{
    WtFlow *replay = run->parts->replay;
    g_autoptr(GError) error = NULL;
    WT_EACH(const WtExpectation, expectation, replay->expectations) {
        g_autofree char *check = g_strconcat("expect:", expectation->text, NULL);
        wt_flow_add_step(replay, WT_PHASE_MAIN, check, NULL);
    }
    g_ptr_array_set_size(replay->expectations, 0);
    if (!wt_flow_add_step(replay, phase, text, &error))
        wt_run_warn(run, "save-journey", "%s is not kept for a journey: %s", text, error->message);
}

static void keep_expectation(WtFlow *replay, const char *text)
{
    WT_EACH(const WtExpectation, known, replay->expectations)
        if (g_str_equal(known->text, text))
            return;
    wt_flow_add_expectation(replay, text, NULL);
}

void wt_parts_keep_what_passed(WtRun *run)
{
    WT_JSON_EACH(entry, wt_json_get(run->result, "steps")) {
        g_autoptr(WtStep) step = wt_step_parse(wt_json_text(entry, "text"), NULL);
        if (step && wt_json_true(entry, "ok") && !wt_json_get(entry, "from") &&
            !(step->kind->flags & WT_STEP_READS) && !wt_json_is(entry, "phase", "after"))
            keep_step(run, wt_json_get(entry, "phase") ? WT_PHASE_BEFORE : WT_PHASE_MAIN,
                      step->text);
    }
    WT_JSON_EACH(entry, wt_json_get(run->result, "expectations"))
        if (wt_json_true(entry, "ok"))
            keep_expectation(run->parts->replay, wt_json_text(entry, "text"));
    WT_JSON_EACH(given, wt_json_get(run->flow->extra, "given")) {
        cJSON *kept = run->parts->replay->extra;
        if (!wt_json_get(kept, "given"))
            wt_json_set(kept, "{given:{}}");
        if (!cJSON_GetObjectItemCaseSensitive(wt_json_get(kept, "given"), given->string))
            cJSON_AddStringToObject(wt_json_get(kept, "given"), given->string, given->valuestring);
    }
    if (run->flow->expectations->len)
        run->parts->replay->persist_ms = run->flow->persist_ms;
}

/* From one part to the next */

/* No event is handled between the sealing of one draft and this, so none is lost. */
static void begin_next_part(WtRun *run, const cJSON *sealed)
{
    wt_run_begin_draft(run);
    wt_json_set(run->result, "{requestedUrl:%s,status:%j,account?:%j}", run->url,
                wt_json_get(sealed, "status"), wt_json_get(sealed, "account"));
    wt_console_restart(run->console);
    wt_traffic_restart(run->traffic);
    wt_downloads_restart(run->downloads);
    if (run->deep)
        wt_deep_restart(run->deep);
    run->step_number = run->acting_step = 0;
    run->parts->follows_edit = false;
    if (run->state != WT_RUN_NO_PAGE)
        run->state = WT_RUN_GOING;
}

/* The terminal refers to result.json for the findings that it has no room for. */
static bool write_part(const WtRun *run, const WtResult *result, GError **error)
{
    const cJSON *json = wt_result_get_json(result);
    if (run->options == run->parts->whole)
        return wt_evidence_write(run, result, error);
    if (!run->folder)
        return true;
    g_autofree char *path = g_build_filename(run->folder, "result.json", NULL);
    /* Replacing a file waits for the disk, which the last part's result is not worth. */
    g_unlink(path);
    return wt_json_write(path, json, error);
}

static const WtStep *get_last_main_step(const WtFlow *flow)
{
    const WtStep *last = NULL;
    WT_EACH(const WtStep, step, flow->steps)
        last = step->phase == WT_PHASE_MAIN ? step : last;
    return last;
}

/* A picture takes longer than most steps. No step follows a part's last one, so its picture can be
 * taken after the result has been given. */
bool wt_parts_defers_picture(const WtRun *run, const WtStep *step)
{
    return wt_run_is_resumed(run) && wt_run_goes_on(run) && step == get_last_main_step(run->flow);
}

static void note_owed_picture(WtRun *run, const cJSON *sealed)
{
    const cJSON *first = wt_json_first(wt_json_get(sealed, "steps"));
    const WtStep *step = first ? get_last_main_step(run->flow) : NULL;
    if (step && wt_parts_defers_picture(run, step) && wt_json_true(first->prev, "ok") &&
        run->options->evidence & WT_EVIDENCE_PICTURES && !(step->kind->flags & WT_STEP_NO_PICTURE))
        run->parts->owed_picture =
            g_strdup_printf("steps/%02d-%s", run->earlier_steps, wt_step_get(step, "kind"));
}

static void take_owed_picture(WtRun *run)
{
    g_autofree char *stem = g_steal_pointer(&run->parts->owed_picture);
    if (stem && wt_run_can_go_on(run))
        wt_evidence_picture(run, WT_PICTURE_JPEG, stem, wt_joined_get_last_step(run->parts->joined),
                            "screenshot", NULL);
}

WtResult *wt_run_judge_part(WtRun *run, GError **error)
{
    struct WtParts *parts = run->parts;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtResult) result = wt_run_conclude(run, &cause);
    run->earlier_steps = wt_joined_add(parts->joined, wt_result_get_json(result));
    note_owed_picture(run, wt_result_get_json(result));
    parts->count++;
    parts->is_performed = false;
    bool written = write_part(run, result, error);
    begin_next_part(run, wt_result_get_json(result));
    if (!written || (cause && !wt_fail_with(error, &cause)))
        return NULL;
    return g_steal_pointer(&result);
}

static bool does_something(const WtFlow *flow)
{
    WT_EACH(const WtStep, step, flow->steps)
        if (step->phase == WT_PHASE_MAIN && step->kind->flags & (WT_STEP_ACTS | WT_STEP_NAVIGATES))
            return true;
    return false;
}

void wt_run_take_back_abort(WtRun *run)
{
    if (run->state == WT_RUN_ABORTED)
        run->state = WT_RUN_GOING;
}

static void resume_features(WtRun *run)
{
    WT_EACH(const WtFeature, feature, wt_features_get()) {
        g_autoptr(GError) error = NULL;
        if (!feature->run_resume || feature->run_resume(run, &error))
            continue;
        wt_run_fail_with(run, wt_error_is(error, WT_ERROR_USAGE) ? WT_CAUSE_USAGE : WT_CAUSE_SETUP,
                         NULL, error);
        wt_run_degrade(run, WT_RUN_STOPPED);
        return;
    }
}

/* A step may rely on an earlier one, as `await-email` does on the step that typed its address. */
static bool check_with_earlier_steps(WtRun *run, const WtFlow *flow, GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_ptr_array_extend(steps, run->parts->replay->steps, NULL, NULL);
    g_ptr_array_extend(steps, flow->steps, NULL, NULL);
    WtFlow whole = *flow;
    whole.steps = steps;
    return wt_engine_check(run->engine, &whole, error);
}

bool wt_run_perform_more(WtRun *run, WtFlow *more, GError **error)
{
    struct WtParts *parts = run->parts;
    g_autoptr(WtFlow) flow = more;
    take_owed_picture(run);
    copy_settings(flow, parts->first);
    inherit(flow, run->flow);
    WtPolicy *policy = check_with_earlier_steps(run, flow, error)
                           ? wt_engine_make_policy(run->engine, flow, false, error)
                           : NULL;
    if (!policy)
        return false;
    wt_policy_free(run->policy);
    run->policy = policy;
    g_clear_pointer(&parts->latest, wt_flow_free);
    run->flow = parts->latest = g_steal_pointer(&flow);
    run->options = &parts->brief;
    run->began_ms = wt_now_ms();
    parts->is_performed = true;
    g_autofree char *now = wt_now_iso();
    const char *page =
        run->page ? wt_url_shorten(wt_page_get_url(wt_run_get_page(run)), run->url) : run->url;
    wt_json_set(run->result, "{target:%s,startedAt:%s,failOn:%J,flow:%J}", page, now,
                wt_policy_list_failing(policy), wt_flow_to_json(run->flow));
    WT_EACH(const WtStep, step, run->flow->steps)
        if (wt_json_is(step->fields, "kind", "capture") &&
            !g_hash_table_contains(run->captures, wt_step_get(step, "name")))
            wt_run_capture(run, wt_step_get(step, "name"), NULL);

    if (!wt_run_can_go_on(run))
        wt_run_degrade(run, WT_RUN_NO_PAGE);
    else
        resume_features(run);
    if (run->options->resumed)
        run->options->resumed(run, run->options->data);
    /* `request=` must not hold on what an earlier action sent. */
    if (does_something(run->flow))
        wt_traffic_forget_seen(run->traffic, 0);
    wt_run_perform_main(run);
    return true;
}

typedef struct {
    bool (*done)(void *data);
    void *data;
    int events;
} Idling;

static bool is_over(void *data)
{
    Idling *idling = data;
    return idling->done(idling->data) || ++idling->events > EVENTS_BETWEEN_TIDYING;
}

bool wt_run_idle(WtRun *run, bool (*done)(void *data), void *data, GError **error)
{
    take_owed_picture(run);
    while (!done(data)) {
        WtDeadline far = wt_deadline_in(WT_HOUR_MS);
        if (!wt_context_wait_a_while(run->context, is_over, &(Idling){ done, data, 0 }, &far,
                                     error))
            return false;
        if (done(data))
            break;
        wt_traffic_forget_seen(run->traffic, REQUESTS_KEPT);
        wt_network_note_action(run->context);
        wt_console_release_values(run->context);
        WT_TELL_FEATURES(run_tidy, run);
    }
    return true;
}

/* The end */

void wt_parts_begin_closing(WtRun *run)
{
    struct WtParts *parts = run->parts;
    parts->is_last = true;
    if (parts->count && !parts->is_performed)
        wt_run_perform_more(run, wt_flow_new(""), NULL);
    run->options = parts->whole;
}

WtResult *wt_parts_join(WtRun *run, WtResult *last)
{
    struct WtParts *parts = run->parts;
    if (!parts->count)
        return last;
    run->draft = wt_joined_finish(parts->joined, wt_result_unwrap(last));
    run->result = wt_draft_get_json(run->draft);
    wt_json_set(run->result, "{flow:%J,parts:%d,durationMs:%f}", wt_flow_to_json(parts->replay),
                parts->count + 1, wt_now_ms() - parts->began_ms);
    wt_run_judge(run);
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_flow(parts->replay, run->engine->args);
    run->result = NULL;
    return wt_draft_seal(g_steal_pointer(&run->draft), rerun);
}
