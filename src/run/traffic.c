/* The network log, and what each request means for the verdict. */
#include "base/mask.h"
#include "base/url.h"
#include "run/error_body.h"
#include "run/internal.h"
#include "run/log.h"
#include "run/loops.h"
#include "run/parts.h"
#include "run/recorders.h"
#include "run/request_kind.h"

#define BODY_LIMIT 8192
#define URL_LIMIT 2000
#define SHOWN_URL_LIMIT 110
#define LARGEST_BODY_READ 1000000
#define MOST_BODIES_KEPT 1000

struct WtTraffic {
    WtRun *run;
    WtLog log;
    GHashTable *open;     /* the entries of requests that have not ended */
    GHashTable *reported; /* the finding of each open entry with a bad status */
    GHashTable *lost;     /* the findings of lost writes, by "METHOD URL" */
    GHashTable *outages;  /* the findings of a proxy's errors between two parts, by the same */
    GHashTable *mended;   /* those of them whose request has been answered well since */
    GHashTable *missing;  /* the URLs of code that has been reported as missing */
    struct WtLoops *loops;
    GHashTable *seen;
    GPtrArray *distinct;
    int count, failed, bodies_due, bodies_kept;
};

typedef struct {
    struct WtTraffic *traffic;
    cJSON *entry; /* not yet in the log */
    bool keeps_body;
} BodyWanted;

static bool is_scripted(const char *type)
{
    return g_str_equal(type, "xhr") || g_str_equal(type, "fetch");
}

static bool is_icon(const char *url)
{
    return g_regex_match_simple("/(favicon[\\w-]*|apple-touch-icon[\\w-]*)\\.(ico|png|svg)(\\?|$)",
                                url, 0, 0);
}

static char *show_url(const WtRun *run, const char *url)
{
    return wt_text_clip(wt_url_shorten(url, run->url), SHOWN_URL_LIMIT);
}

static WtFinding *report(WtRun *run, WtKind kind, const cJSON *entry, const char *before,
                         const char *after)
{
    const char *url = wt_json_text(entry, "url");
    const char *method = wt_json_text(entry, "method");
    g_autofree char *shown = show_url(run, url);
    g_autofree char *message = g_strconcat(before, method, " ", shown, after, NULL);
    g_autofree char *about = g_strjoin(" ", method, url, NULL);
    WtFinding *finding = wt_run_report_about(run, kind, message, about);
    if (finding && finding->count == 1 && wt_json_int(entry, "step"))
        finding->step = wt_json_int(entry, "step");
    if (finding && !finding->request)
        finding->request = g_steal_pointer(&about);
    return finding;
}

/* Reports a request that went wrong as kind, or as a narrower kind if it has one. */
static WtFinding *report_fault(struct WtTraffic *traffic, const WtRequest *request, WtKind kind,
                               const char *before, const char *after)
{
    WtRun *run = traffic->run;
    g_autofree char *about = g_strjoin(" ", request->method, request->url, NULL);
    g_autofree char *words =
        g_strconcat(before, request->method, " ", wt_url_shorten(request->url, run->url), after,
                    " ", about, NULL);
    kind = wt_policy_choose(run->policy, wt_request_narrow_kind(run, request, kind), kind, words);
    if (kind == WT_KIND_MISSING_CODE && !g_hash_table_add(traffic->missing, g_strdup(request->url)))
        return NULL;
    g_autofree char *lead =
        g_strconcat(kind == WT_KIND_MISSING_CODE  ? "the app's own code did not load: "
                    : kind == WT_KIND_LOST_WRITES ? "a write never arrived: "
                                                  : "",
                    before, NULL);
    WtFinding *finding = report(run, kind, request->record, lead, after);
    if (finding && kind == WT_KIND_LOST_WRITES && !request->status)
        g_hash_table_insert(traffic->lost, g_steal_pointer(&about), finding);
    return finding;
}

