/* browser/picture.h: screenshots and screencast frames. Pictures are in device pixels, and the
 * caller frees each GBytes. */
#pragma once
#include "browser/page.h"

typedef enum { WT_PICTURE_JPEG, WT_PICTURE_PNG, WT_PICTURE_FULL_PNG } WtPictureKind;

/* Returns once the picture's content is fixed, so that the page can be driven on while the browser
 * draws and encodes it; wt_page_develop then takes the returned call, once. 0 is a failure. A PNG
 * waits for fonts and has no caret. */
int wt_page_expose(WtPage *page, WtPictureKind kind, const WtDeadline *deadline, GError **error);
GBytes *wt_page_develop(WtPage *page, int call, const WtDeadline *deadline, GError **error);

/* Both at once: a PNG of the viewport or the whole page, and a cheaper JPEG of the viewport. */
GBytes *wt_page_screenshot(WtPage *page, bool full_page, const WtDeadline *deadline,
                           GError **error);
GBytes *wt_page_snapshot(WtPage *page, const WtDeadline *deadline, GError **error);

/* on_frame gets each new JPEG, in CSS pixels, as an event. NULL ends the filming. */
typedef void (*WtOnFrame)(GBytes *jpeg, void *data);
void wt_page_film(WtPage *page, WtOnFrame on_frame, void *data);
