#include "features/app/witness.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/url.h"
#include "browser/network.h"
#include "features/app/frames.h"
#include "server/probe.h"
#include "source/trace.h"

#define STEP_BYTES ((size_t)128 << 10)
#define LAST_WORDS_BYTES ((size_t)32 << 10)
#define BODY_BYTES ((size_t)2 << 20)
#define MOST_REPLIES 10
#define BODY_MS 1000
#define MOST_TIMEOUTS 3

/* Where the log and the probes' journal stood when a step ended. */
typedef struct {
    int step;
    gint64 log, probe;
    double time;
} Mark;

typedef struct {
    WtSession *session;
    char *request_id, *url, *body;
    bool whole;
} Reply;

struct WtWitness {
    WtRun *run;
    WtAppLog *log;
    const char *probes;
    GArray *marks; /* the first is the run's start */
    GPtrArray *replies;
    int timeouts; /* of reading their bodies from a busy page */
};

static void reply_free(void *data)
{
    Reply *reply = data;
    g_free(reply->request_id);
    g_free(reply->url);
    g_free(reply->body);
    g_free(reply);
}

/* Only a server on this machine runs the code that the repository has. */
static void on_response(const WtResponse *response, void *data)
{
    WtWitness *witness = data;
    if (response->status < 500 || witness->replies->len == MOST_REPLIES ||
        !wt_url_is_loopback(response->url))
        return;
    Reply reply = { response->session, g_strdup(response->request_id),
                    .url = wt_mask_text(response->url) };
    g_ptr_array_add(witness->replies, g_memdup2(&reply, sizeof reply));
}

static void add_mark(WtWitness *witness, int step)
{
    gint64 last =
        witness->marks->len ? g_array_index(witness->marks, Mark, witness->marks->len - 1).log : 0;
    Mark mark = { step, wt_app_log_find_line_end(witness->log, last),
                  witness->probes ? wt_probe_mark(witness->probes) : 0, wt_now_ms() };
    /* A trace that is written in two parts stays whole. */
    if (witness->marks->len > 1 &&
        g_array_index(witness->marks, Mark, witness->marks->len - 1).step == step)
        g_array_set_size(witness->marks, witness->marks->len - 1);
    g_array_append_val(witness->marks, mark);
}

WtWitness *wt_witness_new(WtRun *run, WtApp *app)
{
    static const WtResponseObserver observer = { .response = on_response };
    WtWitness *witness = g_new(WtWitness, 1);
    *witness = (WtWitness){ run, app ? wt_app_get_log(app) : NULL, wt_run_get_probe_folder(run),
                            g_array_new(FALSE, FALSE, sizeof(Mark)),
                            .replies = g_ptr_array_new_with_free_func(reply_free) };
    add_mark(witness, -1);
    wt_responses_observe(wt_run_get_context(run), &observer, witness);
    return witness;
}

void wt_witness_free(WtWitness *witness)
{
    g_array_unref(witness->marks);
    g_ptr_array_unref(witness->replies);
    g_free(witness);
}

static void read_body(WtWitness *witness, Reply *reply)
{
    WtDeadline deadline = wt_deadline_in(BODY_MS);
    char *body = wt_network_read_body(reply->session, reply->request_id, &deadline);
    reply->whole = body != NULL;
    /* The browser may count a reply that the page read as a stream, as Next's does, as cancelled.
     */
    if (!body && !wt_deadline_passed(&deadline))
        body = wt_network_read_body_so_far(reply->session, reply->request_id, &deadline);
    if (body) {
        g_free(reply->body);
        reply->body = body;
    }
    witness->timeouts += !body && wt_deadline_passed(&deadline);
}

void wt_witness_restart(WtWitness *witness, WtApp *app)
{
    for (guint i = witness->replies->len; i-- > 0;)
        if (((Reply *)witness->replies->pdata[i])->body)
            g_ptr_array_remove_index(witness->replies, i);
    witness->timeouts = 0;
    g_array_remove_range(witness->marks, 0, witness->marks->len - 1);
    WtAppLog *log = app ? wt_app_get_log(app) : NULL;
    if (log != witness->log)
        g_array_index(witness->marks, Mark, 0) = (Mark){ 0 };
    g_array_index(witness->marks, Mark, 0).step = -1;
    witness->log = log;
    witness->probes = wt_run_get_probe_folder(witness->run);
    add_mark(witness, 0);
}

void wt_witness_end_step(WtWitness *witness, int step)
{
    /* The browser forgets a body when the next step leaves the page. More may come meanwhile. */
    for (guint i = 0; i < witness->replies->len && witness->timeouts < MOST_TIMEOUTS; i++) {
        Reply *reply = witness->replies->pdata[i];
        if (!reply->whole && !reply->session->gone)
            read_body(witness, reply);
    }
    add_mark(witness, step);
}

