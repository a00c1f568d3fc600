/* browser/element.h: elements, and the selectors that find them. */
#pragma once
#include "browser/script.h"

/* A plain value. Calls on it are WT_ERROR_STALE once its node or document has gone. */
typedef struct {
    WtFrame *frame;
    int document;
    int handle;   /* elementOf(handle) in the isolated world; handleOf(element) gives one */
    bool visible; /* it has a box, which is enough for an action */
    bool inert;   /* it is one of several matches, and takes no input, as behind a modal <dialog> */
} WtElement;

/* Looks once. Returns every WtElement that matches, hidden ones too, in document order. The caller
 * frees the array. */
GArray *wt_page_query(WtPage *page, const char *selector, const WtDeadline *deadline,
                      GError **error);

/* The same, where role= too matches what is hidden from assistive technology. */
GArray *wt_page_query_markup(WtPage *page, const char *selector, const WtDeadline *deadline,
                             GError **error);

/* The same, but `visible` says whether a person can see the element, as inpage/seen.js means it. */
GArray *wt_page_query_seen(WtPage *page, const char *selector, const WtDeadline *deadline,
                           GError **error);

int wt_elements_count_visible(const GArray *elements);

/* The first visible one, else NULL. One that is inert comes after the others. Borrowed. */
const WtElement *wt_elements_first_visible(const GArray *elements);

/* As wt_frame_call, with the element before the other arguments. */
cJSON *wt_element_call(const WtElement *element, const char *module, const char *function,
                       const WtDeadline *deadline, GError **error,
                       WT_SHAPE(array or NULL) const char *shape, ...);

/* Its RemoteObject's id, for CDP calls on element->frame->session. The caller frees. */
char *wt_element_get_object(const WtElement *element, const WtDeadline *deadline, GError **error);

/* Gives files to the file input with that object id. The browser itself reads paths, an array of
 * strings, so it must share our files. */
bool wt_frame_set_input_files(WtFrame *frame, const char *input, const cJSON *paths,
                              const WtDeadline *deadline, GError **error);

/* The frame inside an iframe element. */
WtFrame *wt_element_get_content(const WtElement *element, const WtDeadline *deadline,
                                GError **error);

/* The iframe element of a frame that has a parent. */
bool wt_frame_get_owner(WtFrame *frame, WtElement *owner, const WtDeadline *deadline,
                        GError **error);

/* Every WtFrame of page that a person can see, the main one first. The caller frees the array. */
GPtrArray *wt_page_list_shown_frames(WtPage *page, const WtDeadline *deadline, GError **error);
