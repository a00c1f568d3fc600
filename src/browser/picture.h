/* browser/picture.h: screenshots and screencast frames. Pictures are in device pixels, and the
 * caller frees each GBytes. */
#pragma once
#include "browser/page.h"

/* A PNG of the viewport or the whole page, once its fonts are in, and with no caret. */
GBytes *wt_page_screenshot(WtPage *page, bool full_page, const WtDeadline *deadline,
                           GError **error);

/* WT_ERROR_FAILED if the page is so large that a picture of all of it would be cut off. */
bool wt_page_check_picture_fits(WtPage *page, const WtDeadline *deadline, GError **error);

/* A JPEG of the viewport, which is cheaper. */
GBytes *wt_page_snapshot(WtPage *page, const WtDeadline *deadline, GError **error);

/* Starts on the next snapshot now, which is used if the page has not changed by then. */
void wt_page_anticipate_snapshot(WtPage *page, const WtDeadline *deadline);

/* on_frame gets each new JPEG, in CSS pixels, as an event. NULL ends the screencast. */
typedef void (*WtOnFrame)(GBytes *jpeg, void *data);
void wt_page_screencast(WtPage *page, WtOnFrame on_frame, void *data);
