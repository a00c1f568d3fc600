/* A run's parts, its purpose and state, and its current tab. */
#include "base/mask.h"
#include "browser/storage.h"
#include "run/before.h"
#include "run/evidence.h"
#include "run/internal.h"

#define FROZEN_WRAP_UP_MS 1500
#define WRAP_UP_MS 10000

WtEngine *wt_run_get_engine(const WtRun *run)
{
    return run->engine;
}

const WtFlow *wt_run_get_flow(const WtRun *run)
{
    return run->flow;
}

const WtRunOptions *wt_run_get_options(const WtRun *run)
{
    return run->options;
}

const WtDevice *wt_run_get_device(const WtRun *run)
{
    return &run->device;
}

const cJSON *wt_run_get_surroundings(const WtRun *run)
{
    return run->surroundings;
}

const WtTimeouts *wt_run_get_timeouts(const WtRun *run)
{
    return &run->engine->timeouts;
}

const char *wt_run_get_folder(const WtRun *run)
{
    return run->folder;
}

const char *wt_run_get_url(const WtRun *run)
{
    return run->url;
}

WtContext *wt_run_get_context(const WtRun *run)
{
    return run->context;
}

static const struct {
    bool errand, in_suite, users_flow, shares_tab;
} purposes[] = {
    [WT_PURPOSE_FLOW] = { .users_flow = true },
    [WT_PURPOSE_SUITE_JOURNEY] = { .users_flow = true, .in_suite = true },
    [WT_PURPOSE_SWEEP_PAGE] = { .users_flow = true, .in_suite = true, .shares_tab = true },
    [WT_PURPOSE_TRIAL] = { .users_flow = true },
    [WT_PURPOSE_AUDIT] = { .shares_tab = false }, /* its cache is empty, as on a first visit */
    [WT_PURPOSE_CRAWL_PAGE] = { .errand = true, .shares_tab = true },
    [WT_PURPOSE_ERRAND] = { .errand = true },
    [WT_PURPOSE_FETCH] = { .errand = true, .shares_tab = true },
    [WT_PURPOSE_RECORDING] = { .users_flow = false }, /* its replay is the user's flow */
};

bool wt_run_is_errand(const WtRun *run)
{
    return purposes[run->options->purpose].errand;
}

bool wt_run_is_in_suite(const WtRun *run)
{
    return purposes[run->options->purpose].in_suite;
}

bool wt_run_is_users_flow(const WtRun *run)
{
    return purposes[run->options->purpose].users_flow;
}

bool wt_run_is_trial(const WtRun *run)
{
    return run->options->purpose == WT_PURPOSE_TRIAL;
}

bool wt_run_is_frozen(const WtRun *run)
{
    return run->state == WT_RUN_FROZEN;
}

bool wt_run_shares_tab(const WtRun *run)
{
    return purposes[run->options->purpose].shares_tab;
}

bool wt_run_loads_page(const WtRun *run)
{
    return run->options->purpose != WT_PURPOSE_FETCH;
}

void wt_run_degrade(WtRun *run, WtRunState state)
{
    run->state = MAX(run->state, state);
}

bool wt_run_has_page(const WtRun *run)
{
    return run->page && run->state != WT_RUN_NO_PAGE;
}

WtDraft *wt_run_get_draft(const WtRun *run)
{
    return run->draft;
}

cJSON *wt_run_get_result(const WtRun *run)
{
    return run->result;
}

cJSON *wt_run_get_entry(const WtRun *run)
{
    return run->entry;
}

WtDeadline wt_run_get_wrap_up_deadline(const WtRun *run)
{
    bool hurried = run->state == WT_RUN_FROZEN || wt_json_true(run->result, "interrupted");
    return wt_deadline_in(hurried ? FROZEN_WRAP_UP_MS
                                  : MAX(WRAP_UP_MS, run->engine->timeouts.step_ms));
}

void wt_run_set_page(WtRun *run, WtPage *page)
{
    run->page = page;
    g_ptr_array_add(run->visited_tabs, page);
    wt_recording_follow(run);
    wt_before_follow(run);
}

WtPage *wt_run_get_page(WtRun *run)
{
    /* A person whose tab closes is back at the one before it. */
    for (guint i = run->visited_tabs->len; run->page && run->page->closed && i > 0; i--) {
        WtPage *earlier = run->visited_tabs->pdata[i - 1];
        if (!earlier->closed && earlier->profile == run->page->profile)
            wt_run_set_page(run, earlier);
    }
    return run->page;
}

void wt_run_abort(WtRun *run, const char *why)
{
    wt_run_degrade(run, WT_RUN_ABORTED);
    if (run->entry)
        wt_context_abort(run->context, why);
}

void wt_run_waive_findings(WtRun *run)
{
    run->findings_waived = true;
}

void wt_run_add_password(WtRun *run, const char *value)
{
    wt_mask_add(value);
    wt_json_push(run->passwords, "{step:0,value:%s}", value);
}

void wt_run_set_storage(WtRun *run, const cJSON *state)
{
    cJSON_Delete(run->storage);
    run->storage = cJSON_Duplicate(state, true);
}

void wt_run_set_probe_folder(WtRun *run, const char *folder)
{
    run->probe_folder = folder;
}

const char *wt_run_get_probe_folder(const WtRun *run)
{
    return run->probe_folder;
}

bool wt_run_has_identity(const WtRun *run, const char *name)
{
    return g_str_equal(name, run->identity) || g_hash_table_contains(run->identities, name);
}

bool wt_run_switch_identity(WtRun *run, const char *name, const cJSON *state,
                            const WtDeadline *deadline, GError **error)
{
    g_hash_table_insert(run->identities, g_strdup(run->identity), wt_run_get_page(run));
    WtPage *page = g_hash_table_lookup(run->identities, name);
    if (!page && (!(page = wt_page_open(run->context, NULL, deadline, error)) ||
                  (state && !wt_storage_load(page, state, deadline, error))))
        return false;
    wt_text_set(&run->identity, name);
    wt_run_set_page(run, page);
    return true;
}
