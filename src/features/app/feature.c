/* Starts the config's app for the runs that need it, and joins its log to their results. */
#include "features/app/app.h"

#include "base/list.h"
#include "base/text.h"
#include "run/feature.h"

#define LOG_FILE "app.log"
#define LOG_BYTES ((size_t)2 << 20)
#define STEP_BYTES ((size_t)16 << 10)
#define SHOWN_LINES 4
#define LINE_BYTES 160
#define LIBRARY_FRAME "^(at|File) .*(node_modules|node:|(site|dist)-packages)"
#define ERROR_LINE "^(?!at |File |raise |throw ).*(error|exception|panic|fatal)\\b"

typedef struct {
    GMutex lock;
    WtApp *app;
    GError *failure;
} Shared;

typedef struct {
    gint64 from, to;
} Span;

typedef struct {
    WtApp *app;
    gint64 begin;  /* of the log that this run keeps */
    gint64 mark;   /* where the last step ended */
    GArray *spans; /* for each step's number; 0 is the first load */
    int latest;    /* the number of the step that ended last */
    int outcome;   /* and of the one that the expectations followed */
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

static void stop_app(void *state)
{
    Shared *shared = state;
    if (shared->app)
        wt_app_close(shared->app);
    g_clear_error(&shared->failure);
    g_mutex_clear(&shared->lock);
    g_free(shared);
}

static bool start_run(WtRun *run, void **state, GError **error)
{
    WtEngine *engine = wt_run_get_engine(run);
    Shared *shared = wt_engine_get_state(engine, &wt_feature_app);
    if (!shared || !wt_app_serves(wt_engine_get_project(engine),
                                  wt_run_loads_page(run) ? wt_run_get_url(run)
                                                         : wt_engine_get_base_url(engine)))
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    bool first = !shared->app && !shared->failure;
    if (first)
        shared->app = wt_app_open(wt_engine_get_project(engine), &shared->failure);
    if (shared->failure) {
        g_propagate_error(error, g_error_copy(shared->failure));
        return false;
    }
    if (!wt_app_check(shared->app, error))
        return false;
    wt_run_set_probe_folder(run, wt_app_get_probe_folder(shared->app));
    if (first && wt_json_true(wt_app_get_state(shared->app), "outdated"))
        wt_run_warn(run, "app", WT_APP_OUTDATED);
    gint64 size = wt_app_log_get_size(wt_app_get_log(shared->app));
    if (wt_app_get_log(shared->app)) {
        Watch *watch = *state = g_new0(Watch, 1);
        *watch = (Watch){ shared->app, first && wt_app_is_new(shared->app) ? 0 : size, size,
                          .spans = g_array_new(FALSE, TRUE, sizeof(Span)) };
    }
    return true;
}

static Span *get_span(Watch *watch, int number)
{
    g_array_set_size(watch->spans, MAX((int)watch->spans->len, number + 1));
    return &g_array_index(watch->spans, Span, number);
}

static void end_step(WtRun *run, const WtStep *step G_GNUC_UNUSED, cJSON *entry,
                     const GError *error G_GNUC_UNUSED)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    if (!watch)
        return;
    watch->latest = wt_json_int(entry, "index");
    Span *span = get_span(watch, watch->latest);
    span->from = watch->mark;
    span->to = watch->mark = wt_app_log_get_size(wt_app_get_log(watch->app));
}

/* What comes while the expectations wait is the last step's doing. */
static void end_flow(WtRun *run)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    if (!watch)
        return;
    watch->outcome = watch->latest;
    get_span(watch, watch->latest)->to = watch->mark =
        wt_app_log_get_size(wt_app_get_log(watch->app));
}

static void finish_run(WtRun *run)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    g_autoptr(GError) death = NULL;
    if (!watch || wt_app_check(watch->app, &death))
        return;
    wt_run_fail_with(run, WT_CAUSE_TOOL, NULL, death);
}

/* Without blank lines and libraries' frames. The caller frees. */
static GPtrArray *read_lines(Watch *watch, int number)
{
    const Span *span = get_span(watch, number);
    g_autofree char *text =
        wt_app_log_read(wt_app_get_log(watch->app), span->from, span->to, STEP_BYTES);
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

static void add_lines(Watch *watch, const GPtrArray *findings)
{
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

static bool keep_log(WtRun *run, GError **error)
{
    Watch *watch = wt_run_get_state(run, &wt_feature_app);
    if (!watch)
        return true;
    cJSON *result = wt_run_get_result(run);
    add_lines(watch, wt_draft_get_findings(wt_run_get_draft(run)));
    if (wt_run_get_options(run)->evidence & WT_EVIDENCE_FILES) {
        char *text = wt_app_log_read(wt_app_get_log(watch->app), watch->begin,
                                     wt_app_log_get_size(wt_app_get_log(watch->app)), LOG_BYTES);
        g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
        if (!wt_run_save(run, LOG_FILE, bytes, error))
            return false;
        wt_json_set(result, "{appLog:{file:%s}}", LOG_FILE);
    }
    return true;
}

static void free_watch(void *state)
{
    Watch *watch = state;
    g_array_unref(watch->spans);
    g_free(watch);
}

const WtFeature wt_feature_app = {
    .engine_start = start_engine,
    .engine_free = stop_app,
    .run_start = start_run,
    .step_done = end_step,
    .flow_done = end_flow,
    .run_finish = finish_run,
    .run_judged = keep_log,
    .run_free = free_watch,
};
