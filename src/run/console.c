#include "browser/console.h"
#include "base/mask.h"
#include "browser/remote_value.h"
#include "run/internal.h"
#include "run/log.h"
#include "run/parts.h"
#include "run/recorders.h"

#define TEXT_LIMIT 8192
/* Once the log holds this much text, plain lines are kept short. */
#define TEXT_BUDGET (4 << 20)
#define SHORT_LIMIT 200
#define DIALOG_LIMIT 1000

/* How React, Vue, Svelte and Angular say that rendering never ends, in production builds too. */
#define RENDER_LOOP                                                                                \
    "Maximum update depth exceeded|Too many re-renders|React error #(185|301)\\b|"                 \
    "Maximum recursive updates|infinite update loop|effect_update_depth_exceeded|NG0103"

typedef struct {
    cJSON *entry;
    WtFinding *finding;
} Rejection;

struct WtConsole {
    WtRun *run;
    WtLog lines, errors;
    size_t text_size;
    GHashTable *rejections; /* those that a later handler may still take back */
    cJSON *handled_late;    /* the entries of those that one did */
    cJSON *dialog;
    int events;
    bool finished;
    bool hears_late_errors;
    char *caught; /* the first line of the latest caught crash, which is often logged next */
};

static WtFinding *report(WtRun *run, WtKind kind, const char *message, const char *about,
                         const cJSON *entry)
{
    g_autofree char *line =
        g_strndup(message, strcspn(message + (*message == '\n'), "\n") + (*message == '\n'));
    WtFinding *finding = wt_run_report_about(run, kind, g_strstrip(line), about);
    g_autofree char *location = wt_remote_name_location(wt_json_get(entry, "frames"));
    if (location)
        wt_finding_add_detail(finding, "at %s", location);
    if (finding && finding->count == 1)
        finding->step = run->acting_step;
    wt_finding_follow(finding, entry);
    return finding;
}

static void report_logged(struct WtConsole *console, const WtConsoleMessage *message,
                          const char *kept, const cJSON *entry)
{
    WtRun *run = console->run;
    g_autofree char *location = wt_remote_name_location(message->frames);
    g_autofree char *about = g_strjoin(" ", message->text, location, NULL);
    g_autofree char *caught = g_steal_pointer(&console->caught);
    const char *refused = message->refused_url;
    if (refused && wt_traffic_report_refused_code(run->traffic, refused, about))
        return;
    if (caught && strstr(message->text, caught) &&
        !wt_run_would_fail(run, WT_KIND_CONSOLE_ERRORS, about))
        return;
    WtKind kind = g_regex_match_simple(RENDER_LOOP, kept, 0, 0)
                      ? wt_policy_choose(run->policy, WT_KIND_LOOPS, WT_KIND_CONSOLE_ERRORS, about)
                      : WT_KIND_CONSOLE_ERRORS;
    report(run, kind, kept, about, entry);
}

static void on_message(const WtConsoleMessage *message, void *data)
{
    struct WtConsole *console = data;
    WtRun *run = console->run;
    bool minor = message->is_noise || message->is_verbose;
    if (console->finished || (minor && !wt_run_has_flag(run, "all-console")))
        return;
    const char *type = message->type;
    const char *text = message->text;
    const cJSON *stack = message->frames;
    bool is_error = !message->is_noise && g_str_equal(type, "error");
    cJSON *totals = wt_json_get(run->result, "console.totals");
    cJSON *total = cJSON_GetObjectItemCaseSensitive(totals, type);
    total = total ? total : cJSON_AddNumberToObject(totals, type, 0);
    cJSON_SetNumberHelper(total, total->valuedouble + 1);

    g_autofree char *kept = wt_mask_clip(
        text, console->text_size < TEXT_BUDGET * (size_t)(1 + is_error) ? TEXT_LIMIT : SHORT_LIMIT);
    g_autofree char *location = wt_remote_name_location(stack);
    bool with_frames = is_error && console->text_size < TEXT_BUDGET;
    cJSON *entry = wt_log_add(
        &console->lines,
        wt_json_new("{type:%s,text:%s,location?:%s,timestamp:%f,step:%d,frames?:%j}", type, kept,
                    location, wt_now_ms(), run->acting_step, with_frames ? stack : NULL),
        is_error);
    console->text_size +=
        entry ? strlen(kept) + (with_frames ? 500 * (size_t)cJSON_GetArraySize(stack) : 0) : 0;
    if (is_error)
        report_logged(console, message, kept, entry);
}

