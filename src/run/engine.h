/* run/engine.h: a flow goes in, a result comes out. One engine serves one command. Any thread. */
#pragma once
#include "base/options.h"
#include "flow/device.h"
#include "flow/flow.h"
#include "project/project.h"

typedef struct WtEngine WtEngine;
struct WtFeature;

/* The flags of every command that runs flows: --base-url aside, --serve, --device, --viewport,
 * --fail-on, --allow, --header, --headed, --cdp, --grid and so on. */
extern const WtOption wt_engine_options[];

/* Those of commands that run one flow with its evidence: --step, --steps-file, --expect,
 * --persist, --quick, --no-video, --html, --storage, --deep, --keep-going and so on. */
extern const WtOption wt_flow_options[];

/* At start-up only: registers the built-in steps and expectations, and the given features. */
void wt_engine_set_up(const struct WtFeature *const *given);

/* Adds the engine's and the features' tables of flags to an array of `const WtOption *` tables. */
void wt_engine_list_option_tables(GPtrArray *tables);

/* Opens the project, checks the flags and starts --serve. args must outlive it. The browser starts
 * with the first run, and again after a crash. */
WtEngine *wt_engine_new(const WtArgs *args, GError **error);
void wt_engine_free(WtEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtEngine, wt_engine_free)

const WtProject *wt_engine_get_project(const WtEngine *engine);
const WtArgs *wt_engine_get_args(const WtEngine *engine);

/* The project's, or with --serve that server's. */
const char *wt_engine_get_base_url(const WtEngine *engine);

/* The full URL of a target as typed: a path, a URL, "localhost:5173/cart" or a local HTML file. */
char *wt_engine_resolve(WtEngine *engine, const char *target, GError **error);

/* Every WtDevice that --device (a comma list) and --viewport ask for; else the flow's (flow may be
 * NULL), the config's or the desktop. The caller frees the array. */
GPtrArray *wt_engine_list_devices(const WtEngine *engine, const WtFlow *flow, GError **error);

/* Adds the call's --step, --steps-file, --expect and --persist to flow. */
bool wt_flow_apply_args(WtFlow *flow, const WtArgs *args, GError **error);

/* The call as a shell command, masked. The caller frees. */
char *wt_args_to_command(const WtArgs *args);

/* Appends one flag to such a command. */
void wt_flag_append(GString *command, const WtFlag *flag);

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

/* Any member may be left out. All are borrowed for the run. */
typedef struct {
    WtEvidence evidence;
    /* Where files go; made if need be. Without it, a run with any evidence gets a new folder. */
    const char *folder;
    /* One picture of the end, as result.final.screenshot: NAME.jpg, or NAME.png on a failure. */
    const char *picture;
    const WtDevice *device; /* else the first of wt_engine_list_devices */
    const char *rerun;      /* else the command line of this process */
    /* Takes an earlier run's tab, wiped of all state, if one is idle. For many short runs. */
    bool reuse_tab;
    /* A chore such as a login or a probe: the call's --fail-on and --keep-going do not apply, and
     * features that compare, learn or save should leave it alone. */
    bool aside;
    /* One of a suite's journeys or a sweep's pages: what holds only for all of them together, such
     * as a changed line that none ran, is left to wt_engine_finish_suite. */
    bool in_suite;
    bool blank; /* loads nothing: visit gets a blank tab, with the login and the headers */
    /* Runs once the tab is open, before anything loads. */
    void (*prepare)(WtRun *run, void *data);
    /* Runs on the quiet page after the expectations, if the page could be reached. An error fails
     * the run. */
    bool (*visit)(WtRun *run, void *data, GError **error);
    void *data;
} WtRunOptions;

/* Returns the masked result, which the caller frees: `ok` is its verdict, `status` the main
 * document's, and `runDir` its folder. A run that is interrupted, or whose browser dies, has a
 * result too. NULL is a wrong call, no browser, or evidence that could not be written. */
cJSON *wt_engine_run(WtEngine *engine, const WtFlow *flow, const WtRunOptions *options,
                     GError **error);

/* Lets the features add to a suite's JSON (wt_suite_get_json), before wt_suite_finish. */
void wt_engine_finish_suite(WtEngine *engine, cJSON *suite);

/* The exit status that a result means. */
WtExit wt_result_exit_status(const cJSON *result);
