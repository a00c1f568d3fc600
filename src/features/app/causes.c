#include "features/app/causes.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "source/kind.h"

#define MESSAGE_BYTES 300
#define MOST_ERRORS 50
/* How long after its reply a server may log an exception. */
#define LOG_DELAY_MS 100

/* What a server throws when the browser hangs up, as it does on leaving a page. */
#define HANG_UP                                                                                    \
    "^Error: aborted$|AbortError|ECONNRESET|EPIPE|BrokenPipe|ConnectionReset|ResponseAborted"

#define ASSET "^(image|script|stylesheet|font|media|manifest)$"

/* What a page throws or logs because a reply was an error, or never came. */
#define SYMPTOM                                                                                    \
    "Unexpected end of JSON input|is not valid JSON|Failed to fetch|unexpected response was "      \
    "received|Internal (Server )?Error|status(?: code)?:? 5\\d\\d|HTTP 5\\d\\d|"                   \
    "5\\d\\d Server Error|error occurred in the Server Components|WebSocket connection to"

static bool is_kind(const WtFinding *finding, WtKind kind)
{
    return g_str_equal(finding->kind, wt_kinds[kind].name);
}

static const cJSON *get_place(const cJSON *exception)
{
    return wt_json_first(wt_json_get(exception, "frames"));
}

static const cJSON *list_requests(WtRun *run)
{
    return wt_json_get(wt_run_get_result(run), "network.entries");
}

static bool is_server_failure(const cJSON *entry)
{
    return wt_json_int(entry, "status") >= 500 && !wt_json_true(entry, "mocked");
}

/* Whether request, such as "POST /cart?a=1", is that of the entry. A router may have cut the start
 * of its path. */
static bool is_request_of(const char *request, const cJSON *entry)
{
    const char *path = wt_text_after(request, wt_json_text(entry, "method"));
    if (!path || *path != ' ')
        return false;
    g_autofree char *ours = wt_name_to_path(wt_json_text(entry, "url"));
    g_autofree char *theirs = wt_name_to_path(path + 1);
    return g_str_equal(ours, theirs) || (strlen(theirs) > 1 && g_str_has_suffix(ours, theirs));
}

static bool came_during(const cJSON *exception, const cJSON *entry)
{
    WT_JSON_EACH(request, wt_json_get(exception, "during"))
        if (cJSON_IsString(request) && is_request_of(request->valuestring, entry))
            return true;
    return false;
}

/* How well an exception explains the failed request of entry; 0 if it does not. */
static int rate(const cJSON *exception, const cJSON *entry, bool shared)
{
    const char *request = wt_json_string(exception, "request");
    int delay = wt_json_int(exception, "step") - wt_json_int(entry, "step");
    bool may_be_anothers = shared && !came_during(exception, entry);
    if (request ? !is_request_of(request, entry) : may_be_anothers || delay < 0)
        return 0;
    return 1 + (get_place(exception) ? 16 : 0) + (request ? 8 : 0) +
           (wt_json_true(exception, "used") ? 0 : 4) + (delay ? 0 : 2) +
           !wt_json_true(exception, "handled");
}

static cJSON *find_best(const cJSON *exceptions, const cJSON *entry, bool shared)
{
    cJSON *best = NULL;
    WT_JSON_EACH(exception, exceptions)
        if (rate(exception, entry, shared) > (best ? rate(best, entry, shared) : 0))
            best = exception;
    return best;
}

/* Makes it an entry of the result, which finding follows. */
static void attach(WtRun *run, WtFinding *finding, const cJSON *exception)
{
    cJSON *errors = wt_json_ensure_array(wt_run_get_result(run), "serverErrors");
    if (!finding || finding->origin || cJSON_GetArraySize(errors) >= MOST_ERRORS)
        return;
    g_autofree char *masked = wt_mask_text(wt_json_text(exception, "message"));
    g_autofree char *message = wt_text_line(masked, MESSAGE_BYTES);
    wt_finding_follow(finding,
                      wt_json_push(errors, "{message:%s,how:%s,step:%d,frames:%j,details:[]}",
                                   message, wt_json_text(exception, "how"), finding->step,
                                   wt_json_get(exception, "frames")));
}

