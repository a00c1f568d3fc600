/* features/export/spec.h: a Playwright spec while it is written, and what its placeholders mean. */
#pragma once
#include "features/export/typescript.h"
#include "run/run.h"

typedef struct {
    const WtProject *project;
    const WtFlow *flow;
    const WtPolicy *policy;
    const cJSON *surroundings;
    WtTimeouts limits;
    WtScope scope;
    GString *code;
    GString *refused;
    int depth;
    const char *account; /* whose credentials the placeholders mean */
    GHashTable *captures;
    GHashTable *replies;
    const WtFlow *current;  /* the flow whose steps are being written: its own, or a login */
    const cJSON *use_scope; /* of the current step; see flow/vars.h */
    int var_depth;
    GHashTable *people; /* those that have a tab */
    double waits_ms;
    bool left_first_tab;
    bool acted; /* since the page last settled */
} WtSpec;

/* Appends lines of code, indented by their braces. */
void wt_spec_add(WtSpec *spec, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Notes why the step or setting in text cannot be exported. */
void wt_spec_refuse(WtSpec *spec, const char *text, const char *reason);

/* For WtScope, with the spec as its data. */
char *wt_spec_resolve(const char *name, void *data);
const char *wt_spec_get_app_origin(void *data);

/* "function('text')". The caller frees. */
char *wt_ts_call(const char *function, const char *text);