bool wt_traffic_report_refused_code(struct WtTraffic *traffic, const char *url, const char *why)
{
    WtRun *run = traffic->run;
    g_autofree char *about = g_strjoin(" ", url, why, NULL);
    if (!wt_run_owns_url(run, url) || wt_policy_names(run->policy, WT_KIND_HTTP_4XX, about) ||
        wt_policy_choose(run->policy, WT_KIND_MISSING_CODE, WT_KIND_CONSOLE_ERRORS, about) !=
            WT_KIND_MISSING_CODE)
        return false;
    g_autofree char *shown = show_url(run, url);
    if (g_hash_table_add(traffic->missing, g_strdup(url)))
        wt_finding_add_detail(
            wt_run_report(run, WT_KIND_MISSING_CODE,
                          "the app's own code did not load: the browser refused %s", shown),
            "%s", why);
    return true;
}

/* A write that the app sends again, and that arrives then, was not lost. */
static void take_back_lost_write(struct WtTraffic *traffic, const WtRequest *request)
{
    g_autofree char *about = g_strjoin(" ", request->method, request->url, NULL);
    WtFinding *finding = g_hash_table_lookup(traffic->lost, about);
    if (finding)
        finding->count = 0;
    g_hash_table_remove(traffic->lost, about);
}

/* A proxy answers 502 to 504 while the server behind it restarts, as it may after each edit.
 * finding is NULL for an answer that is no fault. */
static void follow_outage(struct WtTraffic *traffic, const WtRequest *request, WtFinding *finding)
{
    if (!wt_run_is_resumed(traffic->run) || traffic->run->step_number)
        return;
    g_autofree char *about = g_strjoin(" ", request->method, request->url, NULL);
    WtFinding *earlier = g_hash_table_lookup(traffic->outages, about);
    if (earlier && request->status < 400)
        g_hash_table_add(traffic->mended, earlier);
    g_hash_table_remove(traffic->mended, finding);
    if (finding && request->status >= 502 && request->status <= 504 && finding->count == 1)
        g_hash_table_insert(traffic->outages, g_steal_pointer(&about), finding);
}

void wt_traffic_excuse_outages(struct WtTraffic *traffic)
{
    g_autoptr(GList) findings = g_hash_table_get_keys(traffic->mended);
    for (GList *link = findings; link; link = link->next) {
        WtFinding *finding = link->data;
        finding->count = 0;
        wt_run_warn(traffic->run, "edit", "for a while around your edit: %s", finding->message);
    }
}

static bool has_failed(const cJSON *entry)
{
    return wt_json_int(entry, "status") >= 400 || wt_json_string(entry, "failureText");
}

/* Takes over entry. */
static void keep(struct WtTraffic *traffic, cJSON *entry)
{
    /* A server's own words on a failed request are often the whole explanation. */
    WtFinding *finding = g_hash_table_lookup(traffic->reported, entry);
    g_hash_table_remove(traffic->reported, entry);
    if (finding && !finding->details->len && wt_json_string(entry, "errorMessage"))
        g_ptr_array_add(finding->details, g_strdup(wt_json_string(entry, "errorMessage")));

    const char *type = wt_json_text(entry, "resourceType");
    bool failed = has_failed(entry);
    bool usual = g_str_equal(type, "document") || is_scripted(type) || failed;
    if (!(usual && !is_icon(wt_json_text(entry, "url"))) &&
        !wt_run_has_flag(traffic->run, "all-network")) {
        cJSON_Delete(entry);
        return;
    }
    traffic->count++;
    traffic->failed += failed;
    wt_log_add(&traffic->log, entry, failed);
}

static void remember(struct WtTraffic *traffic, const WtRequest *request)
{
    char *line = g_strdup_printf("%s %s %d", request->method, request->url, request->status);
    if (g_hash_table_contains(traffic->seen, line)) {
        g_free(line);
        return;
    }
    g_hash_table_add(traffic->seen, line);
    g_ptr_array_add(traffic->distinct, line);
}