static WtFinding *find_finding(WtRun *run, const cJSON *entry)
{
    g_autofree char *request =
        g_strjoin(" ", wt_json_text(entry, "method"), wt_json_text(entry, "url"), NULL);
    WT_EACH(WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(run)))
        if (is_kind(finding, WT_KIND_HTTP_5XX) && !g_strcmp0(finding->request, request))
            return finding;
    return NULL;
}

static bool is_in_template(const cJSON *exception)
{
    return wt_file_kind(wt_json_text(get_place(exception), "file")) == WT_FILE_PAGE;
}

static bool is_same(const cJSON *one, const cJSON *other)
{
    const cJSON *place = get_place(other);
    return wt_json_is(one, "message", wt_json_text(other, "message")) ||
           (place && wt_json_is(get_place(one), "file", wt_json_text(place, "file")) &&
            wt_json_int(get_place(one), "line") == wt_json_int(place, "line"));
}

/* A 5xx that --allow excuses uses up its exception too. */
static void explain_reply(WtRun *run, const WtWitness *witness, const cJSON *exceptions,
                          const cJSON *entry, bool shared)
{
    WtFinding *finding = find_finding(run, entry);
    if (!finding && !is_server_failure(entry))
        return;
    const cJSON *told = find_best(exceptions, entry, shared);
    g_autoptr(cJSON) shown = finding && !finding->origin && !is_in_template(told)
                                 ? wt_witness_read_reply(witness, wt_json_text(entry, "url"))
                                 : NULL;
    /* A debug page knows the template's line, and is surely about this request. */
    bool shown_wins =
        shown && (!told || is_in_template(shown) ||
                  (get_place(shown) && !(get_place(told) && wt_json_get(told, "request"))));
    const cJSON *cause = shown_wins ? shown : told;
    if (!cause)
        return;
    attach(run, finding, cause);
    WT_JSON_EACH(exception, exceptions)
        if (exception == told || is_same(exception, cause))
            wt_json_set(exception, "{used:true}");
}

/* A missing picture or script is not the app's answer to anything. */
static bool is_refusal(const cJSON *entry)
{
    return wt_json_int(entry, "status") / 100 == 4 &&
           !g_regex_match_simple(ASSET, wt_json_text(entry, "resourceType"), 0, 0);
}

static bool is_dropped(const cJSON *entry)
{
    return !wt_json_int(entry, "status") && wt_json_string(entry, "failureText") &&
           wt_url_is_loopback(wt_json_text(entry, "url"));
}

/* Whether such a request ended at about its time. A step does not wait for its requests. */
static bool came_with(WtRun *run, const cJSON *exception, bool (*matches)(const cJSON *entry))
{
    WT_JSON_EACH(entry, list_requests(run)) {
        double end = wt_json_number(entry, "timestamp") + wt_json_number(entry, "durationMs");
        if (matches(entry) && wt_json_int(entry, "step") <= wt_json_int(exception, "step") &&
            end + LOG_DELAY_MS >= wt_json_number(exception, "after"))
            return true;
    }
    return false;
}

/* Where the probe names this run's requests, a 4xx of any other is chance. */
static bool led_to_refusal(WtRun *run, const cJSON *exception)
{
    bool is_named = false, was_refused = false;
    WT_JSON_EACH(entry, list_requests(run)) {
        is_named |= came_during(exception, entry);
        was_refused |= came_during(exception, entry) && is_refusal(entry);
    }
    return (was_refused || !is_named) && came_with(run, exception, is_refusal);
}

static bool made_request(WtRun *run, const char *request)
{
    WT_JSON_EACH(entry, list_requests(run))
        if (is_request_of(request, entry))
            return true;
    return false;
}

