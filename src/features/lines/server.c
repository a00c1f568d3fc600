#include "features/lines/server.h"

#include "base/list.h"
#include "base/url.h"
#include "server/reload.h"

#define ANSWER_MS 10000

struct WtServerSide {
    WtRepo *repo;
    WtScriptCache *cache;
    GMutex lock;
    GHashTable *awaited; /* origins */
};

WtServerSide *wt_server_side_new(WtRepo *repo)
{
    WtServerSide *side = g_new0(WtServerSide, 1);
    side->repo = repo;
    side->cache = wt_script_cache_new(repo->tree);
    side->awaited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&side->lock);
    return side;
}

void wt_server_side_free(WtServerSide *side)
{
    wt_script_cache_free(side->cache);
    g_hash_table_unref(side->awaited);
    g_mutex_clear(&side->lock);
    g_free(side);
}

void wt_server_side_forget(WtServerSide *side)
{
    wt_script_cache_free(side->cache);
    side->cache = wt_script_cache_new(side->repo->tree);
    g_hash_table_remove_all(side->awaited);
}

static bool names_node_reloader(const WtProject *project)
{
    g_autofree char *path = g_build_filename(wt_project_get_root(project), "package.json", NULL);
    g_autoptr(cJSON) package = wt_json_read(path, NULL);
    WT_JSON_EACH(script, wt_json_get(package, "scripts"))
        if (cJSON_IsString(script) &&
            g_regex_match_simple("nodemon|node-dev|\\b(node|tsx|bun|nest)\\b[^&|]*\\bwatch\\b",
                                 script->valuestring, 0, 0))
            return true;
    return false;
}

static WtEditTimes find_edit_times(WtRepo *repo, const WtProject *project)
{
    WtEditTimes edits = { 0 };
    wt_repo_await(repo, NULL);
    WT_EACH(const WtChange, change, repo->changes ? repo->changes->files : NULL) {
        double *latest = g_str_has_suffix(change->path, ".py")        ? &edits.python
                         : wt_file_may_run_on_server(change->path)    ? &edits.script
                         : wt_file_kind(change->path) == WT_FILE_PAGE ? &edits.template
                                                                      : NULL;
        if (latest)
            *latest = MAX(*latest, (double)wt_tree_get_time(repo->tree, change->path) / 1000);
    }
    edits.restarts_node = edits.script && names_node_reloader(project);
    return edits;
}

bool wt_server_side_await_edit(WtServerSide *side, WtRun *run, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&side->lock);
    char *origin = wt_url_origin(wt_run_get_url(run));
    if (!origin || !g_hash_table_add(side->awaited, origin) ||
        wt_args_has(wt_engine_get_args(engine), "serve"))
        return true;
    WtEditTimes edits = find_edit_times(side->repo, wt_engine_get_project(engine));
    return wt_server_await_edit(wt_run_get_probe_folder(run), origin, &edits, error);
}

WtServerCoverage *wt_server_side_begin(WtServerSide *side, WtRun *run, bool every)
{
    const char *folder = wt_run_get_probe_folder(run);
    if (!folder)
        return NULL;
    wt_repo_await(side->repo, NULL);
    WtDeadline deadline = wt_deadline_in(ANSWER_MS);
    return wt_server_coverage_begin(&(WtServerCoverageOptions){ folder, side->repo->tree,
                                                                side->cache, side->repo->changes,
                                                                every },
                                    &deadline);
}

bool wt_server_side_collect(WtServerCoverage *server, WtCoverage *coverage)
{
    if (!server)
        return true;
    WtDeadline deadline = wt_deadline_in(ANSWER_MS);
    bool complete = wt_server_coverage_take(server, &deadline);
    if (complete)
        wt_server_coverage_report(server, coverage);
    return complete;
}

void wt_server_side_note_sharing(const WtServerCoverage *server, WtRun *run)
{
    cJSON *changes = wt_json_get(wt_run_get_result(run), "changes");
    bool ran = false;
    WT_JSON_EACH(file, wt_json_get(changes, "files"))
        ran = ran || (wt_json_true(file, "server") && wt_json_first(wt_json_get(file, "ran")));
    if (!ran || !server || !wt_server_coverage_is_shared(server))
        return;
    wt_json_set(changes, "{sharedServer:true}");
    /* A suite merges its runs' lines anyway. */
    if (!wt_run_is_in_suite(run))
        wt_run_warn(run, "changes",
                    "another run used the server at the same time, so the server lines that it "
                    "ran count here too");
}
