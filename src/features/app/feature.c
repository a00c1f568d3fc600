/* Starts the config's app for the runs that need it, and joins what its server says to their
 * results. */
#include "run/feature.h"
#include "base/interrupt.h"
#include "base/list.h"
#include "base/self.h"
#include "base/text.h"
#include "base/url.h"
#include "features/app/causes.h"

#define LOG_FILE "app.log"
#define LOG_BYTES ((size_t)2 << 20)
#define SHOWN_LINES 4
#define LINE_BYTES 160
#define LIBRARY_FRAME "^(at|File) .*(node_modules|node:|(site|dist)-packages)"
#define ERROR_LINE "^(?!at |File |raise |throw ).*(error|exception|panic|fatal)\\b"
/* Work that a write left running gets this long to fail, counted from the write's reply. */
#define AFTER_WRITE_MS 150
/* A server may log an error some time after its reply, or end some time after its exception. */
#define LAST_WORD_MS 400
#define LOOK_EVERY_MS 25

typedef struct {
    GMutex lock;
    WtApp *app;
    GError *failure;
    int active, begun; /* runs that use the app: now, and so far */
} Shared;

typedef struct {
    Shared *shared; /* NULL if the config does not describe this server */
    WtWitness *witness;
    gint64 begin; /* of the log that this run keeps */
    int latest;   /* the number of the step that ended last; 0 is the first load */
    int outcome;  /* and of the one that the expectations followed */
    int begun;    /* how many runs had begun before this one, or -1 if one was under way */
    bool stuck;   /* the server had crashed before the run */
    bool knows_of_death;
} Watch;

extern const WtFeature wt_feature_app;

static bool start_engine(WtEngine *engine, void **state, GError **error G_GNUC_UNUSED)
{
    if (wt_json_get(wt_project_get_config(wt_engine_get_project(engine)), "app")) {
        Shared *shared = *state = g_new0(Shared, 1);
        g_mutex_init(&shared->lock);
    }
    return true;
}

static void leave_app(void *state)
{
    Shared *shared = state;
    g_clear_pointer(&shared->app, wt_app_close);
    g_clear_error(&shared->failure);
    g_mutex_clear(&shared->lock);
    g_free(shared);
}

static WtAppLog *get_log(const Watch *watch)
{
    return watch && watch->shared ? wt_app_get_log(watch->shared->app) : NULL;
}

static bool use_app(WtRun *run, Shared *shared, Watch *watch, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    bool first = !shared->app && !shared->failure;
    if (first)
        shared->app = wt_app_open(wt_engine_get_project(wt_run_get_engine(run)), &shared->failure);
    if (shared->failure) {
        g_propagate_error(error, g_error_copy(shared->failure));
        return false;
    }
    if (!wt_app_check(shared->app, error))
        return false;
    wt_run_set_probe_folder(run, wt_app_get_probe_folder(shared->app));
    if (first && wt_json_true(wt_app_get_state(shared->app), "outdated"))
        wt_run_warn(run, "app", WT_APP_OUTDATED, wt_self_get_command());
    watch->shared = shared;
    watch->begin = first && wt_app_is_new(shared->app) ? 0 : wt_app_log_get_size(get_log(watch));
    watch->begun = shared->active++ ? -1 : shared->begun;
    shared->begun++;
    return true;
}

static bool start_run(WtRun *run, void **state, GError **error)
{
    WtEngine *engine = wt_run_get_engine(run);
    Shared *shared = wt_engine_get_state(engine, &wt_feature_app);
    const char *url = wt_run_loads_page(run) ? wt_run_get_url(run) : wt_engine_get_base_url(engine);
    g_autofree Watch *watch = g_new0(Watch, 1);
    if (shared && wt_app_serves(wt_engine_get_project(engine), url) &&
        !use_app(run, shared, watch, error))
        return false;
    watch->witness = wt_witness_new(run, watch->shared ? shared->app : NULL);
    watch->stuck = watch->shared && wt_run_loads_page(run) && wt_app_is_stuck(shared->app);
    if (watch->stuck) {
        wt_run_fail(run, WT_CAUSE_UNREACHABLE, "the server has crashed, and does not answer");
        wt_run_abort(run, "the server has crashed");
    }
    *state = g_steal_pointer(&watch);
    return true;
}

