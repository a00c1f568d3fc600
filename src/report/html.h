/* report/html.h: the pages of a run and of a suite. Any thread. */
#pragma once
#include "result/result.h"

/* Writes report.html in the run's folder, with every picture and video that result names inside it.
 * templates/report/extend.js says how a feature adds to the page. */
bool wt_html_write_report(const WtResult *result, GError **error);

/* The same under another name in that folder. */
bool wt_html_write_run(const WtResult *sealed, const char *path, GError **error);

/* The same as the page of `runs diff`, which is about the result's `comparison`. */
bool wt_html_write_diff(const WtResult *sealed, const char *path, GError **error);

/* Writes a finished suite's page, with a thumbnail of each entry's picture. Its modules are in
 * templates/suite/, where a feature adds to it through templates/shared/sections.js. */
bool wt_html_write_suite(const WtResult *sealed, const char *path, GError **error);