static void on_start(struct WtTraffic *traffic, WtRequest *request)
{
    WtRun *run = traffic->run;
    g_autofree char *url = wt_mask_clip(request->url, URL_LIMIT);
    g_autofree char *about = g_strjoin(" ", request->method, request->url, NULL);
    request->excused =
        wt_policy_excuses(run->policy, WT_KIND_PENDING_REQUESTS, about) || is_icon(url);
    request->record =
        wt_json_new("{method:%s,url:%s,resourceType:%s,status:null,statusText:null,durationMs:0,"
                    "fromCache:false,failureText:null,timestamp:%f,step:%d}",
                    request->method, url, request->type, request->started_ms, run->step_number);
    g_autofree char *body =
        request->post_data ? wt_mask_clip(request->post_data, BODY_LIMIT) : NULL;
    if (run->deep)
        wt_json_set(request->record, "{requestBody:%s,responseBody:null}", body);
    if (run->deep && request->has_unread_body)
        wt_json_set(request->record, "{requestBodyOmitted:true}");
    g_hash_table_add(traffic->open, request->record);
    wt_loops_note(traffic->loops, request, WT_REQUEST_STARTED);
    remember(traffic, request);
}

static void on_answer(struct WtTraffic *traffic, const WtRequest *request)
{
    WtRun *run = traffic->run;
    wt_json_set(request->record, "{status:%d,statusText:%s,fromCache:%b}", request->status,
                request->status_text, request->from_cache);
    remember(traffic, request);
    if (request->main_document && request->frame->page == run->page && !request->redirected)
        wt_json_set(run->result, "{status:%d}", request->status);
    if (request->status < 400) {
        take_back_lost_write(traffic, request);
        follow_outage(traffic, request, NULL);
    }
    if (request->status < 400 || request->mocked || is_icon(request->url))
        return;
    WtKind kind = request->status >= 500
                      ? WT_KIND_HTTP_5XX
                      : (request->main_document ? WT_KIND_DOCUMENT_4XX : WT_KIND_HTTP_4XX);
    g_autofree char *before = g_strdup_printf("%d from ", request->status);
    WtFinding *finding = report_fault(traffic, request, kind, before, "");
    if (finding)
        g_hash_table_insert(traffic->reported, request->record, finding);
    follow_outage(traffic, request, finding);
}

static void on_failure(struct WtTraffic *traffic, const WtRequest *request)
{
    WtRun *run = traffic->run;
    if (request->canceled || request->mocked || request->status >= 400 || is_icon(request->url))
        return;
    if (request->offline && !request->main_document)
        return;
    const char *why = wt_net_error_describe(request->failure);
    g_autofree char *after = g_strconcat(" failed: ", why, NULL);
    if (request->main_document)
        wt_run_fail(run, WT_CAUSE_UNREACHABLE, "cannot load %s: %s", request->url, why);
    else
        report_fault(traffic, request, WT_KIND_FAILED_REQUESTS, "", after);
}

static void on_overdue(WtRun *run, const WtRequest *request)
{
    g_autofree char *after = g_strdup_printf(" within %d ms", run->engine->timeouts.step_ms);
    report(run, WT_KIND_PENDING_REQUESTS, request->record, "no answer to ", after);
}

