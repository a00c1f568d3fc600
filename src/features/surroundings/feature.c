/* The time, the place and the connection that a page sees; and the dialogs and the clipboard, which
 * it reaches outside itself. */
#include "run/feature.h"
#include "base/mask.h"
#include "base/text.h"
#include "browser/surroundings.h"
#include "flow/surroundings.h"
#include "run/parts.h"
#include "run/settle.h"

#define LONGEST_SKIP_MS (3650.0 * 24 * 60 * 60 * 1000)
#define SHOWN_LIMIT 120

typedef struct {
    char *copied; /* the latest text, or NULL */
} Clipboard;

extern const WtFeature wt_feature_surroundings;

static bool parse_clock(const char *argument, cJSON *fields, GError **error)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = { { "ms", 1 }, { "s", 1e3 }, { "m", 6e4 }, { "h", 36e5 }, { "d", 864e5 } };
    g_autofree char *text = g_strstrip(g_ascii_strdown(argument, -1));
    if (!g_regex_match_simple("^\\+( *\\d+(\\.\\d+)? *(ms|s|m|h|d))+\\z", text, 0, 0))
        return wt_fail(error, WT_ERROR_USAGE, "it takes a span such as +45s, +1h30m or +2d");
    double ms = 0;
    for (char *at = text + 1; *at;) {
        double count = g_ascii_strtod(at, &at);
        at += strspn(at, " ");
        size_t unit = 0;
        while (!g_str_has_prefix(at, units[unit].name))
            unit++;
        ms += count * units[unit].ms;
        at += strlen(units[unit].name);
    }
    if (ms < 1 || ms > LONGEST_SKIP_MS)
        return wt_fail(error, WT_ERROR_USAGE, "it takes from +1ms to +3650d");
    wt_json_set(fields, "{ms:%f}", (double)(gint64)(ms + 0.5));
    return true;
}

/* What the step before began must end first: a reply may yet set a timer, or bring a script. */
static bool await_earlier_work(WtRun *run, GError **error)
{
    WtDeadline ceiling = wt_deadline_in(wt_run_get_timeouts(run)->settle_ms);
    return wt_run_await_quiet(run, WT_HORIZON_PRESENT_MS, &ceiling, error);
}

static bool step_clock(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    WtContext *context = wt_run_get_context(run);
    if (!wt_context_has_clock(context))
        return wt_fail(error, WT_ERROR_FAILED, "needs a page that was opened with --clock now");
    if (!await_earlier_work(run, error))
        return false;
    WtDeadline own = wt_deadline_in(deadline->limit_ms);
    return wt_context_advance_clock(context, wt_json_number(step->fields, "ms"), &own, error);
}

static bool step_connection(WtRun *run, const WtStep *step, const WtDeadline *deadline,
                            GError **error)
{
    bool offline = wt_json_is(step->fields, "kind", "offline");
    if (offline && !await_earlier_work(run, error))
        return false;
    WtDeadline own = wt_deadline_in(deadline->limit_ms);
    return wt_page_set_offline(wt_run_get_page(run), offline, &own, error);
}

static bool fail_showing(GError **error, const char *text)
{
    g_autofree char *masked = wt_mask_clip(text, SHOWN_LIMIT);
    g_autofree char *line = wt_text_line(masked, G_MAXINT);
    return wt_fail(error, WT_ERROR_FAILED, "found \"%s\"", line);
}

static bool check_dialog(WtRun *run, const cJSON *fields, const WtDeadline *deadline G_GNUC_UNUSED,
                         GError **error)
{
    /* The messages were masked as they came. */
    const char *wanted = wt_json_text(fields, "text");
    g_autofree char *masked = wt_mask_text(wanted);
    const char *last = NULL;
    WT_JSON_EACH(dialog, wt_json_get(wt_run_get_result(run), "dialogs")) {
        last = wt_json_text(dialog, "message");
        if (wt_text_contains_caseless(last, wanted) || wt_text_contains_caseless(last, masked))
            return true;
    }
    return last ? fail_showing(error, last)
                : wt_fail(error, WT_ERROR_FAILED,
                          "saw no alert, confirm or prompt\nfor a dialog in the page, use text=");
}

static bool check_clipboard(WtRun *run, const cJSON *fields,
                            const WtDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    const Clipboard *clipboard = wt_run_get_state(run, &wt_feature_surroundings);
    if (!clipboard || !clipboard->copied)
        return wt_fail(error, WT_ERROR_FAILED, "saw the page copy nothing");
    return wt_text_contains_caseless(clipboard->copied, wt_json_text(fields, "text")) ||
           fail_showing(error, clipboard->copied);
}

static void on_copied(const char *text, void *data)
{
    wt_text_set(&((Clipboard *)data)->copied, text);
}

static void start_clock(WtRun *run)
{
    const cJSON *chosen = wt_run_get_surroundings(run);
    double start_ms;
    if (wt_surroundings_get_start_time(chosen, &start_ms))
        wt_context_start_clock(wt_run_get_context(run),
                               start_ms - (double)g_get_real_time() / 1000 + 1);
    else if (wt_json_get(chosen, "clock") || wt_flow_has_step(wt_run_get_flow(run), "clock"))
        wt_context_start_clock(wt_run_get_context(run), 0);
}

static bool start_run(WtRun *run, void **state, GError **error G_GNUC_UNUSED)
{
    WtContext *context = wt_run_get_context(run);
    const cJSON *chosen = wt_run_get_surroundings(run);
    start_clock(run);
    WT_JSON_EACH(name, wt_json_get(chosen, "permissions"))
        wt_context_grant_permission(context, name->valuestring);
    double latitude, longitude;
    if (wt_surroundings_get_position(chosen, &latitude, &longitude))
        wt_context_set_position(context, latitude, longitude);
    if (wt_run_goes_on(run) || wt_flow_has_expectation(wt_run_get_flow(run), "clipboard"))
        wt_clipboard_observe(context, on_copied, *state = g_new0(Clipboard, 1));
    return true;
}

static void free_clipboard(void *state)
{
    g_free(((Clipboard *)state)->copied);
    g_free(state);
}

// clang-format off
static const WtOption options[] = {
    { "clock", WT_OPT_STRING, "TIME", .help = "Start the page's clock at a time such as 2031-04-09T10:00Z" },
    { "geolocation", WT_OPT_STRING, "LAT,LON", .help = "Where the page finds itself, such as 60.39,5.32" },
    { "permission", WT_OPT_LIST, "NAME", .help = "Grant a permission, such as notifications" },
    { 0 },
};

static const WtStepKind steps[] = {
    { { "clock", "clock:+SPAN", "Move the page's clock on, such as +30m, and fire its timers", .parse = parse_clock },
      WT_STEP_ACTS, step_clock },
    { { "offline", "offline", .summary = "Cut the connection" }, WT_STEP_ACTS, step_connection },
    { { "online", "online", .summary = "Bring it back" }, WT_STEP_ACTS, step_connection },
    { .run = NULL },
};

static const WtExpectationKind expectations[] = {
    { { "dialog", "dialog=TEXT", "An alert, confirm or prompt said this, in any case", .fields = { "text" } },
      WT_WHEN_SEEN, check_dialog, .by_page = true },
    { { "clipboard", "clipboard=TEXT", "What the page last copied contains this, in any case", .fields = { "text" } },
      WT_WHEN_QUIET, check_clipboard, .by_page = true },
    { .check = NULL },
};
// clang-format on

const WtFeature wt_feature_surroundings = {
    .options = options,
    .steps = steps,
    .expectations = expectations,
    .run_start = start_run,
    .run_free = free_clipboard,
};
