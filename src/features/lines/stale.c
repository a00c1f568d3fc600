#include "features/lines/stale.h"

#include "base/list.h"
#include "base/url.h"
#include "source/outdated.h"

#define WATCHER_MS 2000
#define POLL_MS 100

/* A server elsewhere runs what was deployed, and is not expected to have the work tree. */
static bool should_have_changes(const WtRun *run)
{
    return wt_url_is_loopback(wt_run_get_url(run));
}

/* Whether a changed HTML file has the name that the page's address asks for. */
static bool names_changed_page(const WtRepo *repo, const char *name)
{
    return wt_file_kind(name) == WT_FILE_PAGE &&
           g_hash_table_contains(repo->changed_names, wt_path_base(name));
}

/* The path of the changed file of which the page itself is an older copy, or NULL. */
static const char *find_older_page(WtRepo *repo, WtRun *run)
{
    g_autofree char *url = g_strdup(wt_page_get_url(wt_run_get_page(run)));
    g_autofree char *path = wt_name_to_path(url);
    g_autofree char *name =
        g_strconcat(path, g_str_has_suffix(path, "/") ? "index.html" : "", NULL);
    /* A query may make the request a command, which must not be sent twice. */
    g_autofree char *text =
        names_changed_page(repo, name) && !strchr(url, '?') ? wt_run_fetch_text(run, url) : NULL;
    g_autoptr(WtServed) served = text ? wt_served_new_plain(repo->tree, name, text) : NULL;
    bool is_older = served && wt_served_has_older(served, repo->changes);
    return is_older ? wt_served_origin(served, 0)->path : NULL;
}

/* Each of copies is a {url, text} that the page got. A script's text is only kept as units. */
static bool are_replaced(WtRun *run, const cJSON *copies)
{
    WT_JSON_EACH(copy, copies) {
        g_autofree char *now = wt_run_fetch_text(run, wt_json_text(copy, "url"));
        g_autofree char *units = now ? wt_units_new(now) : NULL;
        if (!now || wt_json_is(copy, "text", now) || wt_json_is(copy, "text", units))
            return false;
    }
    return true;
}

/* What the older code did says nothing of the change, and the next load finds the rest again. */
static void take_back_findings(WtRun *run)
{
    WT_EACH(WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(run)))
        for (int kind = 0; kind < WT_KIND_COUNT; kind++)
            if (!finding->step && g_str_equal(finding->kind, wt_kinds[kind].name))
                finding->count = 0;
}

const char *wt_stale_await_fresh(WtRepo *repo, WtRun *run, WtScripts *scripts, WtSheets *sheets)
{
    if (!repo->changed_kinds || !should_have_changes(run))
        return NULL;
    g_autoptr(cJSON) copies = cJSON_CreateArray();
    wt_scripts_list_older(scripts, copies);
    wt_sheets_list_older(sheets, copies);
    const char *page = find_older_page(repo, run);
    if (!copies->child && !page)
        return NULL;

    WtDeadline deadline = wt_deadline_in(WATCHER_MS);
    while (!wt_deadline_passed(&deadline) &&
           (!are_replaced(run, copies) || (page && find_older_page(repo, run)))) {
        WtDeadline pause = wt_deadline_within(&deadline, POLL_MS);
        if (!wt_context_pause(wt_run_get_context(run), &pause, NULL))
            return page;
    }

    /* Even if no address gives new text, the page may now name other addresses. */
    wt_scripts_drop_older(scripts);
    wt_sheets_drop_all(sheets);
    take_back_findings(run);
    wt_profiler_bypass_cache(wt_run_get_page(run)->session);
    g_autoptr(WtStep) reload = wt_step_parse("reload", NULL);
    g_autoptr(GError) error = NULL;
    if (!wt_run_perform_step(run, reload, &error))
        wt_run_fail_with(run, WT_CAUSE_SETUP, "the load after the wait for the server's watcher",
                         error);
    return page ? find_older_page(repo, run) : NULL;
}

static void report(WtRun *run, const char *path)
{
    wt_finding_add_detail(
        wt_run_report(run, WT_KIND_STALE_CODE, "the server gives an older copy of %s", path),
        "rebuild or restart it, and check that it serves this work tree");
}

void wt_stale_report(WtRun *run, const WtCoverage *coverage, const char *page)
{
    if (page)
        report(run, page);
    WT_EACH(const WtChange, change, coverage->changes ? coverage->changes->files : NULL) {
        const WtFileCoverage *file = g_hash_table_lookup(coverage->files, change->path);
        if (!file || !file->older)
            continue;
        if (should_have_changes(run))
            report(run, change->path);
        else
            wt_run_warn(run, "changes", "this server does not have your change to %s",
                        change->path);
    }
}
