#include "run/loops.h"

#include "base/url.h"
#include "run/internal.h"

/* A repetition that lasts this long is taken to have no end. */
#define ENDLESS_MS 3000
/* One that has not come round for this long has ended. */
#define ENDED_MS 600
#define SUSPECT_ROUNDS 4
#define SUSPECT_URL_CHANGES 30
#define MOST_SERIES 2000

typedef struct {
    int pause_ms;  /* a longer gap between an answer and the next request is a pause */
    int server_ms; /* and so is a server that holds its answer for longer, as in a long poll */
    int rounds;    /* how many rounds with no pause make a loop */
} Pace;

static const Pace fetches = { 30, 100, 40 };
static const Pace documents = { 500, G_MAXINT, 10 };

/* The requests for one address within one step. */
typedef struct {
    int step;
    int rounds;         /* each with no pause adds one, and each pause takes one away */
    double answered_at; /* by the browser's clock; 0 until the latest request has an answer */
    bool was_held;
    double began_ms, latest_ms;
    bool is_loop;
} Series;

struct WtLoops {
    WtRun *run;
    GHashTable *series;
    double suspect_ms;    /* when a series that may yet be a loop last sent a request */
    double stop_until_ms; /* a loop of documents has failed the run, and is being broken */
};

struct WtLoops *wt_loops_new(WtRun *run)
{
    struct WtLoops *loops = g_new0(struct WtLoops, 1);
    loops->run = run;
    loops->series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return loops;
}

void wt_loops_free(struct WtLoops *loops)
{
    g_hash_table_unref(loops->series);
    g_free(loops);
}

/* Pages of a list differ in their query, and parts of an upload in their body. A timestamp that
 * only defeats the cache makes no difference, nor does the growing query of a redirect loop. */
static char *name_series(const WtRequest *request)
{
    if (request->main_document)
        return g_strndup(request->url, strcspn(request->url, "?#"));
    GString *name = g_string_new(request->method);
    for (const char *at = request->url; *at;) {
        size_t digits = strspn(at, "0123456789.");
        bool is_timestamp = digits >= 13 && strchr("=?", at[-1]) && strchr("01", *at) &&
                            (at[-1] == '?' || strchr("_ts", at[-2]));
        g_string_append_len(name, at, is_timestamp ? 0 : (gssize)MAX(digits, 1));
        at += MAX(digits, 1);
    }
    g_string_append_printf(name, " %u", request->post_data ? g_str_hash(request->post_data) : 0);
    return g_string_free(name, FALSE);
}

static void report(struct WtLoops *loops, const WtRequest *request)
{
    WtRun *run = loops->run;
    g_autofree char *url = g_strndup(request->url, strcspn(request->url, "?#"));
    const char *shown = wt_url_shorten(url, run->url);
    g_autofree char *message =
        request->main_document
            ? g_strdup_printf("a loop: the page loads %s again and again", shown)
            : g_strdup_printf("a loop: the page sends %s %s again and again, with no pause",
                              request->method, shown);
    const WtFinding *finding = wt_run_report_about(run, WT_KIND_LOOPS, message, request->url);
    /* No step or look can be trusted on a page that keeps going away. */
    if (finding && finding->level == WT_PROBLEM && request->main_document) {
        wt_run_abort(run, "the page is in a loop");
        loops->stop_until_ms = wt_now_ms() + ENDLESS_MS;
    }
    loops->suspect_ms = 0;
}

static void count_round(struct WtLoops *loops, Series *series, const WtRequest *request,
                        const Pace *pace)
{
    double now = wt_now_ms();
    if (series->step != loops->run->step_number || now - series->latest_ms > ENDLESS_MS)
        *series = (Series){ .step = loops->run->step_number };
    series->latest_ms = now;
    /* Requests that go out side by side do not follow from each other. */
    if (!series->answered_at)
        return;
    bool paused = series->was_held || request->sent_at - series->answered_at > pace->pause_ms;
    series->answered_at = 0;
    series->began_ms = series->rounds ? series->began_ms : now;
    series->rounds = MAX(series->rounds + (paused ? -1 : 1), 0);
    if (series->rounds >= SUSPECT_ROUNDS)
        loops->suspect_ms = now;
    series->is_loop = series->rounds >= pace->rounds && now - series->began_ms >= ENDLESS_MS;
    if (series->is_loop)
        report(loops, request);
}

void wt_loops_note(struct WtLoops *loops, WtRequest *request, WtRequestStage stage)
{
    bool is_fetch = g_str_equal(request->type, "fetch") || g_str_equal(request->type, "xhr");
    if (!(is_fetch || request->main_document) || request->has_unread_body || request->redirected)
        return;
    const Pace *pace = is_fetch ? &fetches : &documents;
    g_autofree char *name = name_series(request);
    Series *series = g_hash_table_lookup(loops->series, name);
    if (!series) {
        if (g_hash_table_size(loops->series) >= MOST_SERIES)
            g_hash_table_remove_all(loops->series);
        g_hash_table_insert(loops->series, g_steal_pointer(&name), series = g_new0(Series, 1));
    }
    bool is_breaking = request->main_document && wt_now_ms() < loops->stop_until_ms;
    if (series->is_loop) {
        request->excused |= is_fetch;
        /* A page that leaves before it has loaded would hold up every wait to its limit. */
        if (is_breaking && stage == WT_REQUEST_STARTED)
            wt_page_stop_loading(loops->run->page);
    } else if (stage == WT_REQUEST_STARTED && !is_breaking) {
        count_round(loops, series, request, pace);
    } else if (stage == WT_REQUEST_ANSWERED || (stage == WT_REQUEST_ENDED && !request->status)) {
        series->answered_at = request->answered_at;
        series->was_held = request->server_ms > pace->server_ms;
    }
}

/* Two routes that send the browser to each other ask nothing of the server. */
static void await_router(WtRun *run)
{
    const WtPage *page = run->page;
    if (page->url_changes - run->url_changes < SUSPECT_URL_CHANGES)
        return;
    for (int waited = 0; waited < ENDLESS_MS; waited += ENDED_MS) {
        int before = page->url_changes;
        WtDeadline soon = wt_deadline_in(ENDED_MS);
        if (!wt_context_pause(run->context, &soon, NULL) ||
            page->url_changes - before < SUSPECT_URL_CHANGES)
            return;
    }
    wt_run_report_about(run, WT_KIND_LOOPS, "a loop: the page changes its address again and again",
                        wt_page_get_url(page));
}

void wt_loops_await(struct WtLoops *loops)
{
    WtRun *run = loops->run;
    if (run->state > WT_RUN_STOPPED || !run->page)
        return;
    WtDeadline limit = wt_deadline_in(3 * ENDLESS_MS);
    while (wt_now_ms() - loops->suspect_ms < ENDED_MS && !wt_deadline_passed(&limit)) {
        WtDeadline soon = wt_deadline_in(50);
        if (!wt_context_pause(run->context, &soon, NULL))
            return;
    }
    if (run->state <= WT_RUN_STOPPED)
        await_router(run);
}
