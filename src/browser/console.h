/* browser/console.h: what a context's pages say: console messages, uncaught errors, dialogs and
 * crashes. Stack frames are in the form of wt_remote_list_frames. */
#pragma once
#include "browser/page.h"

typedef struct {
    const char *type; /* "log", "warning", "error", … */
    const char *text;
    const cJSON *frames;
    const char *refused_url; /* of a script or a style sheet that the browser would not use */
    bool is_noise;   /* The browser wrote it about a failed request, or about our own scripts. */
    bool is_verbose; /* The browser wrote it at a level that its own console hides. */
} WtConsoleMessage;

/* An exception that nothing caught, or a rejected promise that nothing handled. */
typedef struct {
    const char *text;        /* the thrown value as a console shows it, with any stack */
    const char *description; /* what a thrown object says of itself; "" for a thrown string */
    const cJSON *frames;
    const cJSON *place;       /* one frame, which even a syntax error has; may be NULL */
    const char *rejection_id; /* NULL unless a promise was rejected */
} WtPageError;

/* Each callback is optional, borrows its arguments, and must not wait. */
typedef struct {
    void (*message)(const WtConsoleMessage *message, void *data);
    void (*error)(const WtPageError *error, void *data);
    /* A crash that inpage/main-crashes.js saw. catcher names what caught it, and is "" for an
     * uncaught error during a look-ahead. */
    void (*caught)(const WtPageError *error, const char *catcher, void *data);
    /* The page has now handled a rejection that was reported as an error. */
    void (*rejection_handled)(const char *rejection_id, void *data);
    void (*dialog_opened)(const char *type, const char *message, void *data);
    void (*dialog_closed)(bool accepted, void *data);
    /* The process of a tab, or else of a frame, has died. */
    void (*crashed)(bool is_tab, void *data);
} WtConsoleObserver;

/* observer must be static. It is called until the context forgets its listeners. */
void wt_console_observe(WtContext *context, const WtConsoleObserver *observer, void *data);

/* Lets the page free the values that it has logged, which the browser otherwise keeps for us. */
void wt_console_release_values(WtContext *context);
