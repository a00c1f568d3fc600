/* features/live/visit.h: a page that stays open, as its keeper holds it. It is one run in parts,
 * and each command is a part. One thread. */
#pragma once
#include "run/engine.h"

typedef struct WtVisit WtVisit;

/* options are inspect's, as `const WtOption *`, and must outlive it. */
WtVisit *wt_visit_new(const GPtrArray *options);

/* Ends the browser, with no report if the page is still open. */
void wt_visit_free(WtVisit *visit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtVisit, wt_visit_free)

/* Each takes a command's words, and returns its result, which the caller frees. NULL is a wrong
 * call or no browser. If the page turns out to be lost, the visit is closed, and the result is that
 * of the whole visit. */
WtResult *wt_visit_open(WtVisit *visit, const char *const *words, GError **error);
WtResult *wt_visit_do(WtVisit *visit, const char *const *words, GError **error);
WtResult *wt_visit_close(WtVisit *visit, const char *const *words, GError **error);

bool wt_visit_is_open(const WtVisit *visit);

/* Records what the page does until its keeper has work. False if the browser has gone. */
bool wt_visit_idle(WtVisit *visit);

/* Appends the latest result, less what an earlier command has printed. */
void wt_visit_print(WtVisit *visit, GString *text, const WtResult *result, const char *report_path);