/* Under an open page the server may have been restarted, or may need to be after an edit. One that
 * has died is reported first, and started again by the command after that. */
static bool rejoin_app(WtRun *run, Watch *watch, GError **error)
{
    WtApp *old = watch->shared->app;
    bool lives = wt_app_check(old, NULL);
    if (!lives && !watch->knows_of_death && !wt_app_listens(old))
        return true;
    g_autoptr(WtApp) app = wt_app_open(wt_engine_get_project(wt_run_get_engine(run)), error);
    if (!app || (lives && wt_json_int(wt_app_get_state(app), "pid") ==
                              wt_json_int(wt_app_get_state(old), "pid")))
        return app != NULL;
    wt_run_set_probe_folder(run, wt_app_get_probe_folder(app));
    wt_witness_restart(watch->witness, app);
    watch->shared->app = g_steal_pointer(&app);
    watch->begin = 0;
    wt_app_close(old);
    return true;
}

static bool resume_run(WtRun *run, GError **error)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    watch->latest = watch->outcome = 0;
    bool joined = !watch->shared || rejoin_app(run, watch, error);
    watch->stuck = false;
    wt_witness_restart(watch->witness, watch->shared ? watch->shared->app : NULL);
    return joined;
}

static void end_step(WtRun *run, const WtStep *step G_GNUC_UNUSED, cJSON *entry,
                     const GError *error G_GNUC_UNUSED)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    if (!watch)
        return;
    watch->latest = wt_json_int(entry, "index");
    wt_witness_end_step(watch->witness, watch->latest);
}

/* What comes while the expectations wait is the last step's doing. */
static void end_flow(WtRun *run)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    if (!watch)
        return;
    watch->outcome = watch->latest;
    wt_witness_end_step(watch->witness, watch->latest);
}

static int count_ms_owed_to_writes(WtRun *run)
{
    double end = 0;
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "network.entries"))
        if (!wt_json_is(entry, "method", "GET") && !wt_json_true(entry, "open"))
            end =
                MAX(end, wt_json_number(entry, "timestamp") + wt_json_number(entry, "durationMs"));
    return (int)CLAMP(end + AFTER_WRITE_MS - wt_now_ms(), 0, AFTER_WRITE_MS);
}

static void await_last_words(WtRun *run, Watch *watch)
{
    WtDeadline pause = wt_deadline_in(count_ms_owed_to_writes(run));
    WtDeadline deadline = wt_deadline_in(LAST_WORD_MS);
    do {
        if (!wt_interrupt_wait(&pause, NULL))
            return;
        wt_witness_end_step(watch->witness, watch->latest);
        pause = wt_deadline_within(&deadline, LOOK_EVERY_MS);
    } while (!wt_deadline_passed(&deadline) && wt_causes_are_missing(run, watch->witness));
}

static bool lost_request(WtRun *run)
{
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "network.entries"))
        if (wt_json_string(entry, "failureText") && wt_url_is_loopback(wt_json_text(entry, "url")))
            return true;
    return false;
}

static bool was_shared(Watch *watch)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->shared->lock);
    return watch->shared->begun != watch->begun + 1 || watch->begun < 0;
}

static void finish_run(WtRun *run)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    if (!watch)
        return;
    g_autoptr(GError) death = NULL;
    WtServerState server = { 0 };
    if (get_log(watch)) {
        WtApp *app = watch->shared->app;
        await_last_words(run, watch);
        bool deaf = lost_request(run) && !wt_app_listens(app);
        WtDeadline deadline = wt_deadline_in(deaf ? LAST_WORD_MS : 0);
        while (wt_app_check(app, &death) && !wt_deadline_passed(&deadline))
            g_usleep(LOOK_EVERY_MS * G_TIME_SPAN_MILLISECOND);
        server =
            (WtServerState){ .down = deaf || death || watch->stuck, .shared = was_shared(watch) };
    }
    watch->knows_of_death = death != NULL;
    wt_witness_end_step(watch->witness, watch->latest);
    /* A server that its own code brought down is the app's failure, and no fault of the tool. */
    if (!wt_causes_report(run, watch->witness, server) && death)
        wt_run_fail_with(run, WT_CAUSE_TOOL, NULL, death);
}