static char *read_between(const WtWitness *witness, const Mark *mark)
{
    return witness->log ? wt_app_log_read(witness->log, mark[-1].log, mark->log, STEP_BYTES)
                        : g_strdup("");
}

char *wt_witness_read_log(const WtWitness *witness, int step)
{
    /* In a flow with `before` steps, two stretches of the log belong to a first load. */
    GString *all = g_string_new(NULL);
    for (guint i = 1; i < witness->marks->len; i++) {
        const Mark *mark = &g_array_index(witness->marks, Mark, i);
        g_autofree char *text = mark->step == step ? read_between(witness, mark) : g_strdup("");
        g_string_append(all, text);
    }
    return g_string_free(all, FALSE);
}

/* EJS and its like put the template's place into the message, and no frame has it. */
static void take_place_from_message(WtRun *run, cJSON *exception)
{
    const char *message = wt_json_text(exception, "message");
    g_autoptr(cJSON) told = strchr(message, '\n') ? wt_trace_read_reply(message) : NULL;
    if (told)
        wt_frames_keep_own(run, told);
    if (wt_json_first(wt_json_get(told, "frames")))
        wt_json_set(exception, "{message:%j,frames:%j}", wt_json_get(told, "message"),
                    wt_json_get(told, "frames"));
}

/* Whether the probes have told of an exception that the log has too. */
static bool is_known(const cJSON *known, const cJSON *logged)
{
    const cJSON *place = wt_json_first(wt_json_get(logged, "frames"));
    WT_JSON_EACH(exception, known) {
        const cJSON *other = wt_json_first(wt_json_get(exception, "frames"));
        if (other && (strstr(wt_json_text(exception, "message"), wt_json_text(logged, "message")) ||
                      (wt_json_is(other, "file", wt_json_text(place, "file")) &&
                       wt_json_int(other, "line") == wt_json_int(place, "line"))))
            return true;
    }
    return false;
}

cJSON *wt_witness_list_exceptions(const WtWitness *witness)
{
    const Mark *first = &g_array_index(witness->marks, Mark, 0);
    const Mark *last = first + witness->marks->len - 1;
    /* They are read at once, since the probes add to an exception when its reply follows. */
    g_autoptr(cJSON) probed =
        witness->probes ? wt_probe_list_exceptions(witness->probes, first->probe, last->probe)
                        : cJSON_CreateArray();
    cJSON *next = probed->child;
    int count = 0;
    for (const Mark *mark = first + 1; next && mark <= last; mark++) {
        if (mark->probe == mark[-1].probe)
            continue;
        g_autoptr(cJSON) so_far =
            wt_probe_list_exceptions(witness->probes, first->probe, mark->probe);
        for (; next && count < cJSON_GetArraySize(so_far); next = next->next, count++) {
            wt_json_set(next, "{step:%d,after:%f}", mark->step,
                        MAX(mark[-1].time, wt_json_number(next, "time")));
            take_place_from_message(witness->run, next);
        }
    }
    cJSON *all = cJSON_Duplicate(probed, true);
    for (const Mark *mark = first + 1; mark <= last; mark++) {
        g_autofree char *text = read_between(witness, mark);
        g_autoptr(cJSON) logged = wt_trace_read_log(text);
        WT_JSON_EACH(exception, logged) {
            wt_frames_keep_own(witness->run, exception);
            if (wt_json_first(wt_json_get(exception, "frames")) && !is_known(probed, exception))
                wt_json_set(wt_json_push(all, "%j", exception), "{step:%d,after:%f}", mark->step,
                            mark[-1].time);
        }
    }
    return all;
}

cJSON *wt_witness_read_reply(const WtWitness *witness, const char *url)
{
    WT_EACH(const Reply, reply, witness->replies) {
        if (!reply->body || !g_str_equal(reply->url, url) || strlen(reply->body) > BODY_BYTES)
            continue;
        g_autofree char *valid = g_utf8_make_valid(reply->body, -1);
        g_autofree char *masked = wt_mask_text(valid);
        cJSON *exception = wt_trace_read_reply(masked);
        if (exception) {
            wt_frames_keep_own(witness->run, exception);
            return exception;
        }
    }
    return NULL;
}

cJSON *wt_witness_find_last_words(const WtWitness *witness)
{
    g_autofree char *text =
        witness->log ? wt_app_log_read_end(witness->log, LAST_WORDS_BYTES) : NULL;
    g_autoptr(cJSON) all = wt_trace_read_log(text ? text : "");
    g_autoptr(cJSON) last = all->child ? cJSON_DetachItemViaPointer(all, all->child->prev) : NULL;
    /* A server that answered a request with it lived on. */
    if (!last || wt_json_true(last, "handled") || wt_json_get(last, "request"))
        return NULL;
    wt_frames_keep_own(witness->run, last);
    return wt_json_first(wt_json_get(last, "frames")) ? g_steal_pointer(&last) : NULL;
}
