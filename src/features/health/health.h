/* features/health/health.h: pages checked at several sizes for faults that no assertion was written
 * for. docs/health.md lists the checks and the JSON's fields. */
#pragma once
#include "run/engine.h"

/* Only urls is needed. All members are borrowed, and lists end with NULL. */
typedef struct {
    const char *const *urls;      /* as typed */
    const char *const *viewports; /* names or WIDTHxHEIGHT; without any, the five usual sizes */
    const char *fail_on;          /* "high" (the default), "medium" or "never" */
    bool new_only;
    int concurrency;       /* tabs at once */
    const char *folder;    /* for health.json and health.html; else a new runs/health-ID */
    const cJSON *warnings; /* about the choice of pages, in a run's form */
} WtHealthRequest;

/* Returns health.json, masked and written, which the caller frees. Like a run's result it has `ok`,
 * `interrupted`, `durationMs`, `runDir`, `problems` (what failed it) and `warnings`, so
 * wt_suite_record takes it; its page is health.html in runDir. NULL is a wrong call, no browser,
 * or a file that could not be written. */
cJSON *wt_health_run(WtEngine *engine, const WtHealthRequest *request, GError **error);

/* The `health` of an impact rule is {urls[], viewports[]?, failOn?, newOnly?}. */
extern const WtField wt_health_rule_fields[];

/* wt_health_run for such an object, once it has passed those fields. folder may be NULL. */
cJSON *wt_health_run_rule(WtEngine *engine, const cJSON *rule, const char *folder, GError **error);
