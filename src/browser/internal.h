/* browser/internal.h: the state that the files of browser/ share. */
#pragma once
#include "base/list.h"
#include "base/text.h"
#include "browser/network.h"
#include "browser/picture.h"
#include "browser/pointer.h"
#include "browser/session.h"

#define WT_WORLD "web-tester"
#define WT_STUB_PATH "/.web-tester-stub"

/* One of the browser's contexts: a jar of cookies and storage. */
typedef struct {
    char *id;
    GHashTable *origins; /* those that may hold storage */
    bool offline;
    cJSON *backup; /* see wt_storage_back_up */
} WtProfile;

struct WtContext {
    WtBrowser *browser;
    WtMailbox *mailbox;
    WtSession *root;
    GPtrArray *sessions, *pages, *frames, *profiles; /* owned */
    GHashTable *sessions_by_id, *frames_by_id;       /* the live ones */
    GHashTable *calls;
    GArray *listeners;
    char *aborted;

    WtDevice device;
    char *color_scheme, *locale, *timezone, *test_id_attribute;
    bool reduced_motion, any_certificate;

    bool altered; /* by a call of browser/surroundings.h */
    bool was_offline;
    struct {
        bool started;
        double offset_ms;
    } clock;

    struct {
        bool armed, accept;
        char *text;
    } dialog;
    int held_modifiers;      /* of the keys that are down, which all input carries */
    struct WtPerson *person; /* set while a person drives it */
    struct WtNetwork *network;
    struct WtIntercept *intercept;
    struct WtGuarding *guarding; /* NULL unless browser/guard.h is in use */
    guint activity;              /* grows with each request, navigation and new target */
};

struct WtPageState {
    bool leaving_asked; /* the open dialog is a beforeunload */
    char *stub_url;     /* to be answered with an empty document */

    WtOnFrame on_frame;
    void *on_frame_data;
    int picture_call; /* the call for a picture under way, else 0 */
    int pictured_document;
    guint pulsed_at; /* the context's activity at the last look for quiet */
    bool distorted;  /* a full-page screenshot has resized it for a moment */

    WtOnAim on_aim;
    void *on_aim_data;
    double mouse_x, mouse_y;
    bool finger_down;
    cJSON *drag; /* the data of an intercepted drag */
    int chooser_node;
    WtFrame *chooser_frame;
};

struct WtFrameState {
    char *main_id, *own_id; /* the worlds' ids, which unlike their numbers no other process has */
    GHashTable *modules;
    gint64 requested_at; /* of a navigation that has not reached the browser yet, else 0 */
    char *pending_url;
    double refresh_at; /* when a refresh will lead to another page, as wt_now_ms; else 0 */
    int refresh_ms;    /* its whole delay */
};

/* context.c */
WtSession *wt_session_new(WtContext *context, const char *id, const cJSON *target);
void wt_session_announce(WtSession *session);
void wt_session_fail_calls(WtSession *session);
bool wt_context_is_pending(const WtContext *context, int call);
WtProfile *wt_context_find_profile(const WtContext *context, const char *id);

/* Each takes the events that are its own. */
void wt_targets_handle(WtSession *session, const char *method, const cJSON *params);
void wt_frames_handle(WtSession *session, const char *method, const cJSON *params);
void wt_network_handle(WtSession *session, const char *method, const cJSON *params);
void wt_intercept_handle(WtSession *session, const char *method, const cJSON *params);
void wt_pictures_handle(WtSession *session, const char *method, const cJSON *params);
void wt_input_handle(WtSession *session, const char *method, const cJSON *params);

/* Comes after the listeners. */
void wt_pauses_handle(WtSession *session, const char *method);

/* targets.c */
void wt_page_destroy(WtPage *page);

/* user_agent.c. product is the browser's name and version, and may be NULL. */
void wt_user_agent_adopt_version(WtContext *context, const char *product);
void wt_user_agent_apply(WtSession *session);

/* surroundings.c and clock.c */
bool wt_session_is_offline(const WtSession *session);
void wt_session_send_connection(WtSession *session);
void wt_session_install_clock(WtSession *session);

/* frames.c */
WtFrame *wt_frame_new(WtPage *page, WtFrame *parent, const char *id, WtSession *session);
void wt_frame_destroy(WtFrame *frame);
void wt_frame_detach(WtFrame *frame);
void wt_frame_move(WtFrame *frame, WtSession *session);
void wt_frame_end_navigation(WtFrame *frame);

/* For a document that committed before the Page domain was on. */
void wt_frames_catch_up(WtSession *session);

/* network.c */
struct WtNetwork *wt_network_new(void);
void wt_network_free(struct WtNetwork *network);
void wt_network_forget(WtContext *context);
void wt_network_mark_mocked(WtContext *context, const char *request_id);
bool wt_network_loads_document(const WtFrame *frame);

/* Ends the requests of a frame's earlier documents, or of a session that has gone: the browser
 * will say no more about them. */
void wt_network_drop_frame(WtFrame *frame);
void wt_network_drop_session(WtSession *session);

/* targets.c: runs an embedded script in a worker, as wt_session_add_script does in documents. */
void wt_session_run_in_worker(WtSession *session, const char *asset);

/* guard.c */
bool wt_guard_is_armed(const WtContext *context);
void wt_guard_set_up(WtSession *session);
void wt_guard_handle(WtSession *session, const char *method, const cJSON *params);

/* Fails a held request, unless it may leave. */
bool wt_guard_stops(WtSession *session, const cJSON *paused);

/* intercept.c */
struct WtIntercept *wt_intercept_new(void);
void wt_intercept_free(struct WtIntercept *intercept);
void wt_intercept_apply(WtSession *session, bool fresh);

/* The headers that a request to url gets, as an object; else NULL. */
const cJSON *wt_intercept_get_headers(const WtContext *context, const char *url);

bool wt_intercept_mocks(const WtContext *context, const char *url);
