/* run/arrival.h: whether a run got the page that it asked for, and whether that shows anything. */
#pragma once
#include "run/run.h"

/* Sets result.landedUrl, if the tab is not where the flow's URL points. */
void wt_run_note_landing(WtRun *run);

/* After the expectations: reports a sign-in page, a blank page and images that cannot be drawn. */
void wt_run_check_arrival(WtRun *run);

/* Whether the address alone says that it is a sign-in page. */
bool wt_url_names_sign_in(const char *url);

/* For a hint about a page with no text, which may still show a drawing. Static. */
const char *wt_describe_textless_page(WtPage *page, const WtDeadline *deadline);