/* Adds the error to pageErrors, and reports it. */
static Rejection record_error(struct WtConsole *console, const WtPageError *error, WtKind kind)
{
    WtRun *run = console->run;
    const char *described = error->text;
    g_autofree char *stack =
        wt_mask_clip(described, console->errors.count < 100 ? TEXT_LIMIT : SHORT_LIMIT);
    const char *trace = strstr(stack, "\n    at ");
    g_autofree char *message = g_strndup(stack, trace ? (size_t)(trace - stack) : strlen(stack));
    cJSON *frames =
        console->errors.count < 100 ? cJSON_Duplicate(error->frames, true) : cJSON_CreateArray();
    /* A syntax error has a place, but no stack. */
    if (!frames->child && error->place)
        wt_json_push(frames, "%j", error->place);
    cJSON *entry =
        wt_log_add(&console->errors,
                   wt_json_new("{message:%s,stack:%s,timestamp:%f,step:%d,frames:%J}", message,
                               trace ? stack : NULL, wt_now_ms(), run->acting_step, frames),
                   true);
    console->events++;
    return (Rejection){ entry, report(run, kind, message, described, entry) };
}

static void on_caught(const WtPageError *error, const char *catcher, void *data)
{
    struct WtConsole *console = data;
    const WtPolicy *policy = console->run->policy;
    bool is_late = console->hears_late_errors;
    WtKind kind = is_late ? WT_KIND_LATE_ERRORS : WT_KIND_CAUGHT_ERRORS;
    /* A rule that excuses the error where it is thrown, or where it is logged, holds here too. */
    bool is_excused = wt_policy_excuses(policy, WT_KIND_PAGE_ERRORS, error->text) ||
                      wt_policy_excuses(policy, kind, error->text) ||
                      wt_policy_names(policy, WT_KIND_CONSOLE_ERRORS, error->text);
    if ((console->finished && !is_late) || is_excused)
        return;
    Rejection recorded = record_error(console, error, kind);
    wt_json_set(recorded.entry, "{caughtBy?:%s}", *catcher ? catcher : NULL);
    if (is_late)
        wt_json_set(recorded.entry, "{late:true}");
    if (is_late && recorded.finding)
        recorded.finding->step = 0;
    g_free(console->caught);
    console->caught = g_strndup(error->text, strcspn(error->text, "\n"));
}

static void on_error(const WtPageError *error, void *data)
{
    struct WtConsole *console = data;
    if (console->finished)
        return;
    Rejection rejection = record_error(console, error, WT_KIND_PAGE_ERRORS);
    if (rejection.entry && error->rejection_id) {
        wt_json_set(rejection.entry, "{rejection:true}");
        g_hash_table_insert(console->rejections, g_strdup(error->rejection_id),
                            g_memdup2(&rejection, sizeof rejection));
    }
}

static void on_rejection_handled(const char *key, void *data)
{
    struct WtConsole *console = data;
    const Rejection *rejection = g_hash_table_lookup(console->rejections, key);
    if (console->finished || !rejection)
        return;
    if (rejection->finding)
        rejection->finding->count--;
    /* The finding still points at this entry, so keep it alive outside the log. */
    cJSON_AddItemToArray(console->handled_late,
                         cJSON_DetachItemViaPointer(console->errors.entries, rejection->entry));
    g_hash_table_remove(console->rejections, key);
}

