/* flow/route.h: what an address tells about its page. Any thread. The caller frees each `char *`.
 *
 * A fragment that starts with "/" or "!" is a single-page app's route, and counts as path. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* A full URL that a site gave, as one word that is safe in a flow, a preset and a terminal: no
 * space, control code, placeholder, user name or plain fragment. NULL unless it is http(s). */
char *wt_route_clean(const char *url);

/* A full URL's path, query and fragment. Borrowed from url. */
const char *wt_route_path(const char *url);

/* url may be a path in all that follow. */

/* The path with no query or last slash, and ":id" for each segment that names a record. */
char *wt_route_template(const char *url);

/* Whether url is start or lies below it. Both are full URLs. */
bool wt_route_is_within(const char *url, const char *start);

/* Whether a whole segment of the path is one of names, such as "login|sign-in", in any case. */
bool wt_route_has_segment(const char *url, const char *names);

#define WT_ROUTE_SIGN_IN "login|log-in|log_in|signin|sign-in|sign_in"
#define WT_ROUTE_SIGN_UP "signup|sign-up|sign_up|register"

/* Whether asking for url ended on a sign-in page that was not asked for. */
bool wt_route_met_sign_in(const char *url, const char *final_url);

/* Whether it ends as a picture, an archive, a feed and so on do. */
bool wt_route_is_file(const char *url);

/* Whether to open url, or a link or button with that label, might sign out or destroy data. */
bool wt_route_is_risky(const char *url);
bool wt_route_label_is_risky(const char *label);

/* Whether an address or a label is about signing out. */
bool wt_route_signs_out(const char *text);

/* Whether it might change anything at all: those, and such as /orders/7/refund or "Approve". */
bool wt_route_is_command(const char *url);
bool wt_route_label_is_command(const char *label);

/* Whether a link looks like a page to read, and so may be opened unasked: it has no nonce, token or
 * signature, and neither its address nor its label, which may be NULL, is a command. */
bool wt_route_is_page_link(const char *url, const char *label);

/* Whether label is the name of the page at url, as "Pricing" is of /pricing. Such a link shows that
 * another one to it, such as "Buy now", only leads there. */
bool wt_route_is_named_by(const char *url, const char *label);
