#include "run/feature.h"

#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "features/lines/builds.h"
#include "features/lines/errors.h"
#include "features/lines/hot.h"
#include "features/lines/lines.h"
#include "features/lines/seen.h"
#include "features/lines/server.h"
#include "features/lines/stale.h"
#include "features/lines/styles.h"
#include "run/parts.h"

extern const WtFeature wt_feature_lines;

typedef struct {
    WtRepo *repo;
    WtServerSide *server;
    GMutex lock; /* for what follows */
    WtSeen suite;
    WtPolicy *policy; /* of the call and of all the suite's flows */
} Shared;

typedef struct {
    WtSourceLookup lookup;
    WtBuilds *builds;
    WtScripts *scripts;       /* NULL where nothing is to be proved or learned */
    WtServerCoverage *server; /* NULL then too, and where the server has no probes */
    WtSeen seen;
    bool learns;
    const char *older_page; /* see wt_stale_await_fresh */
    /* For a page that stays open. */
    double judged_ms;    /* when the latest part ended */
    char *probe_folder;  /* that `server` reads */
    WtCoverage *carried; /* what the server ran before the latest edit, in other files */
} Watch;

static const WtOption options[] = {
    { .name = "changes",
      .type = WT_OPT_STRING,
      .metavar = "REF",
      .help = "Report the lines changed since REF that ran (default: uncommitted ones)" },
    { .name = "no-changes", .help = "Do not report which changed lines ran" },
    { .name = "no-learn", .help = "Do not remember for impact which code ran" },
    { 0 },
};

static void engine_free(void *state)
{
    Shared *shared = state;
    wt_seen_clear(&shared->suite);
    wt_policy_free(shared->policy);
    wt_server_side_free(shared->server);
    wt_repo_free(shared->repo);
    g_mutex_clear(&shared->lock);
    g_free(shared);
}

static bool engine_start(WtEngine *engine, void **state, GError **error)
{
    const WtArgs *args = wt_engine_get_args(engine);
    const char *base = wt_args_string(args, "changes");
    bool off = wt_args_has(args, "no-changes");
    if (base && off)
        return wt_fail(error, WT_ERROR_USAGE, "--changes and --no-changes exclude each other");
    Shared *shared = *state = g_new0(Shared, 1);
    g_mutex_init(&shared->lock);
    shared->policy = wt_policy_new();
    shared->repo = wt_repo_new(engine, off ? NULL : base ? base : "HEAD");
    shared->server = wt_server_side_new(shared->repo);
    if (base && !shared->repo->git_root)
        return wt_fail(error, WT_ERROR_USAGE, "--changes needs a git repository");
    if (base && !wt_repo_await(shared->repo, error)) {
        g_prefix_error(error, "--changes: ");
        return false;
    }
    return true;
}

void wt_changed_lines_use(WtEngine *engine, WtChanges *changes, const char *base)
{
    const WtArgs *args = wt_engine_get_args(engine);
    const Shared *shared = wt_engine_get_state(engine, &wt_feature_lines);
    if (!wt_args_has(args, "changes") && !wt_args_has(args, "no-changes"))
        wt_repo_set_changes(shared->repo, changes, base);
}

const WtCoverage *wt_changed_lines_get_coverage(WtRun *run)
{
    const Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    return watch ? watch->seen.coverage : NULL;
}

const WtCoverage *wt_changed_lines_get_suite_coverage(const WtEngine *engine)
{
    const Shared *shared = wt_engine_get_state(engine, &wt_feature_lines);
    return shared->suite.coverage;
}

static bool run_start(WtRun *run, void **state, GError **error)
{
    const Shared *shared = wt_engine_get_state(wt_run_get_engine(run), &wt_feature_lines);
    WtRepo *repo = shared->repo;
    if (!wt_run_loads_page(run))
        return true;
    if (!wt_server_side_await_edit(shared->server, run, error))
        return false;
    /* A crawl or a health check only visits pages, and was not meant to reach the change. */
    bool proves = repo->git_root && wt_run_is_users_flow(run);
    const WtArgs *args = wt_engine_get_args(wt_run_get_engine(run));
    Watch *watch = *state = g_new0(Watch, 1);
    bool replayable =
        wt_run_is_in_suite(run) || wt_run_get_flow(run)->name || wt_args_has(args, "save-journey");
    if (wt_run_goes_on(run) && !wt_run_is_trial(run))
        wt_repo_watch_edits(repo);
    watch->probe_folder = g_strdup(wt_run_get_probe_folder(run));
    watch->learns = proves && replayable && !wt_run_is_trial(run) && !wt_run_goes_on(run) &&
                    !wt_args_has(args, "no-learn");
    watch->builds = wt_builds_new(repo, run);
    watch->scripts = proves ? wt_scripts_new(repo, run, watch->learns) : NULL;
    watch->server = proves ? wt_server_side_begin(shared->server, run, watch->learns) : NULL;
    watch->lookup = (WtSourceLookup){ repo, run, wt_stacks_new(repo, run),
                                      wt_sheets_new(repo, run, proves, watch->learns) };
    return true;
}

