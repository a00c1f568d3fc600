#include "features/lines/seen.h"

#include "base/mask.h"
#include "base/url.h"
#include "features/lines/client.h"
#include "project/journey.h"
#include "source/memory.h"
#include "source/tally.h"

#define FINDING_LIMIT 50

void wt_seen_init(WtSeen *seen, const WtEngine *engine, WtChanges *changes)
{
    *seen = (WtSeen){ wt_engine_get_project(engine), wt_coverage_new(changes),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), false };
}

void wt_seen_clear(WtSeen *seen)
{
    g_clear_pointer(&seen->coverage, wt_coverage_free);
    g_clear_pointer(&seen->neighbours, g_hash_table_unref);
}

static bool is_client(const WtChange *change, void *data)
{
    const WtSeen *seen = data;
    return seen->local && wt_client_is_known(seen->neighbours, seen->project,
                                             seen->coverage->changes, change->path);
}

cJSON *wt_seen_add_tally(const WtRepo *repo, WtSeen *seen, cJSON *owner)
{
    cJSON *tally = repo->changes ? wt_tally(seen->coverage, repo->base, is_client, seen) : NULL;
    cJSON *findings = wt_tally_list_findings(tally);
    if (wt_json_first(wt_json_get(tally, "files")))
        wt_json_set(owner, "{changes:%J}", tally);
    else
        cJSON_Delete(tally);
    while (cJSON_GetArraySize(findings) > FINDING_LIMIT)
        cJSON_DeleteItemFromArray(findings, FINDING_LIMIT);
    return findings;
}

void wt_seen_learn(const WtSeen *seen, const WtRepo *repo, WtRun *run)
{
    const WtFlow *flow = wt_run_get_flow(run);
    bool passed = wt_json_true(wt_run_get_result(run), "ok");
    const WtArgs *args = wt_engine_get_args(wt_run_get_engine(run));
    const char *saved = wt_run_is_in_suite(run) ? NULL : wt_args_string(args, "save-journey");
    g_autofree char *path = saved ? wt_journey_path(seen->project, saved, NULL) : NULL;
    g_autofree char *journey = path ? wt_journey_name_of(path) : g_strdup(flow->name);
    /* A URL that holds a secret is not written down, and a page with steps cannot be replayed. */
    if (saved ? !passed : !journey && (wt_mask_finds(flow->url) || flow->steps->len))
        return;
    /* With other values, or one row alone, it may run other code than a later replay would. */
    if (!saved && (wt_json_get(flow->extra, "given") ||
                   wt_args_has(wt_engine_get_args(wt_run_get_engine(run)), "example")))
        return;
    g_autoptr(cJSON) known = journey ? wt_json_new("{journey:%s,example?:%j}", journey,
                                                   wt_json_get(flow->extra, "example"))
                                     : wt_json_new("{url:%s}", flow->url);
    g_autoptr(GError) error = NULL;
    /* A full URL names this worktree's server, and is of no use to another. */
    const WtChanges *changes = repo->changes;
    bool shares = changes && !changes->files->len && (journey || !wt_url_is_absolute(flow->url));
    if (!wt_memory_write(seen->project, known, passed, shares ? changes->commit : NULL,
                         seen->coverage, &error))
        wt_run_warn(run, "changes", "impact could not learn from this run: %s", error->message);
}
