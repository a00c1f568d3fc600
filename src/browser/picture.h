/* browser/picture.h: screenshots and screencast frames. The caller frees each GBytes. */
#pragma once
#include "browser/page.h"

/* A PNG of the viewport or the whole page, in device pixels, with no caret. */
GBytes *wt_page_screenshot(WtPage *page, bool full_page, const WtDeadline *deadline,
                           GError **error);

/* A JPEG of the viewport as it is now, which is several times cheaper. */
GBytes *wt_page_snapshot(WtPage *page, const WtDeadline *deadline, GError **error);

/* on_frame gets each new JPEG with its time since the epoch, as an event. NULL ends the filming. */
typedef void (*WtOnFrame)(GBytes *jpeg, double time_ms, void *data);
void wt_page_film(WtPage *page, WtOnFrame on_frame, void *data);
