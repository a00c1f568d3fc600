/* features/verify/writes.h: which requests may change an app's data. */
#pragma once
#include "browser/guard.h"

/* Whether it is anything but a plain read: another method than GET, unless it is a GraphQL query,
 * or an address that the crawl would take for a command. */
bool wt_outgoing_may_write(const WtOutgoing *request);
