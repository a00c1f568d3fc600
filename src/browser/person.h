/* browser/person.h: a context whose windows a person drives. */
#pragma once
#include "browser/script.h"

typedef enum {
    WT_MOVE_TYPED, /* an address was typed into the browser's own bar */
    WT_MOVE_RELOAD,
    WT_MOVE_BACK, /* by the browser's button, or by the page's history.back() */
    WT_MOVE_FORWARD,
} WtMoveKind;

typedef struct {
    WtMoveKind kind;
    const char *url; /* before any redirect */
    const char *from_url;
    int distance; /* in entries of the history */
} WtMove;

/* Each callback borrows its arguments, and must not wait. */
typedef struct {
    /* A script of the isolated world called tellWatcher(text). The page's own world cannot. */
    void (*told)(WtFrame *frame, const char *text, void *data);
    void (*moved)(WtPage *page, const WtMove *move, void *data);
    /* type is "alert", "confirm", "prompt" or "beforeunload". */
    void (*answered)(WtPage *page, const char *type, bool accepted, const char *text, void *data);
} WtPersonObserver;

/* For a context whose one tab is about to load its first page. From now on, dialogs and file
 * choosers are left for the person to answer, each window fits its page, and every document runs
 * scripts (assets, ending with NULL) in the isolated world. They find the project's
 * `testIdAttribute` there, and one of them must define onFileChooser(input). observer and scripts
 * must be static, and data must last until wt_context_take_back. */
void wt_context_hand_over(WtContext *context, const char *const *scripts,
                          const WtPersonObserver *observer, void *data);
void wt_context_take_back(WtContext *context);

/* Where on disk the File lies that a function of the isolated world returns for that number. The
 * caller frees. */
char *wt_frame_locate_file(WtFrame *frame, const char *function, int number,
                           const WtDeadline *deadline, GError **error);
