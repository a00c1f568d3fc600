#include "features/verify/walk.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/list.h"
#include "base/url.h"
#include "features/verify/writes.h"
#include "flow/route.h"
#include "run/parts.h"

#define MODULES                                                                                    \
    "inpage/name.js inpage/survey.js inpage/samples.js suite/links.js features/verify/offers.js"
/* A control that was on offer a moment ago is not worth a step's whole limit. */
#define ACTION_MS 4000

struct WtWalkState {
    const WtWalker *walker;
    WtFlow *flow;
    WtRunOptions options;
    bool is_armed, is_command;
    bool is_sure;        /* the browser has confirmed that the guard is armed */
    GHashTable *earlier; /* the messages of the findings from before the first stopped write */
};

static bool allows(const WtOutgoing *request, void *data)
{
    const WtWalk *walk = data;
    const struct WtWalkState *state = walk->state;
    const char *start = wt_run_get_url(walk->run);
    bool is_local = state->walker->writes && wt_url_is_loopback(request->url);
    /* An address that looks harmless can redirect to one that does not. */
    if (!state->is_armed)
        return is_local || !wt_route_is_command(request->url) || wt_route_is_command(start);
    if (request->opens_tab && !wt_url_same_origin(request->url, start))
        return false;
    bool obeys = state->is_command && request->type != WT_OUTGOING_CODE &&
                 !(request->type == WT_OUTGOING_OTHER && wt_route_is_file(request->url)) &&
                 g_str_equal(request->method, "GET");
    return is_local || !(obeys || wt_outgoing_may_write(request));
}

static void note_stopped(const WtOutgoing *outgoing, void *data)
{
    WtWalk *walk = data;
    struct WtWalkState *state = walk->state;
    const char *path = wt_url_shorten(outgoing->url, wt_run_get_url(walk->run));
    /* A dev server's overlay asks about each error, and the app hears nothing of that. */
    if (g_str_has_prefix(path, "/__") || !wt_run_get_draft(walk->run))
        return;
    if (!walk->stopped)
        walk->stopped =
            g_strdup_printf("%s %.*s", outgoing->method, (int)strcspn(path, "?#"), path);
    if (!walk->first_stopped)
        walk->first_stopped = g_strdup(walk->stopped);
    /* The page is not told that these went nowhere, so no error can follow from them. */
    if (walk->has_stopped || outgoing->type == WT_OUTGOING_BEACON)
        return;
    walk->has_stopped = true;
    WT_EACH(const WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(walk->run)))
        g_hash_table_add(state->earlier, g_strdup(finding->message));
}

bool wt_walk_excuses(const WtWalk *walk, const WtFinding *problem)
{
    return walk->has_stopped && !g_hash_table_contains(walk->state->earlier, problem->message);
}

static void install_guard(WtRun *run, void *data)
{
    const WtWalk *walk = data;
    wt_guard_install(wt_run_get_context(run),
                     &(WtGuard){ allows, note_stopped, data, walk->state->walker->writes });
}

static void note_judged(WtRun *run, void *data)
{
    WtWalk *walk = data;
    walk->coverage = walk->state->walker->get_coverage(run);
    walk->froze = wt_run_is_frozen(run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    if (!wt_run_goes_on(run))
        wt_guard_leave_pages(wt_run_get_context(run), &deadline);
}

static bool take_result(WtWalk *walk, WtResult *result, GError **error)
{
    g_clear_pointer(&walk->result, wt_result_free);
    walk->result = result;
    return result && wt_result_check_conclusive(result, error);
}

static WtFlow *make_flow(const cJSON *way)
{
    WtFlow *flow = wt_flow_new(wt_json_text(way, "url"));
    flow->extra = flow->extra ? flow->extra : cJSON_CreateObject();
    wt_json_set(flow->extra, "{colorScheme?:%j,reducedMotion?:%j,reset?:%j}",
                wt_json_get(way, "colorScheme"), wt_json_get(way, "reducedMotion"),
                wt_json_get(way, "reset"));
    return flow;
}

WtWalk *wt_walk_open(const WtWalker *walker, const cJSON *way, WtWalkPurpose purpose,
                     const char *folder, GError **error)
{
    g_autoptr(WtWalk) walk = g_new0(WtWalk, 1);
    struct WtWalkState *state = walk->state = g_new0(struct WtWalkState, 1);
    state->walker = walker;
    state->flow = make_flow(way);
    state->earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    state->options =
        (WtRunOptions){ .purpose = purpose == WT_WALK_TRIAL ? WT_PURPOSE_TRIAL : WT_PURPOSE_FLOW,
                        .evidence = folder ? WT_EVIDENCE_FILES | WT_EVIDENCE_PICTURES : 0,
                        .folder = folder,
                        .in_parts = true,
                        .action_ms = ACTION_MS,
                        .prepare = install_guard,
                        .judged = note_judged,
                        .data = walk };
    walk->trail = cJSON_Duplicate(way, true);
    wt_json_set(walk->trail, "{steps:[]}");
    cJSON_DeleteItemFromObject(walk->trail, "reset");
    if (!wt_interrupt_check(error) ||
        !(walk->run = wt_run_open(walker->engine, state->flow, &state->options, error)))
        return NULL;
    wt_run_perform(walk->run);
    return take_result(walk, wt_run_judge_part(walk->run, error), error) ? g_steal_pointer(&walk)
                                                                         : NULL;
}

bool wt_walk_arm(WtWalk *walk, GError **error)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(walk->run);
    if (walk->state->is_sure || !wt_run_can_go_on(walk->run))
        return true;
    walk->state->is_armed = true;
    walk->state->is_sure = wt_guard_arm(wt_run_get_context(walk->run), &deadline);
    return walk->state->is_sure ||
           (wt_interrupt_check(error) &&
            wt_fail(error, WT_ERROR_TOOL, "the browser did not confirm that it holds writes back"));
}

