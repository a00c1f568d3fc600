/* report/html.h: the pages of a run and of a suite. Any thread. */
#pragma once
#include "base/json.h"

/* Writes folder/report.html, with every picture and video in folder that result names inside it.
 * templates/report/extend.js says how a feature adds to the page. */
bool wt_html_write_report(const cJSON *result, const char *folder, GError **error);

/* The same under another name in that folder. */
bool wt_html_write_run(const cJSON *result, const char *path, GError **error);

/* Writes a finished suite's page, with a thumbnail of each entry's picture. Its modules are in
 * templates/suite/, where a feature adds to it through templates/shared/sections.js. */
bool wt_html_write_suite(const cJSON *suite, const char *path, GError **error);
