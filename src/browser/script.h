/* browser/script.h: JavaScript in a frame. The caller frees each result. */
#pragma once
#include "browser/page.h"

/* Calls a top-level function of the isolated world, awaits it and returns its value as JSON
 * (undefined is null). shape builds the array of its arguments, such as "[%s,%d]".
 *
 * The scripts that browser/targets.c lists are always there. module, if not NULL, names more
 * assets, separated by spaces, that are loaded once in each document: "inpage/survey.js".
 *
 * A throw is WT_ERROR_FAILED; a document that went away is WT_ERROR_STALE. */
cJSON *wt_frame_call(WtFrame *frame, const char *module, const char *function,
                     const WtDeadline *deadline, GError **error,
                     WT_SHAPE(array or NULL) const char *shape, ...);

/* The same with ready arguments, in the protocol's form: [{value} or {objectId}, …]. It takes them
 * over. Without by_value, the result is a RemoteObject. */
cJSON *wt_frame_invoke(WtFrame *frame, const char *module, const char *function, cJSON *arguments,
                       bool by_value, const WtDeadline *deadline, GError **error);

/* Runs a user's script in the page's own world, and awaits it. A function is called. */
cJSON *wt_frame_evaluate(WtFrame *frame, const char *script, const WtDeadline *deadline,
                         GError **error);

/* The same for an expression whose value is plain data. It may use the functions of a DevTools
 * console, such as getEventListeners. */
cJSON *wt_frame_evaluate_in_console(WtFrame *frame, const char *expression,
                                    const WtDeadline *deadline, GError **error);

/* The same as wt_frame_evaluate, for whether its value is truthy. *shown, which the caller frees,
 * describes it. */
bool wt_frame_test(WtFrame *frame, const char *script, bool *truthy, char **shown,
                   const WtDeadline *deadline, GError **error);

/* Runs source in the isolated world, without waiting. Later calls there see what it defines. */
void wt_frame_load_library(WtFrame *frame, const char *source);

/* Whether the frame has a document that can be called now. */
bool wt_frame_is_live(const WtFrame *frame);

/* Arguments for wt_frame_invoke, from the shape of an array. shape may be NULL. */
cJSON *wt_script_arguments(WT_SHAPE(array or NULL) const char *shape, va_list values);
