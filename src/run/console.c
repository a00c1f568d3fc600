#include "base/mask.h"
#include "run/internal.h"
#include "run/log.h"
#include "run/problems.h"
#include "run/recorders.h"
#include "run/remote_value.h"

#define TEXT_LIMIT 8192
/* Once the log holds this much text, plain lines are kept short. */
#define TEXT_BUDGET (4 << 20)
#define SHORT_LIMIT 200
#define DIALOG_LIMIT 1000

typedef struct {
    cJSON *entry, *finding;
} Rejection;

struct WtConsole {
    WtRun *run;
    WtLog lines, errors;
    size_t text_size;
    GHashTable *rejections; /* those that a later handler may still take back */
    cJSON *dialog;
    int events;
    bool finished;
};

static cJSON *report(WtRun *run, WtKind kind, const char *message, const char *about,
                     const cJSON *entry)
{
    g_autofree char *line =
        g_strndup(message, strcspn(message + (*message == '\n'), "\n") + (*message == '\n'));
    cJSON *finding = wt_run_report_about(run, kind, g_strstrip(line), about);
    g_autofree char *location = wt_remote_name_location(wt_json_get(entry, "frames"));
    if (finding && location)
        wt_finding_add_detail(finding, "at %s", location);
    if (finding && run->step_number && wt_json_int(finding, "count") == 1)
        wt_json_set(finding, "{step:%d}", run->step_number);
    wt_finding_follow(run, finding, entry);
    return finding;
}