bool wt_walk_do(WtWalk *walk, const cJSON *steps, const char *expectation, bool is_command,
                GError **error)
{
    g_autoptr(WtFlow) more = wt_flow_new("");
    WT_JSON_EACH(step, steps) {
        if (!wt_flow_add_step(more, WT_PHASE_MAIN, step->valuestring, error))
            return false;
        wt_json_push(wt_json_get(walk->trail, "steps"), "%j", step);
    }
    if ((expectation && !wt_flow_add_expectation(more, expectation, error)) ||
        !wt_walk_arm(walk, error))
        return false;
    g_clear_pointer(&walk->stopped, g_free);
    walk->state->is_command = is_command;
    if (is_command)
        wt_json_set(walk->trail, "{isCommand:true}");
    return wt_run_perform_more(walk->run, g_steal_pointer(&more), error) &&
           take_result(walk, wt_run_judge_part(walk->run, error), error);
}

bool wt_walk_end(WtWalk *walk, GError **error)
{
    WtResult *result = wt_run_close(walk->run, error);
    walk->run = NULL;
    walk->coverage = NULL;
    return take_result(walk, result, error);
}

void wt_walk_free(WtWalk *walk)
{
    if (walk->run)
        wt_walk_end(walk, NULL);
    g_clear_pointer(&walk->result, wt_result_free);
    cJSON_Delete(walk->trail);
    g_free(walk->first_stopped);
    g_free(walk->stopped);
    g_hash_table_unref(walk->state->earlier);
    wt_flow_free(walk->state->flow);
    g_free(walk->state);
    g_free(walk);
}

cJSON *wt_walk_ask(WtWalk *walk, const char *function, cJSON *arguments)
{
    g_autoptr(cJSON) values = arguments;
    if (!wt_run_can_go_on(walk->run) || walk->froze)
        return NULL;
    cJSON *wrapped = cJSON_CreateArray();
    WT_JSON_EACH(value, values)
        wt_json_push(wrapped, "{value:%j}", value);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(walk->run);
    return wt_frame_invoke(wt_run_get_page(walk->run)->main, MODULES, function, wrapped, true,
                           &deadline, NULL);
}

cJSON *wt_walk_list_listeners(WtWalk *walk)
{
    if (!wt_run_can_go_on(walk->run) || walk->froze)
        return NULL;
    static const char asset[] = "features/verify/main-listeners.js";
    g_autofree char *script = g_strdup_printf(
        "(() => {\n%s\nreturn listListeners();\n})()\n//# sourceURL=" WT_SCRIPT_SCHEME "%s",
        wt_asset_get(asset), asset);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(walk->run);
    return wt_frame_evaluate_in_console(wt_run_get_page(walk->run)->main, script, &deadline, NULL);
}

cJSON *wt_way_extend(const cJSON *way, const cJSON *steps)
{
    cJSON *longer = cJSON_Duplicate(way, true);
    WT_JSON_EACH(step, steps)
        wt_json_push(wt_json_get(longer, "steps"), "%j", step);
    return longer;
}

char *wt_way_print_command(const cJSON *way, const WtArgs *args)
{
    g_autoptr(WtFlow) flow = make_flow(way);
    WT_JSON_EACH(step, wt_json_get(way, "steps"))
        wt_flow_add_step(flow, WT_PHASE_MAIN, step->valuestring, NULL);
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_flow(flow, args);
    if (wt_json_get(way, "colorScheme")) {
        wt_rerun_add_name(rerun, "--color-scheme");
        wt_rerun_add_name(rerun, wt_json_text(way, "colorScheme"));
    }
    if (wt_json_get(way, "reducedMotion"))
        wt_rerun_add_name(rerun, "--reduced-motion");
    return wt_rerun_print(rerun);
}
