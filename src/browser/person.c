#include "browser/person.h"

#include "browser/internal.h"

#define BINDING "tellWatcher"
/* About the room that the tab strip and the address bar take. */
#define TOOLBAR_HEIGHT 90
#define HISTORY_TRIES 1000

typedef struct {
    WtPage *page;
    bool requested;              /* the page itself asked for the navigation that is under way */
    char *type, *url, *from_url; /* of that navigation, once the browser has begun it */
    int history_index;
    int tries; /* to read the history */
    char *dialog_type;
} Tab;

struct WtPerson {
    const char *const *scripts;
    const WtPersonObserver *observer;
    void *data;
    GHashTable *tabs; /* by WtPage */
    bool has_loaded;
};

static void tab_free(void *data)
{
    Tab *tab = data;
    g_free(tab->type);
    g_free(tab->url);
    g_free(tab->from_url);
    g_free(tab->dialog_type);
    g_free(tab);
}

static Tab *find_tab(WtPage *page)
{
    GHashTable *tabs = page->context->person->tabs;
    if (!g_hash_table_contains(tabs, page))
        g_hash_table_insert(tabs, page, g_memdup2(&(Tab){ .page = page }, sizeof(Tab)));
    return g_hash_table_lookup(tabs, page);
}

/* The page keeps the device's size whatever its window's is, so a smaller one would crop it. */
static void fit_window(WtSession *root, const cJSON *window, void *data)
{
    const WtPage *page = data;
    if (!window)
        return;
    int id = wt_json_int(window, "windowId");
    wt_session_send(root, "Browser.setWindowBounds", "{windowId:%d,bounds:{width:%d,height:%d}}",
                    id, page->width, page->height + TOOLBAR_HEIGHT);
    /* This is exact, but older browsers do not know it. */
    wt_session_send(root, "Browser.setContentsSize", "{windowId:%d,width:%d,height:%d}", id,
                    page->width, page->height);
}

static void set_up(WtSession *session, void *data G_GNUC_UNUSED)
{
    const struct WtPerson *person = session->context->person;
    if (!person || !session->has_frames || !session->page)
        return;
    wt_session_send(session, "Page.setInterceptFileChooserDialog", "{enabled:false}");
    wt_session_send(session, "Page.enable", "{enableFileChooserOpenedEvent:true}");
    wt_session_send(session, "Runtime.addBinding", "{name:%s,executionContextName:%s}", BINDING,
                    WT_WORLD);
    g_autofree char *attribute = wt_json_quote(session->context->test_id_attribute);
    g_autofree char *source = g_strconcat("self.testIdAttribute = ", attribute, NULL);
    wt_session_send(session, "Page.addScriptToEvaluateOnNewDocument",
                    "{source:%s,worldName:%s,runImmediately:true}", source, WT_WORLD);
    for (const char *const *script = person->scripts; *script; script++)
        wt_session_add_script(session, *script);
    if (session == session->page->session)
        wt_session_ask(session->context->root, fit_window, session->page, NULL,
                       "Browser.getWindowForTarget", "{targetId:%s}", session->target_id);
}

static void pass_on_message(WtSession *session, const cJSON *params)
{
    const struct WtPerson *person = session->context->person;
    WT_EACH(WtFrame, frame, session->page->frames)
        if (frame->session == session && wt_json_is(params, "name", BINDING) &&
            frame->own_world == wt_json_int(params, "executionContextId"))
            person->observer->told(frame, wt_json_text(params, "payload"), person->data);
}

static void ask_history(Tab *from);

/* data is a copy of the tab as it was when its navigation committed. */
static void report_move(WtSession *session, const cJSON *history, void *data)
{
    const struct WtPerson *person = session->context->person;
    Tab *then = data;
    /* The browser refuses the question for a moment after a page has moved to another process. */
    if (person && !history && !session->gone && then->tries < HISTORY_TRIES)
        ask_history(then);
    if (!person || !history)
        return;
    Tab *tab = find_tab(then->page);
    int index = wt_json_int(history, "currentIndex");
    int distance = index - tab->history_index;
    tab->history_index = index;
    if (!then->type)
        return;
    const cJSON *entry = cJSON_GetArrayItem(wt_json_get(history, "entries"), index);
    /* A frame of another process can send the tab elsewhere with no word of its request. */
    bool by_page = then->requested || wt_json_is(entry, "transitionType", "link") ||
                   wt_json_is(entry, "transitionType", "form_submit");
    WtMove move = { WT_MOVE_TYPED, then->url, then->from_url, ABS(distance) };
    if (g_str_has_prefix(then->type, "history"))
        move.kind = distance < 0 ? WT_MOVE_BACK : WT_MOVE_FORWARD;
    else if (g_str_has_prefix(then->type, "reload") && !then->requested)
        move.kind = WT_MOVE_RELOAD;
    else if (by_page)
        return;
    person->observer->moved(then->page, &move, person->data);
}

