/* base/url.h: URLs as people type them. The caller frees each `char *`. */
#pragma once
#include "base/error.h"

/* A full URL, "localhost:5173/cart", or a path against base. A path never leaves base's host,
 * even as "//host". What cannot be a web address is WT_ERROR_USAGE. */
char *wt_url_resolve(const char *base, const char *target, GError **error);

/* Whether target names its own host or scheme, and so needs no base. */
bool wt_url_is_absolute(const char *target);

/* "scheme://host[:port]" as a browser writes it, or NULL where the URL has no host. */
char *wt_url_origin(const char *url);

bool wt_url_same_origin(const char *left, const char *right);
bool wt_url_is_loopback(const char *url);

/* url from its path on if it has base's origin, else all of it. Borrowed from url. */
const char *wt_url_shorten(const char *url, const char *base);

/* Whether url contains part, as it is or decoded. A match that begins in another address which url
 * only carries, as in "/login?next=/cart", does not count. */
bool wt_url_is_at(const char *url, const char *part);
