/* features/verify/leads.h: which pages and controls are likely to lead to the goals.
 *
 * From each goal it follows the names in the source back to their users: from a function to the
 * component that calls it, to the page that shows that, to the link that names the page. The words
 * around those places then score what a page offers. A score only orders the search, and proves
 * nothing. It runs from 0 to about 100. */
#pragma once
#include "features/verify/goals.h"
#include "features/verify/sources.h"

typedef struct WtLeads WtLeads;

/* Follows the goals that are not done. sources, of WtSourceFile, must outlive it. */
WtLeads *wt_leads_new(const GPtrArray *sources, const WtGoals *goals);
void wt_leads_free(WtLeads *leads);

/* For a page's path and query. */
double wt_leads_score_address(const WtLeads *leads, const char *path);

/* For a control's label, id or name, as the source might spell it. */
double wt_leads_score_label(const WtLeads *leads, const char *label);

/* For the text of a listener, or the name of a component. */
double wt_leads_score_code(const WtLeads *leads, const char *code);

/* For the file that made an element, by a path that may have more or fewer folders. */
double wt_leads_score_file(const WtLeads *leads, const char *path);

/* The paths that the browser's router declares near those places. They are strings. */
const GPtrArray *wt_leads_get_addresses(const WtLeads *leads);
