/* features/compare/facts.h: what differs between two runs, pictures aside. Any thread. The caller
 * frees. */
#pragma once
#include "base/json.h"

/* {new[], fixed[]} of {kind, message}, from two results: page and console errors, failed steps
 * and expectations, and any other problem that is not just a request's status. An error counts as
 * fixed only if the later run got as far. */
cJSON *wt_facts_compare_errors(const cJSON *before, const cJSON *after);

/* [{request, before, after}]: each one's statuses, or null where it was not made. */
cJSON *wt_facts_compare_requests(const cJSON *before, const cJSON *after);

/* [{element, before?, after?}], from two inventories (features/compare/inventory.h). */
cJSON *wt_facts_compare_text(const cJSON *before, const cJSON *after);
