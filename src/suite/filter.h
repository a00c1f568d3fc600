/* suite/filter.h: --filter and --exclude. Read-only once made, so threads may share it. */
#pragma once
#include "base/options.h"

typedef struct WtPageFilter WtPageFilter;

WtPageFilter *wt_page_filter_new(const WtArgs *args, GError **error);
void wt_page_filter_free(WtPageFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtPageFilter, wt_page_filter_free)

/* Whether some --filter, if there is one, and no --exclude matches the full URL's path and query.
 */
bool wt_page_filter_keeps(const WtPageFilter *filter, const char *url);