static void run_free(void *state)
{
    Watch *watch = state;
    wt_seen_clear(&watch->seen);
    g_clear_pointer(&watch->scripts, wt_scripts_free);
    g_clear_pointer(&watch->server, wt_server_coverage_free);
    wt_sheets_free(watch->lookup.sheets);
    wt_stacks_free(watch->lookup.stacks);
    wt_builds_free(watch->builds);
    g_clear_pointer(&watch->carried, wt_coverage_free);
    g_free(watch->probe_folder);
    g_free(watch);
}

static WtHotPage get_hot_page(const Watch *watch)
{
    return (WtHotPage){ watch->lookup.repo, watch->lookup.run, watch->builds, watch->scripts,
                        watch->lookup.sheets };
}

/* The server's counts begin afresh for other changes, or in another server. */
static bool follow_server_anew(Watch *watch, WtServerSide *side, GError **error)
{
    WtRun *run = watch->lookup.run;
    if (watch->seen.coverage) {
        g_clear_pointer(&watch->carried, wt_coverage_free);
        watch->carried = g_steal_pointer(&watch->seen.coverage);
    }
    wt_coverage_keep_unedited_server_files(watch->carried, watch->lookup.repo);
    g_clear_pointer(&watch->server, wt_server_coverage_free);
    wt_server_side_forget(side);
    wt_text_set(&watch->probe_folder, wt_run_get_probe_folder(run));
    if (!wt_server_side_await_edit(side, run, error))
        return false;
    watch->server = watch->scripts ? wt_server_side_begin(side, run, false) : NULL;
    return true;
}

static bool run_resume(WtRun *run, GError **error)
{
    const Shared *shared = wt_engine_get_state(wt_run_get_engine(run), &wt_feature_lines);
    Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (wt_run_is_trial(run))
        return true;
    double known_edit_ms = shared->repo->latest_edit_ms;
    double known_save_ms = shared->repo->latest_save_ms;
    bool differs = wt_repo_refresh(shared->repo);
    if (shared->repo->latest_edit_ms > known_edit_ms)
        wt_run_note_edit(run);
    watch->older_page = NULL;
    wt_stacks_forget_texts(watch->lookup.stacks);
    if ((differs || g_strcmp0(watch->probe_folder, wt_run_get_probe_folder(run))) &&
        !follow_server_anew(watch, shared->server, error))
        return false;
    if (watch->scripts)
        wt_scripts_resume(watch->scripts);
    WtHotPage page = get_hot_page(watch);
    if (shared->repo->latest_save_ms > known_save_ms)
        wt_hot_await_update(&page);
    wt_builds_resume(watch->builds);
    return true;
}

static void run_tidy(WtRun *run)
{
    const Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (!watch)
        return;
    if (watch->scripts)
        wt_scripts_tidy(watch->scripts, watch->judged_ms);
    wt_sheets_tidy(watch->lookup.sheets, watch->judged_ms);
}

static void step_done(WtRun *run, const WtStep *step, cJSON *entry G_GNUC_UNUSED,
                      const GError *error)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    const WtFlow *flow = wt_run_get_flow(run);
    if (watch && watch->scripts && !step && !error)
        watch->older_page =
            wt_stale_await_fresh(watch->lookup.repo, run, watch->scripts, watch->lookup.sheets);
    bool waits_follow = flow->steps->len || flow->expectations->len;
    if (watch && waits_follow && (!step || error || step->kind->flags & WT_STEP_NAVIGATES))
        wt_builds_check(watch->builds);
    if (watch && watch->scripts)
        wt_scripts_poll_workers(watch->scripts);
}

/* The first take of a heavy page's counts is slow, and a later one has only what is new. */
static void last_lull(WtRun *run)
{
    const Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (!watch || !watch->scripts)
        return;
    wt_scripts_take_early(watch->scripts);
    wt_sheets_take_early(watch->lookup.sheets);
}