/* Takes over frames. */
static void add_line(struct WtConsole *console, const char *type, const char *text, cJSON *frames,
                     bool counts)
{
    WtRun *run = console->run;
    g_autoptr(cJSON) stack = frames;
    bool is_error = counts && g_str_equal(type, "error");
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

static void add_call(struct WtConsole *console, const cJSON *params)
{
    const char *type =
        wt_json_is(params, "type", "assert") ? "error" : wt_json_text(params, "type");
    g_autofree char *text = wt_remote_format(wt_json_get(params, "args"));
    add_line(console, type, text,
             wt_remote_list_frames(wt_json_get(params, "stackTrace.callFrames")), true);
}

static void add_notice(struct WtConsole *console, const cJSON *notice)
{
    /* A worker's own session has its lines, and the network log has failed requests. */
    bool noise = g_str_has_prefix(wt_json_text(notice, "text"), "Failed to load resource");
    /* Our own scripts set this off in a frame that allows none. */
    noise |= g_str_has_prefix(wt_json_text(notice, "text"), "Blocked script execution");
    bool minor = noise || wt_json_is(notice, "level", "verbose");
    if (wt_json_is(notice, "source", "worker") ||
        (minor && !wt_run_has_flag(console->run, "all-console")))
        return;
    cJSON *frames = wt_remote_list_frames(wt_json_get(notice, "stackTrace.callFrames"));
    if (!frames->child)
        wt_json_push(frames, "{functionName:'',url:%s,line:%d,column:1}",
                     wt_json_text(notice, "url"), wt_json_int(notice, "lineNumber") + 1);
    add_line(console,
             wt_json_is(notice, "level", "verbose") ? "debug" : wt_json_text(notice, "level"),
             wt_json_text(notice, "text"), frames, !noise);
}

static char *name_rejection(const WtSession *session, const cJSON *details)
{
    return g_strdup_printf("%s %d", session->id, wt_json_int(details, "exceptionId"));
}

static bool is_ours(const WtSession *session, const cJSON *details)
{
    WT_EACH(const WtFrame, frame, session->has_frames ? session->page->frames : NULL)
        if (frame->session == session && frame->own_world &&
            frame->own_world == wt_json_int(details, "executionContextId"))
            return true;
    return false;
}

static void add_error(struct WtConsole *console, WtSession *session, const cJSON *details)
{
    WtRun *run = console->run;
    if (is_ours(session, details))
        return;
    const cJSON *thrown = wt_json_get(details, "exception");
    g_autofree char *described =
        thrown ? wt_remote_describe(thrown, false) : g_strdup(wt_json_text(details, "text"));
    g_autofree char *stack =
        wt_mask_clip(described, console->errors.count < 100 ? TEXT_LIMIT : SHORT_LIMIT);
    const char *trace = strstr(stack, "\n    at ");
    g_autofree char *message = g_strndup(stack, trace ? (size_t)(trace - stack) : strlen(stack));
    cJSON *frames = wt_remote_list_frames(
        console->errors.count < 100 ? wt_json_get(details, "stackTrace.callFrames") : NULL);
    /* A syntax error has a place, but no stack. */
    if (!frames->child && wt_json_get(details, "url") &&
        !g_str_has_prefix(wt_json_text(details, "url"), WT_SCRIPT_SCHEME))
        wt_json_push(frames, "{functionName:'',url:%s,line:%d,column:%d,scriptId:%s}",
                     wt_json_text(details, "url"), wt_json_int(details, "lineNumber") + 1,
                     wt_json_int(details, "columnNumber") + 1, wt_json_text(details, "scriptId"));
    bool rejected = strstr(wt_json_text(details, "text"), "(in promise)") != NULL;
    cJSON *entry =
        wt_log_add(&console->errors,
                   wt_json_new("{message:%s,stack:%s,timestamp:%f,step:%d,frames:%J}", message,
                               trace ? stack : NULL, wt_now_ms(), run->step_number, frames),
                   true);
    Rejection rejection = { entry, report(run, WT_KIND_PAGE_ERRORS, message, described, entry) };
    console->events++;
    if (entry && rejected) {
        wt_json_set(entry, "{rejection:true}");
        g_hash_table_insert(console->rejections, name_rejection(session, details),
                            g_memdup2(&rejection, sizeof rejection));
    }
}

static void revoke_error(struct WtConsole *console, const WtSession *session, const cJSON *params)
{
    g_autofree char *key = name_rejection(session, params);
    const Rejection *rejection = g_hash_table_lookup(console->rejections, key);
    if (!rejection)
        return;
    if (rejection->finding)
        wt_finding_retract(rejection->finding);
    /* Its finding may follow it, so it only moves aside. */
    cJSON_AddItemToArray(wt_json_ensure_array(console->run->result, "handledLate"),
                         cJSON_DetachItemViaPointer(console->errors.entries, rejection->entry));
    g_hash_table_remove(console->rejections, key);
}

static void add_dialog(struct WtConsole *console, const cJSON *params)
{
    WtRun *run = console->run;
    g_autofree char *message = wt_mask_clip(wt_json_text(params, "message"), TEXT_LIMIT);
    console->dialog =
        console->events++ >= DIALOG_LIMIT
            ? NULL
            : wt_json_push(wt_json_get(run->result, "dialogs"),
                           "{type:%s,message:%s,timestamp:%f,step:%d}",
                           wt_json_text(params, "type"), message, wt_now_ms(), run->step_number);
}

static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    struct WtConsole *console = data;
    if (console->finished)
        return;
    if (g_str_equal(method, "Runtime.consoleAPICalled"))
        add_call(console, params);
    else if (g_str_equal(method, "Log.entryAdded"))
        add_notice(console, wt_json_get(params, "entry"));
    else if (g_str_equal(method, "Runtime.exceptionThrown"))
        add_error(console, session, wt_json_get(params, "exceptionDetails"));
    else if (g_str_equal(method, "Runtime.exceptionRevoked"))
        revoke_error(console, session, params);
    else if (g_str_equal(method, "Page.javascriptDialogOpening"))
        add_dialog(console, params);
    else if (g_str_equal(method, "Page.javascriptDialogClosed"))
        wt_json_set(console->dialog, "{accepted:%b}", wt_json_true(params, "result"));
    else if (g_str_equal(method, "Inspector.targetCrashed") && session->crashed)
        wt_run_fail(console->run, "crash", "the browser's process for a %s crashed or was killed",
                    g_str_equal(session->type, "page") ? "tab" : "frame");
}

struct WtConsole *wt_console_new(WtRun *run)
{
    static const WtListener listener = { .event = on_event };
    struct WtConsole *console = g_new0(struct WtConsole, 1);
    console->run = run;
    console->lines.entries = wt_json_get(run->result, "console.entries");
    console->errors.entries = wt_json_get(run->result, "pageErrors");
    console->rejections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    wt_context_listen(run->context, &listener, console);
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
    g_free(console);
}
