/* browser/resource.h: a file fetched by the browser, with its cookies and proxy. */
#pragma once
#include "browser/page.h"

/* A GET that the page does not see and a run does not record. Redirects are followed. The tab may
 * be blank. *status (may be NULL) is 0 where nothing answered. Anything but a 2xx is
 * WT_ERROR_NAVIGATION, and more than limit bytes WT_ERROR_USAGE. The caller frees. */
GBytes *wt_page_fetch(WtPage *page, const char *url, gsize limit, int *status,
                      const WtDeadline *deadline, GError **error);

/* The status that a GET of url ends with, or 0. It is sent from a blank tab, which moves to url's
 * origin, so that wt_intercept_refuse_requests sees each redirect. */
int wt_page_fetch_status(WtPage *page, const char *url, const WtDeadline *deadline);

typedef struct {
    const char *method, *url;
    const char *json; /* a body, or NULL */
    int limit;        /* of the reply's length */
} WtApiRequest;

/* Sends it as a page of url's origin would, with page's cookies. page does not see it, and a run
 * does not record it. Returns {status, url, text, json, tooLong?}, which the caller frees: status
 * is 0 where nothing answered, and json is the text again, or "" if that is no JSON. */
cJSON *wt_page_send_request(WtPage *page, const WtApiRequest *request, const WtDeadline *deadline,
                            GError **error);