/* Of runs that overlap, each answers for an exception unless it is known to be another's. A log
 * alone does not tell that from the cause of another run's 500. */
static bool may_have_caused(WtRun *run, const cJSON *exception)
{
    const cJSON *during = wt_json_get(exception, "during");
    WT_JSON_EACH(entry, list_requests(run))
        if (came_during(exception, entry))
            return true;
    return during && !wt_json_first(during);
}

static bool is_unhandled(const cJSON *exception)
{
    return wt_json_is(exception, "how", "uncaught") || wt_json_is(exception, "how", "rejection");
}

/* The kind of an exception that caused no 5xx of this run, or WT_KIND_COUNT to leave it out. */
static WtKind classify(WtRun *run, const cJSON *exception, bool shared)
{
    const char *request = wt_json_string(exception, "request");
    bool is_ours =
        request ? made_request(run, request) : !shared || may_have_caused(run, exception);
    if (!get_place(exception) &&
        (!is_unhandled(exception) ||
         g_regex_match_simple(HANG_UP, wt_json_text(exception, "message"), 0, 0)))
        return WT_KIND_COUNT;
    if (is_unhandled(exception))
        return request && !is_ours ? WT_KIND_COUNT : WT_KIND_SERVER_ERRORS;
    if (!is_ours)
        return shared ? WT_KIND_COUNT : WT_KIND_LOGGED_ERRORS;
    /* Frameworks also log what an app throws on purpose, to answer 403 or 404. */
    if (wt_json_true(exception, "handled") || led_to_refusal(run, exception))
        return WT_KIND_LOGGED_ERRORS;
    return WT_KIND_SERVER_ERRORS;
}

static WtFinding *report(WtRun *run, WtKind kind, const cJSON *exception, const char *lead)
{
    const char *text = wt_json_text(exception, "message");
    g_autofree char *message = g_strdup_printf("%s %.*s", lead, (int)strcspn(text, "\n"), text);
    g_autoptr(GString) about = g_string_new(text);
    WT_JSON_EACH(frame, wt_json_get(exception, "frames"))
        g_string_append_printf(about, " %s:%d", wt_json_text(frame, "file"),
                               wt_json_int(frame, "line"));
    WtFinding *finding = wt_run_report_about(run, kind, message, about->str);
    if (finding && finding->count == 1)
        finding->step = wt_json_int(exception, "step");
    attach(run, finding, exception);
    return finding;
}

bool wt_causes_report(WtRun *run, const WtWitness *witness, WtServerState server)
{
    g_autoptr(cJSON) exceptions = wt_witness_list_exceptions(witness);
    WT_JSON_EACH(entry, list_requests(run))
        explain_reply(run, witness, exceptions, entry, server.shared);
    bool explained = false;
    WT_JSON_EACH(exception, exceptions) {
        bool fatal = server.down && is_unhandled(exception);
        WtKind kind = classify(run, exception, server.shared);
        if (kind == WT_KIND_COUNT || (wt_json_true(exception, "used") && !fatal))
            continue;
        const char *lead = kind == WT_KIND_LOGGED_ERRORS ? "the server logged"
                           : fatal                       ? "the server crashed on"
                                                         : "the server threw";
        const WtFinding *finding = report(run, kind, exception, lead);
        explained |= fatal && finding && finding->level == WT_PROBLEM;
        /* Go answers a panic by closing the connection. */
        bool dropped = is_unhandled(exception) && came_with(run, exception, is_dropped);
        if (finding && finding->origin)
            wt_json_set((cJSON *)finding->origin, "{fatal?:%J,dropped?:%J,shared?:%J}",
                        fatal ? cJSON_CreateTrue() : NULL, dropped ? cJSON_CreateTrue() : NULL,
                        server.shared ? cJSON_CreateTrue() : NULL);
    }
    /* A reloader outlives the server that an edit has broken. */
    g_autoptr(cJSON) last = server.down && !explained ? wt_witness_find_last_words(witness) : NULL;
    const WtFinding *finding =
        last ? report(run, WT_KIND_SERVER_ERRORS, last, "the server crashed on") : NULL;
    if (finding && finding->origin)
        wt_json_set((cJSON *)finding->origin, "{fatal:true}");
    return explained || (finding && finding->level == WT_PROBLEM);
}

