#include "browser/console.h"
#include "base/mask.h"
#include "browser/remote_value.h"
#include "run/internal.h"
#include "run/log.h"
#include "run/recorders.h"

#define TEXT_LIMIT 8192
/* Once the log holds this much text, plain lines are kept short. */
#define TEXT_BUDGET (4 << 20)
#define SHORT_LIMIT 200
#define DIALOG_LIMIT 1000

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
        finding->step = run->step_number;
    wt_finding_follow(finding, entry);
    return finding;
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
                    location, wt_now_ms(), run->step_number, with_frames ? stack : NULL),
        is_error);
    console->text_size +=
        entry ? strlen(kept) + (with_frames ? 500 * (size_t)cJSON_GetArraySize(stack) : 0) : 0;
    g_autofree char *about = is_error ? g_strjoin(" ", text, location, NULL) : NULL;
    if (is_error)
        report(run, WT_KIND_CONSOLE_ERRORS, kept, about, entry);
}

static void on_error(const WtPageError *error, void *data)
{
    struct WtConsole *console = data;
    WtRun *run = console->run;
    if (console->finished)
        return;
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
                               trace ? stack : NULL, wt_now_ms(), run->step_number, frames),
                   true);
    Rejection rejection = { entry, report(run, WT_KIND_PAGE_ERRORS, message, described, entry) };
    console->events++;
    if (entry && error->rejection_id) {
        wt_json_set(entry, "{rejection:true}");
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

void wt_console_finish(struct WtConsole *console)
{
    console->finished = true;
    if (console->lines.dropped)
        wt_json_set(wt_json_get(console->run->result, "console"), "{dropped:%d}",
                    console->lines.dropped);
}

void wt_console_free(struct WtConsole *console)
{
    wt_log_clear(&console->lines);
    g_hash_table_unref(console->rejections);
    cJSON_Delete(console->handled_late);
    g_free(console);
}