static void on_body(const char *body, void *data)
{
    BodyWanted *wanted = data;
    struct WtTraffic *traffic = wanted->traffic;
    traffic->bodies_due--;
    if (!g_hash_table_steal(traffic->open, wanted->entry))
        return;
    g_autofree char *kept = body && wanted->keeps_body ? wt_mask_clip(body, BODY_LIMIT) : NULL;
    wt_json_set(wanted->entry, "{responseBody?:%s}", kept);
    int status = wt_json_int(wanted->entry, "status");
    /* A server that answers every address with its app does this, and the browser says nothing. */
    if (body && wt_json_is(wanted->entry, "resourceType", "stylesheet") &&
        body[strspn(body, " \t\r\n")] == '<')
        wt_traffic_report_refused_code(traffic, wt_json_text(wanted->entry, "url"),
                                       "the server sent HTML in place of a style sheet");
    g_autofree char *message =
        body && !wt_json_true(wanted->entry, "mocked") ? wt_error_body_read(body) : NULL;
    g_autofree char *crash = body && strstr(wt_json_text(wanted->entry, "url"), "/__data.json")
                                 ? wt_error_body_read_sveltekit(body)
                                 : NULL;
    if (crash) {
        g_autofree char *after =
            g_strconcat(" says that a load function crashed on the server: ", crash, NULL);
        report(traffic->run, WT_KIND_HTTP_5XX, wanted->entry, "", after);
    } else if (message && status / 100 == 2) {
        g_autofree char *after = g_strdup_printf(" answered %d with an error: %s", status, message);
        report(traffic->run, WT_KIND_ERROR_BODIES, wanted->entry, "", after);
    }
    wt_json_set(wanted->entry, "{errorMessage?:%s}", message);
    keep(traffic, wanted->entry);
}

static void on_end(struct WtTraffic *traffic, WtRequest *request)
{
    WtRun *run = traffic->run;
    /* The page may hang up on a reply that it has no more use for. */
    bool failed = request->failure && !(request->canceled && request->status);
    wt_json_set(request->record, "{durationMs:%f,failureText:%s}",
                wt_now_ms() - request->started_ms, failed ? request->failure : NULL);
    if (request->mocked)
        wt_json_set(request->record, "{mocked:true}");
    if (failed)
        on_failure(traffic, request);

    const char *mime = request->mime_type ? request->mime_type : "";
    bool keeps_body = run->deep && traffic->bodies_kept < MOST_BODIES_KEPT &&
                      (is_scripted(request->type) || g_str_equal(request->type, "document"));
    bool readable = !request->failure && !request->redirected && request->size <= LARGEST_BODY_READ;
    bool may_be_html = g_str_equal(request->type, "stylesheet") && g_str_equal(mime, "text/html") &&
                       request->status < 400 && !request->mocked;
    if (readable &&
        (keeps_body || may_be_html ||
         (is_scripted(request->type) && (strstr(mime, "json") || strstr(mime, "sveltekit") ||
                                         g_str_equal(mime, "text/plain"))))) {
        BodyWanted wanted = { traffic, request->record, keeps_body };
        traffic->bodies_due++;
        traffic->bodies_kept += keeps_body;
        wt_request_ask_body(request, on_body, g_memdup2(&wanted, sizeof wanted), g_free);
    } else {
        g_hash_table_steal(traffic->open, request->record);
        keep(traffic, request->record);
    }
}

static void observe(WtRequest *request, WtRequestStage stage, void *data)
{
    struct WtTraffic *traffic = data;
    if (stage != WT_REQUEST_STARTED)
        wt_loops_note(traffic->loops, request, stage);
    if (stage == WT_REQUEST_STARTED)
        on_start(traffic, request);
    else if (!request->record)
        return;
    else if (stage == WT_REQUEST_ANSWERED)
        on_answer(traffic, request);
    else if (stage == WT_REQUEST_ENDED)
        on_end(traffic, request);
    else if (stage == WT_REQUEST_OVERDUE)
        on_overdue(traffic->run, request);
    else if (is_scripted(request->type) && !request->status)
        wt_run_warn(traffic->run, "long-poll",
                    "%s %s is still open after %d s, and is taken for a long poll", request->method,
                    wt_url_shorten(request->url, traffic->run->url), WT_LONG_POLL_MS / 1000);
}

struct WtTraffic *wt_traffic_new(WtRun *run)
{
    struct WtTraffic *traffic = g_new0(struct WtTraffic, 1);
    traffic->run = run;
    traffic->log.entries = wt_json_get(run->result, "network.entries");
    traffic->open = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)cJSON_Delete, NULL);
    traffic->reported = g_hash_table_new(NULL, NULL);
    traffic->lost = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    traffic->outages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    traffic->mended = g_hash_table_new(NULL, NULL);
    traffic->missing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    traffic->loops = wt_loops_new(run);
    traffic->seen = g_hash_table_new(g_str_hash, g_str_equal);
    traffic->distinct = g_ptr_array_new_with_free_func(g_free);
    wt_network_observe(run->context, run->engine->timeouts.step_ms, observe, traffic);
    return traffic;
}