bool wt_causes_are_missing(WtRun *run, const WtWitness *witness)
{
    g_autoptr(cJSON) exceptions = NULL;
    WT_JSON_EACH(entry, list_requests(run)) {
        if (!is_server_failure(entry))
            continue;
        exceptions = exceptions ? exceptions : wt_witness_list_exceptions(witness);
        if (!find_best(exceptions, entry, false))
            return true;
    }
    return false;
}

bool wt_finding_has_server_cause(WtRun *run, const WtFinding *finding)
{
    WT_JSON_EACH(error, wt_json_get(wt_run_get_result(run), "serverErrors"))
        if (finding->origin == error)
            return true;
    return false;
}

static bool ends_requests(const WtFinding *cause)
{
    return wt_json_true(cause->origin, "fatal") || wt_json_true(cause->origin, "dropped");
}

/* The page's own errors are known only by their words. */
static bool repeats(const WtFinding *finding, const WtFinding *cause)
{
    const char *message = wt_json_text(cause->origin, "message");
    const char *words = strstr(message, ": ") ? strstr(message, ": ") + 2 : message;
    bool same_place = finding->source.file &&
                      !g_strcmp0(finding->source.file, cause->source.file) &&
                      finding->source.line == cause->source.line;
    if (same_place || (*words && !finding->source.file && strstr(finding->message, words)))
        return true;
    bool broke_reply = is_kind(cause, WT_KIND_HTTP_5XX) || ends_requests(cause);
    return broke_reply && g_regex_match_simple(SYMPTOM, finding->message, 0, 0);
}

static bool follows_from(WtRun *run, const WtFinding *finding, const WtFinding *cause)
{
    if (finding->cause == WT_CAUSE_UNREACHABLE)
        return ends_requests(cause);
    /* These describe the last page, which is then the server's debug page. */
    if (is_kind(finding, WT_KIND_OVERFLOW) || is_kind(finding, WT_KIND_LEAKED_VALUES))
        return wt_json_int(wt_run_get_result(run), "status") >= 500;
    if (finding->step < cause->step || wt_finding_has_server_cause(run, finding))
        return false;
    if (finding->request)
        return ends_requests(cause) && !is_kind(finding, WT_KIND_HTTP_4XX) &&
               !is_kind(finding, WT_KIND_HTTP_5XX);
    /* What the page threw or logged follows an entry of its logs. */
    return finding->origin && repeats(finding, cause);
}

void wt_causes_lead(WtRun *run)
{
    GPtrArray *findings = wt_draft_get_findings(wt_run_get_draft(run));
    guint front = 0;
    for (guint i = 0; i < findings->len; i++) {
        WtFinding *cause = findings->pdata[i];
        if (i == front && (cause->cause == WT_CAUSE_TOOL || is_kind(cause, WT_KIND_BUILD_ERRORS)))
            front++;
        if (!wt_finding_has_server_cause(run, cause))
            continue;
        if (is_kind(cause, WT_KIND_HTTP_5XX))
            g_ptr_array_insert(
                cause->details, 0,
                g_strconcat("the server threw ", wt_json_text(cause->origin, "message"), NULL));
        if (wt_json_true(cause->origin, "shared"))
            g_ptr_array_add(cause->details,
                            g_strdup("other runs used the server at the same time"));
        if (cause->level != WT_PROBLEM)
            continue;
        WT_EACH(WtFinding, finding, findings)
            if (follows_from(run, finding, cause))
                finding->count = 0;
        g_ptr_array_insert(findings, (int)front++, g_ptr_array_steal_index(findings, i));
    }
}
