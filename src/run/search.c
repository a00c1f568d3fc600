#include "run/search.h"

#include "browser/pointer.h"
#include "browser/quiet.h"
#include "run/settle.h"

#define MODULE "inpage/scroll.js"

typedef struct {
    const char *axis;
    int sign;
} Direction;

static const Direction directions[] = { { "y", 1 }, { "y", -1 }, { "x", 1 }, { "x", -1 } };

/* Rows are drawn or fetched soon after a scroll. At the end of an endless list, more may take
 * longer. */
static const WtQuiet rows_drawn = { .horizon_ms = 60,
                                    .requests = WT_AWAIT_ALL,
                                    .patience_ms = 120 };
static const WtQuiet rows_added = { .horizon_ms = WT_HORIZON_SETTLED_MS,
                                    .requests = WT_AWAIT_ALL,
                                    .patience_ms = 1200 };

static cJSON *call_on_pane(WtPage *page, const WtElement *pane, const char *function,
                           const Direction *direction, const WtDeadline *deadline, GError **error)
{
    if (pane->frame)
        return wt_element_call(pane, MODULE, function, deadline, error, "[%s,%d]", direction->axis,
                               direction->sign);
    return wt_frame_call(page->main, MODULE, function, deadline, error, "[null,%s,%d]",
                         direction->axis, direction->sign);
}

/* Scrolls by one view. */
static bool turn_page(WtPage *page, const WtElement *pane, const Direction *direction, bool *moved,
                      const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) turn = call_on_pane(page, pane, "turnPage", direction, deadline, error);
    const cJSON *wheel = wt_json_get(turn, "wheel");
    if (!turn || (wheel && !wt_frame_turn_wheel(pane->frame ? pane->frame : page->main, wheel,
                                                deadline, error)))
        return false;
    wt_page_disturb(page);
    if (!wt_page_await_quiet(page, &rows_drawn, deadline, error))
        return false;
    g_autoptr(cJSON) mark = call_on_pane(page, pane, "readScrollMark", direction, deadline, error);
    *moved = mark && !cJSON_Compare(mark, wt_json_get(turn, "mark"), true);
    return mark != NULL;
}

bool wt_run_search(WtRun *run, WtLook look, void *data, bool *found, const WtDeadline *deadline,
                   GError **error)
{
    bool waited = false;
    for (size_t leg = 0;;) {
        g_autoptr(GError) cause = NULL;
        WtPage *page = wt_run_get_page(run);
        WtSighting sighting = { 0 };
        bool moved = false;
        bool answered = look(data, &sighting, &cause);
        *found = sighting.found;
        if (answered && (*found || leg == G_N_ELEMENTS(directions)))
            return true;
        answered =
            answered && turn_page(page, &sighting.pane, &directions[leg], &moved, deadline, &cause);
        if (answered && moved) {
            waited = false;
        } else if (answered && !waited && *directions[leg].axis == 'y') {
            waited = true;
            wt_page_await_quiet(page, &rows_added, deadline, &cause);
        } else if (answered) {
            leg++;
        } else if (wt_error_is(cause, WT_ERROR_STALE)) {
            g_clear_error(&cause);
            wt_run_await_change(run, deadline, &cause);
        }
        if (wt_error_is(cause, WT_ERROR_TIMEOUT))
            return wt_fail(
                error, WT_ERROR_FAILED,
                "ran out of time after %d ms, before it had scrolled through the whole list",
                deadline->limit_ms);
        if (cause)
            return wt_fail_with(error, &cause);
    }
}
