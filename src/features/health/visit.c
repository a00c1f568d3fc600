#include "features/health/visit.h"

#include "base/interrupt.h"
#include "browser/devtools.h"
#include "browser/network.h"
#include "features/health/audit.h"
#include "flow/route.h"

#include <math.h>

#define LONG_TASK_MS 50
#define QUIET_SHARE 0.5 /* of a core, which a lone tab gets unless the machine is busy */

typedef struct {
    const char *key, *check, *name, *unit;
    double usual;
    bool timed;
} Budget;

static const Budget budgets[] = {
    { "lcpMs", "lcp", "the largest paint comes after", " ms", 2500, true },
    { "cls", "cls", "the layout shift score of the load is", "", 0.1, false },
    { "blockingMs", "blocking-time", "long tasks block input for", " ms", 200, true },
    { "bytes", "bytes", "the load transfers", " bytes", 3000000, false },
};

typedef struct {
    const WtVisit *visit;
    bool only_timing;
    cJSON *seen;
    WtRun *run;
    double bytes;
    int status;
    char *robots_header;
    GError *lost_evidence;
} Load;

static const cJSON *chosen_budget(const WtProject *project, const char *key)
{
    const cJSON *chosen =
        wt_json_get(wt_json_get(wt_project_get_config(project), "health.budgets"), key);
    return cJSON_IsNumber(chosen) ? chosen : NULL;
}

cJSON *wt_visit_list_budgets(const WtProject *project)
{
    cJSON *list = cJSON_CreateObject();
    for (const Budget *budget = budgets; budget < budgets + G_N_ELEMENTS(budgets); budget++) {
        const cJSON *chosen = chosen_budget(project, budget->key);
        cJSON_AddNumberToObject(list, budget->key, chosen ? chosen->valuedouble : budget->usual);
    }
    return list;
}

static double budget_for(const WtVisit *visit, const char *key)
{
    g_autoptr(cJSON) list = wt_visit_list_budgets(wt_engine_get_project(visit->engine));
    return wt_json_number(list, key);
}

static void on_transferred(double bytes, void *data)
{
    ((Load *)data)->bytes += bytes;
}

static void on_response(const WtResponse *response, void *data)
{
    Load *load = data;
    const WtPage *page = wt_run_get_page(load->run);
    if (!response->is_document || !page || g_strcmp0(response->frame_id, page->main->id) != 0)
        return;
    load->status = response->status;
    g_free(load->robots_header);
    load->robots_header = g_strdup(wt_response_get_header(response, "x-robots-tag"));
}

static void listen_to_load(WtRun *run, void *data)
{
    static const WtResponseObserver observer = {
        .response = on_response,
        .transferred = on_transferred,
    };
    ((Load *)data)->run = run;
    wt_timing_start(wt_run_get_page(run));
    wt_responses_observe(wt_run_get_context(run), &observer, data);
}

static bool shows_an_error(WtRun *run, const Load *load)
{
    WtKind kind = load->status >= 500 ? WT_KIND_HTTP_5XX : WT_KIND_DOCUMENT_4XX;
    return load->status >= 400 &&
           wt_run_would_fail(run, kind, wt_page_get_url(wt_run_get_page(run)));
}

static double blocking_time(const cJSON *long_tasks, double share)
{
    double sum = 0;
    WT_JSON_EACH(task, long_tasks)
        sum += MAX(task->valuedouble * share - LONG_TASK_MS, 0);
    return round(sum);
}

/* The least that the times could have been on an idle machine. Chromium tells how long the page's
 * tasks took by the clock, and how much of that they had a core. */
static cJSON *estimate_idle_times(WtRun *run, const cJSON *figures)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    WtTaskTimes times = wt_timing_read(wt_run_get_page(run), &deadline);
    double by_clock = times.by_clock_ms;
    double on_core = times.on_core_ms;
    double share = by_clock > on_core ? on_core / by_clock : 1;
    /* The browser's other processes waited about as long again. */
    double waited = 2 * by_clock * (1 - share);
    /* The share is an average, and all of the waiting may have fallen within the long tasks. */
    const cJSON *tasks = wt_json_get(figures, "longTasks");
    double blocking =
        MIN(blocking_time(tasks, share), MAX(blocking_time(tasks, 1) - by_clock * (1 - share), 0));
    /* Busy neighbours also slow a task while it has a core, whose caches they share. */
    if (share < QUIET_SHARE)
        blocking /= 2;
    return wt_json_new("{share:%f,lcpMs:%f,blockingMs:%f}", share,
                       MAX(wt_json_number(figures, "lcpMs") - waited, 0), blocking);
}