const GPtrArray *wt_traffic_list(const struct WtTraffic *traffic)
{
    return traffic->distinct;
}

void wt_traffic_await_loops(struct WtTraffic *traffic)
{
    wt_loops_await(traffic->loops);
}

static bool has_bodies(void *traffic)
{
    return ((struct WtTraffic *)traffic)->bodies_due == 0;
}

static int by_start(const void *left, const void *right)
{
    double gap = wt_json_number(*(cJSON *const *)left, "timestamp") -
                 wt_json_number(*(cJSON *const *)right, "timestamp");
    return (gap > 0) - (gap < 0);
}

void wt_traffic_finish(struct WtTraffic *traffic, const WtDeadline *deadline)
{
    WtRun *run = traffic->run;
    wt_context_wait(run->context, has_bodies, traffic, deadline, NULL);
    bool goes_on = wt_run_goes_on(run);
    g_autoptr(GList) open = g_hash_table_get_keys(traffic->open);
    if (!goes_on) {
        wt_network_observe(run->context, G_MAXINT, NULL, NULL);
        g_hash_table_steal_all(traffic->open);
    }
    for (GList *link = open; link; link = link->next) {
        cJSON *entry = goes_on ? cJSON_Duplicate(link->data, true) : link->data;
        wt_json_set(entry, "{durationMs:%f,open:true}",
                    wt_now_ms() - wt_json_number(entry, "timestamp"));
        keep(traffic, entry);
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    while (traffic->log.entries->child)
        g_ptr_array_add(entries, cJSON_DetachItemFromArray(traffic->log.entries, 0));
    g_ptr_array_sort(entries, by_start);
    WT_EACH(cJSON, entry, entries)
        cJSON_AddItemToArray(traffic->log.entries, entry);
    wt_json_set(wt_json_get(run->result, "network"), "{count:%d,failedCount:%d}", traffic->count,
                traffic->failed);
}

void wt_traffic_restart(struct WtTraffic *traffic)
{
    wt_log_clear(&traffic->log);
    traffic->log = (WtLog){ .entries = wt_json_get(traffic->run->result, "network.entries") };
    traffic->count = traffic->failed = traffic->bodies_kept = 0;
    g_hash_table_remove_all(traffic->reported);
    g_hash_table_remove_all(traffic->lost);
    g_hash_table_remove_all(traffic->outages);
    g_hash_table_remove_all(traffic->mended);
    g_hash_table_remove_all(traffic->missing);
    wt_loops_free(traffic->loops);
    traffic->loops = wt_loops_new(traffic->run);
    g_autoptr(GList) open = g_hash_table_get_keys(traffic->open);
    for (GList *link = open; link; link = link->next)
        wt_json_set(link->data, "{step:0}");
}

void wt_traffic_forget_seen(struct WtTraffic *traffic, guint kept)
{
    guint count = traffic->distinct->len - MIN(traffic->distinct->len, kept);
    for (guint i = 0; i < count; i++)
        g_hash_table_remove(traffic->seen, traffic->distinct->pdata[i]);
    g_ptr_array_remove_range(traffic->distinct, 0, count);
}

void wt_traffic_free(struct WtTraffic *traffic)
{
    wt_log_clear(&traffic->log);
    g_hash_table_unref(traffic->open);
    g_hash_table_unref(traffic->reported);
    g_hash_table_unref(traffic->lost);
    g_hash_table_unref(traffic->outages);
    g_hash_table_unref(traffic->mended);
    g_hash_table_unref(traffic->missing);
    wt_loops_free(traffic->loops);
    g_hash_table_unref(traffic->seen);
    g_ptr_array_unref(traffic->distinct);
    g_free(traffic);
}
