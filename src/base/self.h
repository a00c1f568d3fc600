/* base/self.h: what a person or an agent types to run this program. */
#pragma once
#include <glib.h>

/* The link that npm made to this program, if it is a dependency of a project around the working
 * folder; else NULL. Lent. */
const char *wt_self_get_npm_link(void);

/* "web-tester", or the npx command for a project's dependency. Its words need no quotes. Lent. */
const char *wt_self_get_command(void);

/* text with that command wherever "web-tester" begins a line or a span of code. The caller frees.
 */
char *wt_self_respell(const char *text);