static void flow_done(WtRun *run)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (!watch)
        return;
    wt_builds_check(watch->builds);
    wt_repo_await(watch->lookup.repo, NULL);
    if (!wt_builds_failed(watch->builds) && !wt_run_is_errand(run))
        wt_overflow_locate(&watch->lookup);
}

static void join_suite(Shared *shared, WtRun *run, const WtSeen *seen)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&shared->lock);
    if (!shared->suite.coverage)
        wt_seen_init(&shared->suite, wt_run_get_engine(run), shared->repo->changes);
    wt_coverage_merge(shared->suite.coverage, seen->coverage);
    shared->suite.local = shared->suite.local || seen->local;
    GHashTableIter neighbours;
    g_hash_table_iter_init(&neighbours, seen->neighbours);
    for (void *name; g_hash_table_iter_next(&neighbours, &name, NULL);)
        g_hash_table_add(shared->suite.neighbours, g_strdup(name));

    const WtFlow *flow = wt_run_get_flow(run);
    if (flow->fail_on && strstr(flow->fail_on, wt_kinds[WT_KIND_UNRUN_CHANGES].name))
        wt_policy_fail_on(shared->policy, wt_kinds[WT_KIND_UNRUN_CHANGES].name, NULL);
    WT_EACH(const char, rule, flow->allow)
        wt_policy_allow(shared->policy, rule, NULL);
}

/* Whoever asks for proof must hear of code for which there can be none. */
static void warn_of_unobserved(WtRun *run)
{
    int left = 3;
    WT_JSON_EACH(file, wt_json_get(wt_run_get_result(run), "changes.files"))
        if (!wt_json_true(file, "observable") && !wt_json_is(file, "status", "deleted") &&
            wt_file_kind(wt_json_text(file, "path")) & ~WT_FILE_PAGE && left-- > 0)
            wt_run_warn(run, "changes", "not observable, since nothing was seen to load it: %s",
                        wt_json_text(file, "path"));
}

static void report_changes(Watch *watch)
{
    WtRun *run = watch->lookup.run;
    const WtRepo *repo = watch->lookup.repo;
    cJSON *result = wt_run_get_result(run);
    WtSeen *seen = &watch->seen;
    wt_seen_clear(seen);
    wt_seen_init(seen, wt_run_get_engine(run), repo->changes);
    seen->local = wt_url_is_loopback(wt_json_text(result, "requestedUrl"));
    bool counted = wt_scripts_finish(watch->scripts, seen->coverage, seen->neighbours);
    wt_sheets_finish(watch->lookup.sheets, seen->coverage);
    bool server_counted = wt_server_side_collect(watch->server, seen->coverage);
    if (watch->carried)
        wt_coverage_merge(seen->coverage, watch->carried);
    watch->learns = watch->learns && counted && server_counted;
    if (!server_counted)
        wt_run_report(run, WT_KIND_UNRUN_CHANGES, "the server did not say which lines ran");
    wt_stale_report(run, seen->coverage, watch->older_page);
    if (!counted && repo->changed_kinds)
        wt_run_report(run, WT_KIND_UNRUN_CHANGES, "the page did not say which changed lines ran");
    if (!counted || (wt_run_has_failed(run) && !wt_json_int(result, "status")))
        return;

    bool in_suite = wt_run_is_in_suite(run);
    /* A sweep's page has no report of its own. */
    g_autoptr(cJSON) findings =
        in_suite && !wt_run_get_flow(run)->name ? NULL : wt_seen_add_tally(repo, seen, result);
    wt_server_side_note_sharing(watch->server, run);
    if (in_suite) {
        join_suite(wt_engine_get_state(wt_run_get_engine(run), &wt_feature_lines), run, seen);
        return;
    }
    WT_JSON_EACH(finding, findings) {
        WtFinding *reported =
            wt_run_report(run, WT_KIND_UNRUN_CHANGES, "%s", wt_json_text(finding, "message"));
        wt_finding_take_place(reported, finding);
    }
    if (wt_run_would_fail(run, WT_KIND_UNRUN_CHANGES, ""))
        warn_of_unobserved(run);
}

