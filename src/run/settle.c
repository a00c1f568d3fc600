#include "run/settle.h"

#include "base/url.h"
#include "browser/quiet.h"
#include "run/internal.h"
#include "run/parts.h"

#define PATIENCE_MS 5000
#define LEAST_ANSWER_MS 5000
#define DORMANT_MS 1000
#define CODE_WAIT_MS 5000

static const WtQuiet after_input = { .horizon_ms = 30, .patience_ms = 200 };
static const WtQuiet after_load = { .horizon_ms = 100,
                                    .requests = WT_AWAIT_CODE,
                                    .patience_ms = 500 };

static bool await_quiet(WtRun *run, const WtQuiet *quiet, const WtDeadline *deadline,
                        GError **error)
{
    WtQuiet bounded = *quiet;
    bounded.answer_ms = MAX(run->engine->timeouts.step_ms, LEAST_ANSWER_MS);
    g_autoptr(GError) cause = NULL;
    /* A tab that closes hands the wait to the one before it. */
    for (WtPage *page = NULL; page != wt_run_get_page(run) && !cause;)
        wt_page_await_quiet(page = run->page, &bounded, deadline, &cause);
    if (!cause)
        return true;
    g_autoptr(GPtrArray) open = wt_network_list_awaited(run->context, quiet->requests);
    if (!wt_error_is(cause, WT_ERROR_TIMEOUT) || !open->len)
        return wt_fail_with(error, &cause);
    const WtRequest *first = open->pdata[0];
    return wt_fail(error, WT_ERROR_FAILED, "was still waiting for %s %s after %d ms", first->method,
                   wt_url_shorten(first->url, run->url), deadline->limit_ms);
}

static void on_last_lull(void *run)
{
    WT_TELL_FEATURES(last_lull, run);
}

bool wt_run_await_quiet(WtRun *run, int horizon_ms, const WtDeadline *deadline, GError **error)
{
    bool gave_up = false;
    WtQuiet quiet = { horizon_ms, WT_AWAIT_ALL, true, PATIENCE_MS, .gave_up = &gave_up };
    /* After a part that expects nothing, nobody looks at the page's colours. */
    quiet.ignores_tints = wt_run_goes_on(run) && !run->step && !run->flow->expectations->len;
    /* Before a look for something that should be there, a delay could cost a short-lived message.
     */
    if (!run->step && horizon_ms > WT_HORIZON_PRESENT_MS && !wt_run_goes_on(run)) {
        quiet.on_lull = on_last_lull;
        quiet.data = run;
    }
    if (!await_quiet(run, &quiet, deadline, error))
        return false;
    if (gave_up)
        wt_run_warn(
            run, "restless",
            "the page still had timers or changes under way after %d ms, and the run went on",
            MIN(PATIENCE_MS, deadline->limit_ms));
    return true;
}

bool wt_run_settle(WtRun *run, const WtDeadline *deadline, GError **error)
{
    return wt_run_await_quiet(run, WT_HORIZON_SETTLED_MS, deadline, error);
}

bool wt_run_await_writes(WtRun *run, GError **error)
{
    g_autoptr(GPtrArray) open = wt_network_list_awaited(run->context, WT_AWAIT_WRITES);
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.settle_ms);
    return !open->len ||
           await_quiet(run, &(WtQuiet){ .requests = WT_AWAIT_WRITES, .patience_ms = 1 }, &deadline,
                       error);
}

bool wt_run_await_saves(WtRun *run, GError **error)
{
    static const WtQuiet saved = { .horizon_ms = WT_HORIZON_PRESENT_MS,
                                   .requests = WT_AWAIT_WRITES,
                                   .patience_ms = 1000 };
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.settle_ms);
    return await_quiet(run, &saved, &deadline, error) && wt_run_await_writes(run, error);
}

bool wt_run_await_effects(WtRun *run, int document, GError **error)
{
    const WtTimeouts *limits = &run->engine->timeouts;
    WtPage *page = wt_run_get_page(run);
    WtDeadline deadline = wt_deadline_in(
        page->main->navigating ? limits->goto_ms : MAX(limits->goto_ms, limits->step_ms));
    if (page->main->document == document &&
        !wt_page_await_quiet(page, &after_input, &deadline, error))
        return false;
    if (page->main->document == document)
        return true;
    if (!wt_page_await_document(page, &deadline, error))
        return false;
    /* A script that never comes is for the verdict to report. */
    g_autoptr(GError) cause = NULL;
    WtDeadline soon = wt_deadline_in(MIN(CODE_WAIT_MS, limits->step_ms));
    return wt_page_await_quiet(page, &after_load, &soon, &cause) ||
           wt_error_is(cause, WT_ERROR_TIMEOUT) ||
           (wt_error_is(cause, WT_ERROR_NAVIGATION) ? wt_page_await_document(page, &deadline, error)
                                                    : wt_fail_with(error, &cause));
}

bool wt_run_await_change(WtRun *run, const WtDeadline *deadline, GError **error)
{
    if (wt_run_get_page(run)->closed)
        return wt_fail(error, WT_ERROR_FAILED, "found its tab closed");
    return wt_page_await_change(run->page, deadline, error);
}

bool wt_run_await_change_or_idle(WtRun *run, WtIdleWatch *idle, const WtDeadline *deadline,
                                 GError **error)
{
    if (!wt_run_await_change(run, deadline, error))
        return false;
    gint64 now = g_get_monotonic_time();
    guint activity = wt_context_get_activity(run->context);
    if (!idle->calm_since || activity != idle->activity)
        *idle = (WtIdleWatch){ now, .activity = activity };
    if (now - idle->calm_since < (gint64)DORMANT_MS * 1000)
        return true;
    /* The caller looks once more after this, in case the page changed just before. */
    if (idle->dormant && wt_context_is_dormant(run->context, DORMANT_MS, deadline))
        return wt_fail(error, WT_ERROR_TIMEOUT, "the page is idle");
    idle->dormant = wt_context_is_dormant(run->context, DORMANT_MS, deadline);
    return true;
}

bool wt_run_await_present(WtRun *run, GError **error)
{
    WtDeadline ceiling = wt_deadline_in(run->engine->timeouts.settle_ms);
    return wt_run_await_quiet(run, WT_HORIZON_PRESENT_MS, &ceiling, error);
}