static void on_dialog_opened(const char *type, const char *text, void *data)
{
    struct WtConsole *console = data;
    WtRun *run = console->run;
    if (console->finished)
        return;
    g_autofree char *message = wt_mask_clip(text, TEXT_LIMIT);
    console->dialog = console->events++ >= DIALOG_LIMIT
                          ? NULL
                          : wt_json_push(wt_json_get(run->result, "dialogs"),
                                         "{type:%s,message:%s,timestamp:%f,step:%d}", type, message,
                                         wt_now_ms(), run->step_number);
}

static void on_dialog_closed(bool accepted, void *data)
{
    const struct WtConsole *console = data;
    if (!console->finished)
        wt_json_set(console->dialog, "{accepted:%b}", accepted);
}

static void on_crash(bool is_tab, void *data)
{
    const struct WtConsole *console = data;
    if (!console->finished)
        wt_run_fail(console->run, WT_CAUSE_CRASH,
                    "the browser's process for a %s crashed or was killed",
                    is_tab ? "tab" : "frame");
}

struct WtConsole *wt_console_new(WtRun *run)
{
    static const WtConsoleObserver observer = {
        .message = on_message,
        .error = on_error,
        .caught = on_caught,
        .rejection_handled = on_rejection_handled,
        .dialog_opened = on_dialog_opened,
        .dialog_closed = on_dialog_closed,
        .crashed = on_crash,
    };
    struct WtConsole *console = g_new0(struct WtConsole, 1);
    console->run = run;
    console->lines.entries = wt_json_get(run->result, "console.entries");
    console->errors.entries = wt_json_get(run->result, "pageErrors");
    console->handled_late = cJSON_CreateArray();
    console->rejections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    wt_console_observe(run->context, &observer, console);
    return console;
}

int wt_console_count_events(const struct WtConsole *console)
{
    return console->events;
}

void wt_console_hear_late_errors(struct WtConsole *console, bool hears)
{
    console->hears_late_errors = hears;
}

/* A framework may log a crash and throw it as well, which is still one problem. */
static void drop_caught_twins(const GPtrArray *findings)
{
    g_autoptr(GHashTable) thrown = g_hash_table_new(g_str_hash, g_str_equal);
    WT_EACH(const WtFinding, finding, findings)
        if (finding->count && finding->level == WT_PROBLEM &&
            g_str_equal(finding->kind, wt_kinds[WT_KIND_PAGE_ERRORS].name))
            g_hash_table_add(thrown, finding->message);
    WT_EACH(WtFinding, finding, findings)
        if (g_str_equal(finding->kind, wt_kinds[WT_KIND_CAUGHT_ERRORS].name) &&
            g_hash_table_contains(thrown, finding->message))
            finding->count = 0;
}

void wt_console_finish(struct WtConsole *console)
{
    drop_caught_twins(wt_draft_get_findings(console->run->draft));
    console->finished = !wt_run_goes_on(console->run);
    if (console->lines.dropped)
        wt_json_set(wt_json_get(console->run->result, "console"), "{dropped:%d}",
                    console->lines.dropped);
}

void wt_console_restart(struct WtConsole *console)
{
    wt_log_clear(&console->lines);
    console->lines = (WtLog){ .entries = wt_json_get(console->run->result, "console.entries") };
    console->errors = (WtLog){ .entries = wt_json_get(console->run->result, "pageErrors") };
    console->text_size = 0;
    console->events = 0;
    console->dialog = NULL;
    g_hash_table_remove_all(console->rejections);
    cJSON_Delete(console->handled_late);
    console->handled_late = cJSON_CreateArray();
}

void wt_console_free(struct WtConsole *console)
{
    wt_log_clear(&console->lines);
    g_hash_table_unref(console->rejections);
    cJSON_Delete(console->handled_late);
    g_free(console->caught);
    g_free(console);
}
