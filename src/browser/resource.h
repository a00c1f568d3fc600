/* browser/resource.h: a file fetched by the browser, with its cookies and proxy. */
#pragma once
#include "browser/page.h"

/* A GET that the page does not see and a run does not record. Redirects are followed. The tab may
 * be blank. *status (may be NULL) is 0 where nothing answered. Anything but a 2xx is
 * WT_ERROR_NAVIGATION, and more than limit bytes WT_ERROR_USAGE. The caller frees. */
GBytes *wt_page_fetch(WtPage *page, const char *url, gsize limit, int *status,
                      const WtDeadline *deadline, GError **error);
