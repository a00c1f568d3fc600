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

/* How far a run can still go. It only moves down this list; see wt_run_degrade. */
typedef enum {
    WT_RUN_GOING,
    WT_RUN_STOPPED, /* a step failed, so later ones are skipped */
    WT_RUN_ABORTED, /* the same, for a cause that is reported elsewhere, such as a build error */
    WT_RUN_NO_PAGE, /* nothing loaded, or the tab or the browser died */
    WT_RUN_FROZEN,  /* a script had to be ended, so all further waits are short */
} WtRunState;

struct WtRun {
    WtEngine *engine;
    const WtFlow *flow;
    const WtRunOptions *options;
    GPtrArray *devices; /* those of the flow */
    WtDevice device;    /* borrows its strings */
    cJSON *surroundings;
    WtPolicy *policy;
    char *folder;
    char *url;
    double began_ms;
    WtRunState state;
    WtDraft *draft;
    cJSON *result;                   /* the draft's JSON */
    char *initial_html, *final_html; /* unmasked until they are written */
    GHashTable *states;              /* by feature */

    WtContext *context;
    WtPage *page;
    GPtrArray *visited_tabs;
    GHashTable *identities; /* each one's tab, by name */
    char *identity;
    cJSON *storage;
    const char *probe_folder;

    const WtStep *step; /* as typed, while it runs */
    cJSON *entry;
    int step_number;   /* the latest that began; 0 is the first load */
    int acting_step;   /* the latest that did something to the page, and did not just wait */
    int earlier_steps; /* those of earlier parts, after which its pictures are numbered */
    int url_changes;   /* the tab's, before the latest step that acts or navigates */
    bool typed_secret;
    bool step_has_secret;
    WtElement target; /* of the current step, if it has a frame */
    char *cover;      /* what lay over the current step's element when it gave up */

    GHashTable *captures;
    char *unique;
    cJSON *passwords;
    bool findings_waived;

    struct WtConsole *console;
    struct WtTraffic *traffic;
    struct WtDeep *deep;
    struct WtDownloads *downloads;
    struct WtRecording *recording;
    struct WtParts *parts; /* NULL unless it is performed in parts */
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
    return !wt_run_is_errand(run) && wt_args_has(run->engine->args, name);
}

/* engine.c */
WtPolicy *wt_engine_make_policy(const WtEngine *engine, const WtFlow *flow, bool is_errand,
                                GError **error);

/* run.c */
void wt_run_begin_draft(WtRun *run);

/* The flow's main steps and its expectations, on the page as it is. */
void wt_run_perform_main(WtRun *run);

/* Wraps up, judges and seals the draft. There is a result even if a feature has set its error. */
WtResult *wt_run_conclude(WtRun *run, GError **feature_error);

/* parts.c */
struct WtParts *wt_parts_new(const WtRun *run);
void wt_parts_free(struct WtParts *parts);
void wt_parts_keep_what_passed(WtRun *run);
void wt_parts_begin_closing(WtRun *run);

/* Whether the picture after a step that passed is left until the part's result has been given. */
bool wt_parts_defers_picture(const WtRun *run, const WtStep *step);

/* Takes over the last part's result, and returns that of the whole run. */
WtResult *wt_parts_join(WtRun *run, WtResult *last);

/* perform.c */
void wt_run_load(WtRun *run);
void wt_run_phase(WtRun *run, WtPhase phase);

/* Makes a raw error fit to show, and notes what it means for the rest of the run. */
void wt_run_diagnose(WtRun *run, GError **error);

/* findings.c */
bool wt_run_has_problem(const WtRun *run, WtCause cause);

/* state.c */
void wt_run_degrade(WtRun *run, WtRunState state);

/* Whether the tab shows the flow's page, if perhaps one whose script had to be ended. */
bool wt_run_has_page(const WtRun *run);
void wt_run_set_page(WtRun *run, WtPage *page);

/* variables.c */
bool wt_run_expand_fields(WtRun *run, cJSON *fields, GError **error);

/* Whether each secret that flow needs is set. Its likely passwords are masked from now on. */
bool wt_variables_check(WtEngine *engine, const WtFlow *flow, GError **error);

/* Has the passwords and tokens among the members of a JSON text masked. text may be NULL. */
void wt_variables_mask_json(const char *text, bool is_reply);

/* text with the values that only this run knew, for a reader. The caller frees. */
char *wt_run_fill_captures(WtRun *run, const char *text);

/* origins.c: moves the addresses in texts from their journey's appOrigin to the base URL. step may
 * be NULL. */
void wt_run_follow_base_url(const WtRun *run, const WtStep *step, cJSON *texts);
void wt_run_warn_of_unused_base_url(WtRun *run);

/* origins.c: refuses to hand a secret of the current step to url's origin, unless that is trusted.
 */
bool wt_run_check_secret(WtRun *run, const char *url, GError **error);

/* look_ahead.c: the page is of no more use afterwards. */
void wt_run_look_ahead(WtRun *run);

/* verdict.c */
void wt_run_check_overflow(WtRun *run);
void wt_run_report_overflow(WtRun *run);
void wt_run_judge(WtRun *run);
