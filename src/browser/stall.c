/* Why a page does not answer. Time by the clock says little on a busy machine, so this goes by the
 * time that the page's thread has had on a core. */
#include "browser/internal.h"

#define LOOK_EVERY_MS 500
/* Work that goes on for this much more time on a core is not about to end. */
#define WORK_LIMIT_S 2.5
#define PATIENCE_MS 12000

/* Both are counted from the first answer. */
typedef struct {
    int answers;
    double first_on_core_s, first_in_script_s;
    double on_core_s;
    double in_script_s; /* by the clock, in the page's own scripts and handlers */
} Work;

static double read_metric(const cJSON *reply, const char *name)
{
    WT_JSON_EACH(metric, wt_json_get(reply, "metrics"))
        if (wt_json_is(metric, "name", name))
            return wt_json_number(metric, "value");
    return 0;
}

/* Unlike most calls, this one interrupts a running script. It does not interrupt a layout. */
static void measure(WtPage *page, Work *work, const WtDeadline *deadline)
{
    g_autoptr(cJSON) reply =
        wt_session_call(page->session, deadline, NULL, "Performance.getMetrics", NULL);
    if (!reply)
        return;
    if (!work->answers++) {
        work->first_on_core_s = read_metric(reply, "ThreadTime");
        work->first_in_script_s = read_metric(reply, "ScriptDuration");
    }
    work->on_core_s = read_metric(reply, "ThreadTime") - work->first_on_core_s;
    work->in_script_s = read_metric(reply, "ScriptDuration") - work->first_in_script_s;
}

typedef struct {
    WtContext *context;
    int call;
} Ping;

static bool is_answered(void *data)
{
    const Ping *ping = data;
    return !wt_context_is_pending(ping->context, ping->call);
}

static bool ended_own_call(WtPage *page)
{
    WtDeadline deadline = wt_deadline_in(3 * LOOK_EVERY_MS);
    g_autoptr(cJSON) reply = wt_session_call(page->session, &deadline, NULL, "Runtime.evaluate",
                                             "{expression:'self.inOwnCall',uniqueContextId:%s}",
                                             page->main->state->own_id);
    return wt_json_true(reply, "result.value");
}

WtStall wt_page_end_stall(WtPage *page)
{
    /* While a navigation is under way, the browser holds back all calls to the page; while a script
     * is awaited, it draws nothing. */
    if (page->main->navigating || !page->main->parsed)
        wt_page_stop_loading(page);
    Ping ping = { page->context, wt_session_start(page->session, "Runtime.getIsolateId", NULL) };
    WtDeadline patience = wt_deadline_in(PATIENCE_MS);
    Work work = { 0 };
    while (work.on_core_s < WORK_LIMIT_S && !wt_deadline_passed(&patience)) {
        WtDeadline soon = wt_deadline_within(&patience, LOOK_EVERY_MS);
        if (!wt_context_wait_a_while(page->context, is_answered, &ping, &soon, NULL))
            return WT_STALL_NONE;
        if (is_answered(&ping))
            break;
        measure(page, &work, &patience);
    }
    if (is_answered(&ping)) {
        wt_context_confirm(page->context, ping.call, &patience, NULL);
        return WT_STALL_NONE;
    }
    wt_session_send(page->session, "Runtime.terminateExecution", NULL);
    bool runs_script = work.answers > 1;
    /* A call of ours may also be held up by a handler of the page that it set off. */
    bool is_ours = runs_script && work.in_script_s < work.on_core_s / 2 && ended_own_call(page);
    return runs_script && !is_ours ? WT_STALL_SCRIPT : WT_STALL_BUSY;
}
