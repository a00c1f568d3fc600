#include "features/record/record.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "browser/storage.h"
#include "browser/survey.h"
#include "features/record/notepad.h"
#include "run/run.h"

/* A page that shows a dialog answers nothing, and must not hold up the recording for long. */
#define QUESTION_MS 3000
/* How often the login is copied. */
#define COPY_LOGIN_MS 500
/* For the last input's messages and requests, when the end comes from the terminal. */
#define DRAIN_MS 200

static const char *const scripts[] = {
    "inpage/name.js",
    "inpage/survey.js",
    "inpage/field.js",
    "inpage/combobox.js",
    "features/record/record.js",
    "features/record/record-hover.js",
    "features/record/record-pointer.js",
    "features/record/record-fields.js",
    "features/record/record-bar.js",
    NULL,
};

/* Events are queued, since naming a frame or a file takes a wait and a handler may not wait. */
typedef struct {
    WtFrame *frame;
    cJSON *body; /* a message of record.js, {move} or {answer} */
} Event;

typedef struct {
    WtFlow *flow;
    const WtRecordOptions *saves;
    WtRun *run;
    WtContext *context;
    WtNotepad *notepad;
    GQueue events;
    GHashTable *frame_names; /* by WtFrame, as of when the person last entered it */
    GHashTable *self_moving; /* the tabs whose own script is going through their history */
    cJSON *omissions;
    GError **crash;
    bool finished, interrupted;
} Recorder;

static void queue_event(Recorder *recorder, WtFrame *frame, cJSON *body)
{
    if (body)
        g_queue_push_tail(&recorder->events, g_memdup2(&(Event){ frame, body }, sizeof(Event)));
}

static void on_told(WtFrame *frame, const char *text, void *data)
{
    queue_event(data, frame, wt_json_parse(text, "a gesture", NULL));
}

static void on_moved(WtPage *page, const WtMove *move, void *data)
{
    queue_event(data, page->main,
                wt_json_new("{move:{kind:%d,url:%s,from:%s,distance:%d}}", (int)move->kind,
                            move->url, move->from_url, move->distance));
}

static void on_answered(WtPage *page, const char *type, bool accepted, const char *text, void *data)
{
    /* A flow answers an alert, and agrees to leave a page, by itself. */
    if (g_str_equal(type, "alert") || (accepted && g_str_equal(type, "beforeunload")))
        return;
    queue_event(data, page->main,
                wt_json_new("{answer:{accepted:%b,text?:%s}}", accepted,
                            g_str_equal(type, "prompt") ? text : NULL));
}

static void name_frame(Recorder *recorder, WtFrame *frame)
{
    WtDeadline deadline = wt_deadline_in(QUESTION_MS);
    char *name = frame->detached && frame->parent ? NULL : wt_frame_name(frame, &deadline, NULL);
    if (name)
        g_hash_table_insert(recorder->frame_names, frame, name);
}

/* Makes an upload's value the paths of its files. One inside the project suits any checkout. */
static void locate_files(const Recorder *recorder, WtFrame *frame, cJSON *gesture)
{
    const WtProject *project = wt_engine_get_project(wt_run_get_engine(recorder->run));
    g_autofree char *root = g_strconcat(wt_project_get_root(project), "/", NULL);
    g_autoptr(GString) paths = g_string_new(NULL);
    WT_JSON_EACH(file, wt_json_get(gesture, "files")) {
        WtDeadline deadline = wt_deadline_in(QUESTION_MS);
        g_autofree char *path =
            wt_frame_locate_file(frame, "givenFile", wt_json_int(file, "number"), &deadline, NULL);
        const char *inside = path ? wt_text_after(path, root) : wt_json_text(file, "name");
        g_string_append_printf(paths, "%s%s", paths->len ? "," : "", inside ? inside : path);
    }
    if (paths->len)
        wt_json_set(gesture, "{value:%s}", paths->str);
}

