/* run/internal.h: the state that the engine's own files share. */
#pragma once
#include "base/list.h"
#include "base/text.h"
#include "browser/network.h"
#include "run/feature.h"

struct WtEngine {
    const WtArgs *args;
    WtProject *project;
    struct WtStaticServer *server;
    WtTimeouts timeouts;
    cJSON *headers;
    GHashTable *states; /* by feature */
    struct WtTabs *tabs;
};

struct WtRun {
    WtEngine *engine;
    const WtFlow *flow;
    const WtRunOptions *options;
    WtDevice device; /* borrows its strings */
    WtPolicy *policy;
    char *folder;
    char *url;
    cJSON *result;
    GHashTable *states;

    WtContext *context;
    WtPage *page;
    GPtrArray *visited_tabs;
    GHashTable *identities; /* each one's tab, by name */
    char *identity;
    cJSON *storage;

    const WtStep *step; /* as typed, while it runs */
    cJSON *entry;
    int step_number;  /* the latest that began; 0 is the first load */
    int url_changes;  /* the tab's, before the latest step that acts or navigates */
    bool stopped;     /* later steps are skipped */
    bool aborted;     /* for a cause that is reported elsewhere */
    bool unreachable; /* there is no page to judge */
    bool frozen;
    bool typed_secret;
    bool step_has_secret;
    WtElement target; /* of the current step, if it has a frame */

    GHashTable *captures;
    char *unique;
    cJSON *passwords;

    struct WtProblems *findings;
    struct WtConsole *console;
    struct WtTraffic *traffic;
    struct WtDeep *deep;
    struct WtDownloads *downloads;
    struct WtRecording *recording;
};

/* registry.c: every `const WtFeature *`, in order. */
const GPtrArray *wt_features_get(void);

/* Calls a hook that returns nothing, on each feature that has it. */
#define WT_TELL_FEATURES(hook, ...)                                                                \
    WT_EACH(const WtFeature, feature, wt_features_get())                                           \
        if (feature->hook)                                                                         \
    feature->hook(__VA_ARGS__)

static inline bool wt_run_has_flag(const WtRun *run, const char *name)
{
    return !run->options->aside && wt_args_has(run->engine->args, name);
}

/* engine.c */
WtPolicy *wt_engine_make_policy(const WtEngine *engine, const WtFlow *flow, bool aside,
                                GError **error);

/* perform.c */
void wt_run_load(WtRun *run);
void wt_run_phase(WtRun *run, WtPhase phase);

/* Makes a raw error fit to show, and notes what it means for the rest of the run. */
void wt_run_diagnose(WtRun *run, GError **error);

/* Makes a diagnosed error a problem of that kind, unless its cause is one already. Its first line
 * follows subject, which may be NULL, and the others are details. */
void wt_run_fail_with(WtRun *run, const char *kind, const char *subject, const GError *error);

/* state.c */
void wt_run_set_page(WtRun *run, WtPage *page);

/* variables.c */
bool wt_run_expand_fields(WtRun *run, cJSON *fields, GError **error);
bool wt_variables_check(WtEngine *engine, const char *text, GError **error);
char *wt_variables_expand_settings(const WtProject *project, const char *text, GError **error);

/* text with the values that only this run knew, for a reader. The caller frees. */
char *wt_run_fill_captures(WtRun *run, const char *text);

/* Refuses to hand a secret of the current step to url's origin, unless that is trusted. */
bool wt_run_check_secret(WtRun *run, const char *url, GError **error);

/* verdict.c */
void wt_run_check_overflow(WtRun *run);
void wt_run_report_overflow(WtRun *run);
void wt_run_judge(WtRun *run);
int wt_result_count_problems(const cJSON *result, const char *kind);
