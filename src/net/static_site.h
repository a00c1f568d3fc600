/* net/static_site.h: which file of a folder, and which part of it, answers a request. Any thread.
 */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* The real path of the file for a decoded URL path, or NULL; the caller frees. root is a real
 * path. Tries PATH, PATH.html and PATH/index.html, and sets *add_slash if the last answered for a
 * path that does not end in "/". Never a dotfile or a file outside root, even through a link. */
char *wt_static_site_find(const char *root, const char *path, bool *add_slash);

/* Static. */
const char *wt_static_site_content_type(const char *path);

/* Applies a Range header, which may be NULL, to a file's size. Returns 200, 206 or 416, and the
 * bytes to send: from *start up to *end. */
int wt_static_site_range(const char *header, gint64 size, gint64 *start, gint64 *end);