/* Takes over what from knows of its navigation. */
static void ask_history(Tab *from)
{
    Tab then = { .page = from->page,
                 .requested = from->requested,
                 .type = g_steal_pointer(&from->type),
                 .url = g_steal_pointer(&from->url),
                 .from_url = g_steal_pointer(&from->from_url),
                 .tries = from->tries + 1 };
    from->requested = false;
    wt_session_ask(then.page->session, report_move, g_memdup2(&then, sizeof then), tab_free,
                   "Page.getNavigationHistory", NULL);
}

static void follow_navigation(Tab *tab, const char *event, const cJSON *params)
{
    WtPage *page = tab->page;
    bool committed = g_str_equal(event, "frameNavigated");
    if (!wt_json_is(params, committed ? "frame.id" : "frameId", page->main->id))
        return;
    if (g_str_equal(event, "frameRequestedNavigation")) {
        tab->requested |= wt_json_is(params, "disposition", "currentTab");
    } else if (g_str_equal(event, "frameStartedNavigating")) {
        /* The first load is the run's own, though the browser lists it as typed. */
        bool is_opening = !page->context->person->has_loaded;
        page->context->person->has_loaded = true;
        wt_text_set(&tab->type, is_opening ? NULL : wt_json_text(params, "navigationType"));
        wt_text_set(&tab->url, wt_json_text(params, "url"));
        wt_text_set(&tab->from_url, page->main->url);
    } else if (g_str_equal(event, "frameStoppedLoading") && !page->main->navigating) {
        /* A request that ended in a download or an empty reply never commits. */
        tab->requested = false;
    } else if (committed || g_str_equal(event, "navigatedWithinDocument")) {
        /* A page may tidy its address while it is leaving, which ends no navigation. */
        ask_history(committed || !page->main->navigating ? tab : &(Tab){ .page = page });
    }
}

static void announce_chooser(WtSession *session, const cJSON *node, void *data G_GNUC_UNUSED)
{
    if (node)
        wt_session_send(session, "Runtime.callFunctionOn", "{objectId:%s,functionDeclaration:%s}",
                        wt_json_text(node, "object.objectId"),
                        "function () { onFileChooser(this); }");
}

static void on_event(WtSession *session, const char *method, const cJSON *params,
                     void *data G_GNUC_UNUSED)
{
    const struct WtPerson *person = session->context->person;
    if (!person || !session->has_frames || !session->page)
        return;
    Tab *tab = find_tab(session->page);
    const char *event = wt_text_after(method, "Page.");
    if (g_str_equal(method, "Runtime.bindingCalled")) {
        pass_on_message(session, params);
    } else if (!event) {
        return;
    } else if (g_str_equal(event, "javascriptDialogOpening")) {
        wt_text_set(&tab->dialog_type, wt_json_text(params, "type"));
    } else if (g_str_equal(event, "javascriptDialogClosed") && tab->dialog_type) {
        person->observer->answered(tab->page, tab->dialog_type, wt_json_true(params, "result"),
                                   wt_json_text(params, "userInput"), person->data);
    } else if (g_str_equal(event, "fileChooserOpened")) {
        WtFrame *frame = wt_context_find_frame(session->context, wt_json_string(params, "frameId"));
        if (frame)
            wt_session_ask(session, announce_chooser, NULL, NULL, "DOM.resolveNode",
                           "{backendNodeId:%d,executionContextId:%d}",
                           wt_json_int(params, "backendNodeId"), frame->own_world);
    } else {
        follow_navigation(tab, event, params);
    }
}

void wt_context_hand_over(WtContext *context, const char *const *scripts,
                          const WtPersonObserver *observer, void *data)
{
    static const WtListener listener = { set_up, on_event };
    struct WtPerson person = { scripts, observer, data,
                               .tabs = g_hash_table_new_full(NULL, NULL, NULL, tab_free) };
    context->person = g_memdup2(&person, sizeof person);
    wt_context_subscribe(context, &listener, NULL, 0);
}

void wt_context_take_back(WtContext *context)
{
    if (!context->person)
        return;
    /* A dialog that was left open would block every later call to its tab. */
    WT_EACH(WtPage, page, context->pages)
        if (!page->closed)
            wt_session_send(page->session, "Page.handleJavaScriptDialog", "{accept:false}");
    g_hash_table_unref(context->person->tabs);
    g_clear_pointer(&context->person, g_free);
}

char *wt_frame_locate_file(WtFrame *frame, const char *function, int number,
                           const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) file = wt_frame_invoke(
        frame, NULL, function, wt_json_new("[{value:%d}]", number), false, deadline, error);
    g_autoptr(cJSON) info =
        file ? wt_session_call(frame->session, deadline, error, "DOM.getFileInfo", "{objectId:%s}",
                               wt_json_text(file, "objectId"))
             : NULL;
    return g_strdup(wt_json_string(info, "path"));
}
