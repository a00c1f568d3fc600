/* features/map/routes.h: crawled pages, classified and folded by route. */
#pragma once
#include "base/json.h"

/* home, list, detail, form, auth, search, content or error. home is the URL of the site's root. */
const char *wt_map_classify(const cJSON *page, const char *home);

/* {template, type, count, representative, url, pack?, ok, paths[]} for each template of the
 * classified pages, in the order of those types. The caller frees. */
cJSON *wt_map_group(const cJSON *pages);
