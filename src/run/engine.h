/* run/engine.h: a flow goes in, a result comes out. One engine serves one command. Any thread. */
#pragma once
#include "base/options.h"
#include "flow/device.h"
#include "flow/flow.h"
#include "project/project.h"
#include "result/result.h"

typedef struct WtEngine WtEngine;
struct WtFeature;

/* The flags of every command that runs flows: --base-url aside, --serve, --device, --viewport,
 * --fail-on, --allow, --header, --headed, --cdp, --grid and so on. */
extern const WtOption wt_engine_options[];

/* Those of commands that run one flow with its evidence: --step, --steps-file, --expect,
 * --persist, --quick, --no-video, --html, --storage, --deep, --keep-going and so on. */
extern const WtOption wt_flow_options[];

/* At start-up only: registers the built-in steps and expectations, and the given features, whose
 * hooks will run in that order. */
void wt_engine_set_up(const struct WtFeature *const *given);

/* Adds the engine's and the features' tables of flags to an array of `const WtOption *` tables. */
void wt_engine_list_option_tables(GPtrArray *tables);

/* Opens the project, checks the flags and starts --serve. args must outlive it. The browser starts
 * with the first run, and again after a crash. */
WtEngine *wt_engine_new(const WtArgs *args, GError **error);
void wt_engine_free(WtEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtEngine, wt_engine_free)

/* Between the parts of a run: takes the flags and the time limits of another call. Only flags that
 * are read as a run goes take effect. Both these args and the first must outlive their use. */
bool wt_engine_set_args(WtEngine *engine, const WtArgs *args, GError **error);

const WtProject *wt_engine_get_project(const WtEngine *engine);
const WtArgs *wt_engine_get_args(const WtEngine *engine);

/* The project's, or with --serve that server's. */
const char *wt_engine_get_base_url(const WtEngine *engine);

/* Whether the call or the project has said where the app is. A default or config.ini has not. */
bool wt_engine_has_own_base_url(const WtEngine *engine);

/* The full URL of a target as typed: a path, a URL, "localhost:5173/cart" or a local HTML file. */
char *wt_engine_resolve(WtEngine *engine, const char *target, GError **error);

/* Every WtDevice that --device (a comma list) and --viewport ask for; else the flow's (flow may be
 * NULL), the config's or the desktop. The caller frees the array. */
GPtrArray *wt_engine_list_devices(const WtEngine *engine, const WtFlow *flow, GError **error);

/* The names of the kinds that fail a flow with no rules of its own. The caller frees. */
cJSON *wt_engine_list_failing_kinds(const WtEngine *engine);

/* Adds the call's --step, --steps-file, --expect, --var and --persist to flow. */
bool wt_flow_apply_args(WtFlow *flow, const WtArgs *args, GError **error);

/* Finds what would make flow a wrong call, such as an unset secret, with no browser. Each run does
 * this too; a suite does it first for all its flows. */
bool wt_engine_check(WtEngine *engine, const WtFlow *flow, GError **error);

typedef enum {
    WT_EVIDENCE_FILES = 1 << 0,      /* result.json, console.json and network.json */
    WT_EVIDENCE_PICTURES = 1 << 1,   /* initial, final and each step's */
    WT_EVIDENCE_FULL_PAGES = 1 << 2, /* initial-full and final-full */
    WT_EVIDENCE_VIDEO = 1 << 3,
    WT_EVIDENCE_VIDEO_ON_FAILURE = 1 << 4, /* recorded, and dropped after a pass */
    WT_EVIDENCE_HTML = 1 << 5,
} WtEvidence;

/* What --quick, --no-quick, --no-video and --html ask for. */
WtEvidence wt_evidence_from_args(const WtArgs *args, bool quick_by_default);

/* What a run is for. run/run.h has the questions that features ask about it. */
typedef enum {
    WT_PURPOSE_FLOW,          /* a command's own flow: inspect, or one journey */
    WT_PURPOSE_SUITE_JOURNEY, /* one journey of several */
    WT_PURPOSE_SWEEP_PAGE,
    WT_PURPOSE_TRIAL,      /* a page and steps that verify chose */
    WT_PURPOSE_AUDIT,      /* a page that is loaded for health's checks */
    WT_PURPOSE_CRAWL_PAGE, /* a page that is loaded for its links */
    WT_PURPOSE_ERRAND,     /* a login, a probe or a second timing, on behalf of another run */
    WT_PURPOSE_FETCH,      /* loads nothing: a blank tab with the login and the headers */
    WT_PURPOSE_RECORDING,  /* a person drives the page, and their steps join the flow */
} WtPurpose;

/* Any member may be left out. All are borrowed for the run. */
typedef struct {
    WtPurpose purpose;
    WtEvidence evidence;
    /* Where files go; made if need be. Without it, a run with any evidence gets a new folder. */
    const char *folder;
    /* One picture of the end, as result.final.screenshot: NAME.jpg, or NAME.png on a failure. */
    const char *picture;
    const WtDevice *device; /* else the first of wt_engine_list_devices */
    const WtRerun *rerun;   /* else the whole call */
    const cJSON *storage;   /* cookies and storage to start with (see browser/storage.h) */
    /* Its timers are not run ahead at the end, to find late errors. */
    bool keeps_clock;
    bool in_parts; /* see run/parts.h */
    int action_ms; /* a shorter limit for each step of input; 0 leaves the usual one */
    /* Runs once the tab is open, before anything loads. */
    void (*prepare)(WtRun *run, void *data);
    /* Runs before the steps of each later part, once the features have resumed. */
    void (*resumed)(WtRun *run, void *data);
    /* Runs on the quiet page after the expectations, if the page could be reached. An error fails
     * the run. */
    bool (*visit)(WtRun *run, void *data, GError **error);
    /* Runs last, just before the result is sealed. It may add members and warnings. */
    void (*judged)(WtRun *run, void *data);
    void *data;
} WtRunOptions;

/* A run has three parts, all on one thread. flow and options must outlive it. */

/* Starts the browser and the features, and opens a blank tab. NULL is a wrong call, or no browser.
 * Where the app is at fault, as when it refuses a login, there is a run that has failed. */
WtRun *wt_run_open(WtEngine *engine, const WtFlow *flow, const WtRunOptions *options,
                   GError **error);

/* Loads the flow's URL, does its steps and judges its expectations. */
void wt_run_perform(WtRun *run);

/* Does the `after` steps, gathers the evidence, seals and writes the result, and frees run. One
 * that was interrupted, or whose browser died, has a result too; NULL is evidence that could not be
 * written. The caller frees. */
WtResult *wt_run_close(WtRun *run, GError **error);

/* All three. */
WtResult *wt_engine_run(WtEngine *engine, const WtFlow *flow, const WtRunOptions *options,
                        GError **error);

/* Lets the features add to a suite's draft (wt_suite_get_draft), before wt_suite_seal. */
void wt_engine_finish_suite(WtEngine *engine, WtDraft *suite);