static bool audit_loaded_page(WtRun *run, Load *load, GError **error)
{
    g_autoptr(cJSON) figures = wt_audit_measure_load(run, error);
    if (!figures)
        return false;
    if (!wt_json_true(figures, "isHtml")) {
        wt_json_set(load->seen, "{unchecked:[{check:'all',reason:'not a web page'}],notHtml:true}");
        return true;
    }
    wt_json_set(load->seen,
                "{asksPassword:%j,metrics:{lcpMs:%j,cls:%j,blockingMs:%f,bytes:%f,indicative:%j}}",
                wt_json_get(figures, "asksPassword"), wt_json_get(figures, "lcpMs"),
                wt_json_get(figures, "cls"), blocking_time(wt_json_get(figures, "longTasks"), 1),
                load->bytes, wt_json_get(figures, "devServer"));
    wt_json_set(load->seen, "{idle:%J}", estimate_idle_times(run, figures));
    if (load->only_timing)
        return true;
    g_autofree char *robots_header = g_strdup(load->robots_header ? load->robots_header : "");
    WtAuditOptions options = { .axe = load->visit->axe,
                               .shift_budget = budget_for(load->visit, "cls"),
                               .robots_header = robots_header };
    cJSON *audit = wt_audit_page(run, &options, error);
    if (!audit)
        return false;
    wt_json_set(load->seen, "%J", audit);
    wt_json_set(load->seen, "{checked:true}");
    return true;
}

static bool visit_page(WtRun *run, void *data, GError **error G_GNUC_UNUSED)
{
    Load *load = data;
    g_autoptr(GError) cause = NULL;
    wt_json_set(load->seen, "{finalUrl:%s}", wt_page_get_url(wt_run_get_page(run)));
    if (!shows_an_error(run, load) && !audit_loaded_page(run, load, &cause)) {
        g_autofree char *why = g_strconcat("the checks stopped: ", cause->message, NULL);
        wt_json_set(load->seen, "{failure:%s}", why);
    } else if (!load->only_timing) {
        wt_json_set(load->seen, "{screens?:%J}",
                    wt_audit_take_pictures(run, load->visit->stem, &cause));
        if (cause && wt_error_exit_status(cause) == WT_EXIT_TOOL)
            load->lost_evidence = g_steal_pointer(&cause);
    }
    return true;
}

/* Returns the run's result, and fills seen. */
static WtResult *load_page(const WtVisit *visit, bool only_timing, cJSON *seen, GError **error)
{
    g_autoptr(WtFlow) flow = wt_flow_new(visit->target);
    Load load = { .visit = visit, .only_timing = only_timing, .seen = seen };

    WtRunOptions options = { .folder = visit->folder,
                             .device = visit->device,
                             .purpose = only_timing ? WT_PURPOSE_ERRAND : WT_PURPOSE_AUDIT,
                             .prepare = listen_to_load,
                             .visit = visit_page,
                             .data = &load };
    g_autoptr(WtResult) result = wt_engine_run(visit->engine, flow, &options, error);
    g_free(load.robots_header);
    g_autoptr(GError) lost = load.lost_evidence;
    if (result && lost) {
        wt_fail_with(error, &lost);
        return NULL;
    }
    return g_steal_pointer(&result);
}

/* Ports, line numbers and times differ from run to run. */
static char *lasting_part(const char *message)
{
    g_autoptr(GRegex) passing = g_regex_new("https?://[^/ ]+|\\?\\S*|\\d+", 0, 0, NULL);
    return g_regex_replace_literal(passing, message, -1, 0, "", 0, NULL);
}

/* What was checked was a dev server's overlay, or half an app. */
static void discard_if_unbuilt(cJSON *seen, const cJSON *result)
{
    WT_JSON_EACH(problem, wt_json_findings(result, WT_PROBLEM)) {
        if (!wt_json_is(problem, "kind", wt_kinds[WT_KIND_BUILD_ERRORS].name))
            continue;
        wt_json_set(seen, "{checked:false,findings:[],unchecked:[],links:[]}");
        WT_JSON_EACH(screen, wt_json_get(seen, "screens"))
            wt_json_set(screen, "{outlines:[]}");
    }
}

static void add_problems(cJSON *seen, const cJSON *result)
{
    WT_JSON_EACH(problem, wt_json_findings(result, WT_PROBLEM)) {
        g_autofree char *cause = lasting_part(wt_json_text(problem, "message"));
        wt_json_push(wt_json_get(seen, "findings"),
                     "{check:'page-error',severity:'high',measured:%s,cause:%s,sitewide:%b,"
                     "details?:%j,source?:%j,excerpt?:%j}",
                     wt_json_text(problem, "message"), cause, wt_json_true(seen, "checked"),
                     wt_json_get(problem, "details"), wt_json_get(problem, "source"),
                     wt_json_get(problem, "excerpt"));
    }
    /* The rule that makes the page too wide, where the run found it. */
    const cJSON *overflow = wt_json_get(result, "overflow");
    WT_JSON_EACH(sighting, wt_json_get(seen, "findings"))
        if (wt_json_is(sighting, "check", "overflow"))
            wt_json_set(sighting, "{details?:%j,source?:%j}", wt_json_get(overflow, "details"),
                        wt_json_get(overflow, "source"));
}