static void take_gesture(Recorder *recorder, WtFrame *frame, cJSON *gesture)
{
    if (!g_hash_table_contains(recorder->frame_names, frame))
        name_frame(recorder, frame);
    const char *name = g_hash_table_lookup(recorder->frame_names, frame);
    locate_files(recorder, frame, gesture);
    if (name)
        wt_notepad_add_gesture(recorder->notepad, frame->page, name, gesture);
    else
        wt_json_push(recorder->omissions, "%s", "its frame went away before it could be named");
}

static void take_move(Recorder *recorder, WtPage *page, const cJSON *json)
{
    WtMove move = { (WtMoveKind)wt_json_int(json, "kind"), wt_json_text(json, "url"),
                    wt_json_text(json, "from"), wt_json_int(json, "distance") };
    bool by_script = g_hash_table_remove(recorder->self_moving, page);
    if (!by_script || move.kind == WT_MOVE_TYPED || move.kind == WT_MOVE_RELOAD)
        wt_notepad_add_move(recorder->notepad, page, &move);
}

static void take_events(Recorder *recorder)
{
    for (Event *next; (next = g_queue_pop_head(&recorder->events));) {
        g_autofree Event *event = next;
        g_autoptr(cJSON) body = event->body;
        if (wt_json_get(body, "id"))
            take_gesture(recorder, event->frame, body);
        else if (wt_json_get(body, "move"))
            take_move(recorder, event->frame->page, wt_json_get(body, "move"));
        else if (wt_json_get(body, "answer"))
            wt_notepad_add_answer(recorder->notepad, wt_json_true(body, "answer.accepted"),
                                  wt_json_string(body, "answer.text"));
        else if (wt_json_true(body, "entered"))
            name_frame(recorder, event->frame);
        else if (wt_json_true(body, "traverses"))
            g_hash_table_add(recorder->self_moving, event->frame->page);
        else
            recorder->finished |= wt_json_true(body, "finished");
    }
}

static bool is_over(const Recorder *recorder)
{
    bool has_tab = false;
    WT_EACH(const WtPage, page, wt_context_get_pages(recorder->context))
        has_tab |= !page->closed;
    return recorder->finished || !has_tab;
}

static bool has_news(void *data)
{
    Recorder *recorder = data;
    return !g_queue_is_empty(&recorder->events) || is_over(recorder);
}

static void watch(Recorder *recorder)
{
    while (!is_over(recorder)) {
        WtDeadline deadline = wt_deadline_in(recorder->saves->login ? COPY_LOGIN_MS : WT_HOUR_MS);
        if (!wt_context_wait_a_while(recorder->context, has_news, recorder, &deadline, NULL))
            break;
        /* The person may quit the whole browser, and nothing can be read from it then. */
        WtDeadline soon = wt_deadline_in(QUESTION_MS);
        if (recorder->saves->login && !has_news(recorder))
            wt_storage_back_up(wt_run_get_page(recorder->run), &soon);
        take_events(recorder);
    }
    /* Ctrl-C is one way to finish, so it must not keep the run from saving. */
    recorder->interrupted = wt_interrupted();
    wt_interrupt_reset();
    WtDeadline soon = wt_deadline_in(DRAIN_MS);
    wt_context_pause(recorder->context, &soon, NULL);
    take_events(recorder);
}

/* A page may show a key from .env, which then gets into a selector or an expected text. As a
 * password it is moved out of the journey. A plain word is more likely there by chance. */
static void add_shown_secrets(WtRun *run, const char *text)
{
    g_auto(GStrv) secrets = wt_mask_list_secrets(text);
    for (char **secret = secrets; *secret; secret++)
        if ((*secret)[strspn(*secret, G_CSET_a_2_z)])
            wt_run_add_password(run, *secret);
}

