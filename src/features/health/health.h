/* features/health/health.h: pages checked at several sizes for faults that no assertion was written
 * for. docs/health.md lists the checks and the JSON's fields. */
#pragma once
#include "suite/pages.h"

/* Only urls is needed. All members are borrowed, and lists end with NULL. */
typedef struct {
    const char *const *urls;      /* as typed */
    const char *const *viewports; /* names or WIDTHxHEIGHT; without any, the five usual sizes */
    const char *fail_on;          /* "high" (the default), "medium" or "never" */
    bool new_only;
    int concurrency;          /* tabs at once */
    const char *folder;       /* for health.json and health.html; else a new runs/health-ID */
    const WtPageList *choice; /* how urls were chosen, for its warnings */
    const WtRerun *rerun;     /* the command that repeats it */
} WtHealthRequest;

/* Writes health.json and health.html in its runDir, and returns the result, which the caller frees.
 * NULL is a wrong call, a browser that failed, or a file that could not be written. */
WtResult *wt_health_run(WtEngine *engine, const WtHealthRequest *request, GError **error);

/* The `health` of an impact rule is {urls[], viewports[]?, failOn?, newOnly?}. */
extern const WtField wt_health_rule_fields[];

/* wt_health_run for such an object, once it has passed those fields. folder may be NULL. */
WtResult *wt_health_run_rule(WtEngine *engine, const cJSON *rule, const char *folder,
                             GError **error);
