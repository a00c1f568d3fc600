/* report/html.h: a run's report.html. Any thread. */
#pragma once
#include "base/json.h"

/* Writes folder/report.html, with every picture and video in folder that result names inside it.
 * templates/report/extend.js says how a feature adds to the page. */
bool wt_html_write_report(const cJSON *result, const char *folder, GError **error);