/* Adds what the person did to the flow, and lets the run pass so that it is saved. */
static void keep_steps(Recorder *recorder)
{
    WtRun *run = recorder->run;
    WtFlow *flow = recorder->flow;
    g_autoptr(cJSON) passwords = cJSON_CreateArray();
    wt_notepad_write(recorder->notepad, flow, passwords, recorder->omissions);
    /* Saving finds the secrets of an address by itself. */
    WT_EACH(const WtStep, step, flow->steps)
        if (!wt_json_is(step->fields, "kind", "goto"))
            add_shown_secrets(run, step->text);
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        add_shown_secrets(run, expectation->text);
    WT_JSON_EACH(password, passwords)
        wt_run_add_password(run, password->valuestring);
    /* A single sign-on may need no input at all, but an empty journey is of no use. */
    if (recorder->saves->journey && !flow->steps->len && !flow->expectations->len)
        wt_run_fail(run, WT_CAUSE_SETUP, "nothing was recorded, so nothing was saved");
    else
        wt_run_waive_findings(run);
}

/* The person may begin as soon as the page shows, so this does not wait for it to be quiet. */
static void record(Recorder *recorder, WtRun *run)
{
    static const WtPersonObserver observer = { on_told, on_moved, on_answered };
    WtPage *page = wt_run_get_page(run);
    g_autoptr(WtNotepad) notepad = wt_notepad_new(page);
    recorder->run = run;
    recorder->context = wt_run_get_context(run);
    recorder->notepad = notepad;
    wt_context_hand_over(recorder->context, scripts, &observer, recorder);
    g_autoptr(GError) error = NULL;
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->goto_ms);
    /* The navigation could overtake the set-up, and the first page would go unrecorded. */
    bool is_set_up = wt_page_ping(page, &deadline, &error);
    /* A slow page, or one that asks for a password as it loads, is still the person's to use. */
    bool opened = is_set_up && (wt_page_goto(page, wt_run_get_url(run), &deadline, &error) ||
                                wt_deadline_passed(&deadline));
    if (opened) {
        wt_progress_note("recording; F8 expects the selected text, and closing the window saves");
        watch(recorder);
        keep_steps(recorder);
        WtBrowser *browser = wt_context_get_browser(recorder->context);
        if (wt_browser_has_crashed(browser))
            wt_browser_explain_loss(browser, recorder->crash);
    } else {
        wt_run_fail_with(run, WT_CAUSE_UNREACHABLE, NULL, error);
    }
    wt_context_take_back(recorder->context);
}

static void warn_of_omissions(WtRun *run, void *data)
{
    const Recorder *recorder = data;
    WT_JSON_EACH(why, recorder->omissions)
        wt_run_warn(run, "record", "a step was left out: %s", why->valuestring);
}

static void event_free(void *data)
{
    cJSON_Delete(((Event *)data)->body);
    g_free(data);
}

WtResult *wt_record(WtEngine *engine, WtFlow *flow, const WtRecordOptions *saves, GError **crash,
                    GError **error)
{
    g_autoptr(GHashTable) frame_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) self_moving = g_hash_table_new(NULL, NULL);
    g_autoptr(cJSON) omissions = cJSON_CreateArray();
    Recorder recorder = { .flow = flow,
                          .saves = saves,
                          .frame_names = frame_names,
                          .self_moving = self_moving,
                          .omissions = omissions,
                          .crash = crash };
    WtRunOptions options = { .purpose = WT_PURPOSE_RECORDING,
                             .keeps_clock = true,
                             .judged = warn_of_omissions,
                             .data = &recorder };
    WtRun *run = wt_run_open(engine, flow, &options, error);
    if (!run)
        return NULL;
    if (wt_run_get_page(run) && !wt_run_has_failed(run))
        record(&recorder, run);
    WtResult *result = wt_run_close(run, error);
    g_queue_clear_full(&recorder.events, event_free);
    if (recorder.interrupted)
        wt_interrupt_raise();
    return result;
}
