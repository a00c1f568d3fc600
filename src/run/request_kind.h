/* run/request_kind.h: which failed requests mean that the app itself is broken. */
#pragma once
#include "browser/network.h"
#include "run/run.h"

/* Whether url has a path that a hosting platform or a dev server adds to any app. */
bool wt_url_belongs_to_platform(const char *url);

/* Whether a request with this method may change the server's data. */
bool wt_method_writes(const char *method);

/* Whether url is served by the app, and not by a third party or by the app's host. */
bool wt_run_owns_url(const WtRun *run, const char *url);

/* For a 4xx or a failed request: missing code, a lost write, or else kind itself. */
WtKind wt_request_narrow_kind(const WtRun *run, const WtRequest *request, WtKind kind);