static void run_finish(WtRun *run)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (!watch)
        return;
    WtRepo *repo = watch->lookup.repo;
    wt_repo_await(repo, NULL);
    if (repo->commit)
        wt_json_set(wt_run_get_result(run), "{git:{commit:%s,branch:%s}}", repo->commit,
                    repo->branch);
    if (!repo->commit && !wt_run_is_errand(run) &&
        wt_run_would_fail(run, WT_KIND_UNRUN_CHANGES, ""))
        wt_run_warn(run, "changes", "no changed line was checked: that needs a git commit");
    if (wt_builds_failed(watch->builds)) {
        watch->learns = false;
        return;
    }
    if (watch->scripts)
        report_changes(watch);
    WtHotPage page = get_hot_page(watch);
    wt_hot_report_outdated(&page);
    wt_errors_locate(&watch->lookup);
}

static void late_errors_found(WtRun *run)
{
    const Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (watch)
        wt_errors_locate(&watch->lookup);
}

static bool run_judged(WtRun *run, GError **error G_GNUC_UNUSED)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    if (!watch)
        return true;
    wt_builds_drop_echoes(watch->builds);
    if (!wt_builds_failed(watch->builds))
        wt_hints_add(&watch->lookup, watch->seen.coverage);
    if (watch->learns && watch->seen.coverage)
        wt_seen_learn(&watch->seen, watch->lookup.repo, run);
    wt_builds_end_part(watch->builds);
    watch->judged_ms = wt_now_ms();
    /* The tab may serve another run. */
    WT_EACH(WtSession, session, wt_context_get_sessions(wt_run_get_context(run)))
        if (!session->gone && wt_run_shares_tab(run))
            wt_debugger_disable(session);
    return true;
}

static void suite_finish(WtEngine *engine, WtDraft *draft)
{
    cJSON *suite = wt_draft_get_json(draft);
    Shared *shared = wt_engine_get_state(engine, &wt_feature_lines);
    const WtArgs *args = wt_engine_get_args(engine);
    if (!shared->suite.coverage)
        return;
    for (const char *const *list = wt_args_list(args, "fail-on"); *list; list++)
        wt_policy_fail_on(shared->policy, *list, NULL);
    for (const char *const *rule = wt_args_list(args, "allow"); *rule; rule++)
        wt_policy_allow(shared->policy, *rule, NULL);
    WT_JSON_EACH(rule, wt_json_get(wt_project_get_config(shared->suite.project), "allow"))
        wt_policy_allow(shared->policy, rule->valuestring, NULL);

    g_autoptr(cJSON) findings = wt_seen_add_tally(shared->repo, &shared->suite, suite);

    /* Another shard may run what this one did not, so `runs merge` judges. */
    bool shard = wt_args_has(args, "shard");
    bool fails = wt_policy_fails(shared->policy, WT_KIND_UNRUN_CHANGES);
    cJSON *changes = wt_json_get(suite, "changes");
    if (shard)
        wt_json_set(changes, "{mustRun:%b,excused:[]}", fails);
    WT_JSON_EACH(finding, findings) {
        const char *message = wt_json_text(finding, "message");
        bool excused = wt_policy_excuses(shared->policy, WT_KIND_UNRUN_CHANGES, message);
        if (shard && excused)
            wt_json_push(wt_json_get(changes, "excused"), "%j", wt_json_get(finding, "source"));
        if (!shard && !excused)
            wt_finding_take_place(wt_draft_add(draft, fails ? WT_PROBLEM : WT_WARNING,
                                               wt_kinds[WT_KIND_UNRUN_CHANGES].name, "%s", message),
                                  finding);
    }
}

static bool step_styles(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const Watch *watch = wt_run_get_state(run, &wt_feature_lines);
    return watch ? wt_styles_explain(&watch->lookup, step, deadline, error)
                 : wt_fail(error, WT_ERROR_FAILED, "needs a flow that loads a page");
}

static const WtStepKind steps[] = {
    { { "styles", "styles:SEL", "Say why an element looks as it does", .fields = { "selector" } },
      WT_STEP_NO_PICTURE | WT_STEP_READS,
      step_styles },
    { .run = NULL },
};

const WtFeature wt_feature_lines = {
    .options = options,
    .steps = steps,
    .engine_start = engine_start,
    .engine_free = engine_free,
    .run_start = run_start,
    .run_resume = run_resume,
    .run_tidy = run_tidy,
    .step_done = step_done,
    .last_lull = last_lull,
    .flow_done = flow_done,
    .run_finish = run_finish,
    .late_errors_found = late_errors_found,
    .run_judged = run_judged,
    .suite_finish = suite_finish,
    .run_free = run_free,
};