/* Without blank lines and libraries' frames. The caller frees. */
static GPtrArray *read_lines(Watch *watch, int number)
{
    g_autofree char *text = wt_witness_read_log(watch->witness, number);
    g_auto(GStrv) all = g_strsplit(text, "\n", 0);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (char **line = all; *line; line++)
        if (*g_strstrip(*line) && !g_regex_match_simple(LIBRARY_FRAME, *line, 0, 0))
            g_ptr_array_add(lines, wt_text_line(*line, LINE_BYTES));
    return lines;
}

/* From the last line that reads as an error's heading; else the last lines. */
static guint choose_start(const GPtrArray *lines)
{
    guint start = lines->len > SHOWN_LINES ? lines->len - SHOWN_LINES : 0;
    for (guint i = lines->len; i-- > 0;)
        if (g_regex_match_simple(ERROR_LINE, lines->pdata[i], G_REGEX_CASELESS, 0))
            return MIN(i, start);
    return start;
}

/* Where no exception has a line to show, the log's own words are the best clue. */
static void add_lines(WtRun *run, Watch *watch)
{
    const GPtrArray *findings = wt_draft_get_findings(wt_run_get_draft(run));
    WT_EACH(WtFinding, finding, findings)
        if (finding->level == WT_PROBLEM && finding->source.file &&
            wt_finding_has_server_cause(run, finding))
            return;
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    WT_EACH(WtFinding, problem, findings) {
        int number = problem->step ? problem->step : watch->outcome;
        if (problem->level != WT_PROBLEM || !problem->count || problem->cause == WT_CAUSE_TOOL ||
            !g_hash_table_add(shown, GINT_TO_POINTER(number)))
            continue;
        g_autoptr(GPtrArray) lines = read_lines(watch, number);
        guint start = choose_start(lines);
        for (guint i = start; i < MIN(lines->len, start + SHOWN_LINES); i++)
            g_ptr_array_add(problem->details, g_strconcat("app: ", lines->pdata[i], NULL));
    }
}

static void suggest_log(WtRun *run)
{
    WT_EACH(WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(run))) {
        if (g_str_equal(finding->kind, wt_kinds[WT_KIND_HTTP_5XX].name) && !finding->details->len) {
            g_ptr_array_add(finding->details,
                            g_strdup_printf("for its cause, let %s app start run the server, or "
                                            "name its log as app.log in the config",
                                            wt_self_get_command()));
            return;
        }
    }
}

static bool explain_run(WtRun *run, GError **error)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    WtAppLog *log = get_log(watch);
    wt_causes_lead(run);
    if (watch && watch->shared && !log)
        suggest_log(run);
    if (!log)
        return true;
    add_lines(run, watch);
    if (wt_run_get_options(run)->evidence & WT_EVIDENCE_FILES) {
        char *text = wt_app_log_read(log, watch->begin, wt_app_log_get_size(log), LOG_BYTES);
        g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
        if (!wt_run_save(run, LOG_FILE, bytes, error))
            return false;
        wt_json_set(wt_run_get_result(run), "{appLog:{file:%s}}", LOG_FILE);
    }
    return true;
}

static void free_watch(void *state)
{
    Watch *watch = state;
    if (watch->shared) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->shared->lock);
        watch->shared->active--;
    }
    wt_witness_free(watch->witness);
    g_free(watch);
}

const WtFeature wt_feature_app = {
    .engine_start = start_engine,
    .engine_free = leave_app,
    .run_start = start_run,
    .run_resume = resume_run,
    .step_done = end_step,
    .flow_done = end_flow,
    .run_finish = finish_run,
    .run_judged = explain_run,
    .run_free = free_watch,
};