static void note_failure(const WtVisit *visit, cJSON *seen, const cJSON *result)
{
    g_autofree char *asked = wt_engine_resolve(visit->engine, visit->target, NULL);
    const char *reached = wt_json_string(seen, "finalUrl");
    if (asked && reached && wt_json_true(seen, "asksPassword") &&
        wt_route_met_sign_in(asked, reached))
        wt_json_set(seen, "{failure:'it led to a sign-in page; sign in with --account'}");
    if (wt_json_true(seen, "checked") || wt_json_true(seen, "notHtml") ||
        wt_json_get(seen, "failure"))
        return;
    const char *why =
        wt_json_string(wt_json_first(wt_json_findings(result, WT_PROBLEM)), "message");
    wt_json_set(seen, "{failure:%s}", why ? why : "it did not load");
}

cJSON *wt_visit_run(const WtVisit *visit, GError **error)
{
    g_autoptr(cJSON) seen = wt_json_new("{checked:false,findings:[],unchecked:[],screens:[]}");
    g_autoptr(WtResult) sealed = load_page(visit, false, seen, error);
    /* After Ctrl-C, what was seen so far still goes into the report. */
    if (!sealed || (!wt_interrupted() && !wt_result_check_conclusive(sealed, error)))
        return NULL;
    const cJSON *result = wt_result_get_json(sealed);
    wt_json_set(seen, "{title?:%s,git?:%j}", wt_json_string(result, "title"),
                wt_json_get(result, "git"));
    discard_if_unbuilt(seen, result);
    add_problems(seen, result);
    note_failure(visit, seen, result);
    return g_steal_pointer(&seen);
}

/* figures is "metrics", as measured, or "idle", as estimated for an idle machine. */
static bool is_over(const WtVisit *visit, const cJSON *seen, const char *figures,
                    const Budget *budget)
{
    return wt_json_number(wt_json_get(seen, figures), budget->key) > budget_for(visit, budget->key);
}

static bool is_doubtful(const WtVisit *visit, const cJSON *seen, const Budget *budget)
{
    return budget->timed && is_over(visit, seen, "metrics", budget) &&
           !is_over(visit, seen, "idle", budget);
}

bool wt_visit_needs_timing(const WtVisit *visit, const cJSON *seen)
{
    for (const Budget *budget = budgets; budget < budgets + G_N_ELEMENTS(budgets); budget++)
        if (is_doubtful(visit, seen, budget))
            return !wt_json_true(seen, "metrics.indicative");
    return false;
}

bool wt_visit_time_again(const WtVisit *visit, cJSON *seen)
{
    g_autoptr(cJSON) again = cJSON_CreateObject();
    g_autoptr(WtResult) result = load_page(visit, true, again, NULL);
    if (wt_json_get(again, "metrics"))
        wt_json_set(seen, "{metrics:%j,idle:%j}", wt_json_get(again, "metrics"),
                    wt_json_get(again, "idle"));
    return wt_json_number(again, "idle.share") >= QUIET_SHARE;
}

void wt_visit_judge_speed(const WtVisit *visit, cJSON *seen)
{
    if (!wt_json_true(seen, "checked"))
        return;
    if (!cJSON_IsNumber(wt_json_get(seen, "metrics.lcpMs")))
        wt_json_push(wt_json_get(seen, "unchecked"),
                     "{check:'lcp',reason:'the browser reported no paint of text or an image'}");
    for (const Budget *budget = budgets; budget < budgets + G_N_ELEMENTS(budgets); budget++) {
        bool chosen = chosen_budget(wt_engine_get_project(visit->engine), budget->key) != NULL;
        /* layout-shift has reported the same cause, and only a budget of one's own adds to it. */
        if (!is_over(visit, seen, "metrics", budget) ||
            (!chosen && g_str_equal(budget->key, "cls")))
            continue;
        const char *doubt = wt_json_true(seen, "metrics.indicative") ? " (indicative: a dev server)"
                            : is_doubtful(visit, seen, budget) ? " (indicative: a busy machine)"
                                                               : "";
        g_autofree char *measured =
            g_strdup_printf("%s %.10g%s, and the budget is %.10g%s", budget->name,
                            wt_json_number(wt_json_get(seen, "metrics"), budget->key), budget->unit,
                            budget_for(visit, budget->key), doubt);
        const char *severity = chosen ? "high" : "medium";
        wt_json_push(wt_json_get(seen, "findings"),
                     "{check:%s,severity:%s,measured:%s,indicative:%b}", budget->check,
                     *doubt ? "low" : severity, measured, *doubt != '\0');
    }
}
