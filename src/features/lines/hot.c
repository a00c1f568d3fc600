#include "features/lines/hot.h"

#include "base/list.h"

/* Counted from the edit: for a watcher to notice it, and for a slow build to deliver it. */
#define NOTICE_MS 500
#define UPDATE_MS 3000
#define LOOK_EVERY_MS 20
#define MOST_REPORTED 3

static GPtrArray *list_outdated(const WtHotPage *page)
{
    g_autoptr(WtHeldFiles) held = wt_held_files_new();
    if (page->scripts)
        wt_scripts_note_held(page->scripts, held);
    wt_sheets_note_held(page->sheets, held);
    return wt_held_files_list_outdated(held);
}

static bool awaits_update(const WtHotPage *page)
{
    double age_ms = wt_now_ms() - page->repo->latest_save_ms;
    /* A complaint that comes at once may still be about the save before the last. */
    if (wt_builds_has_complaint(page->builds))
        return age_ms < NOTICE_MS;
    g_autoptr(GPtrArray) outdated = list_outdated(page);
    if (outdated->len || wt_builds_last_complained(page->builds))
        return age_ms < UPDATE_MS;
    /* The page may depend on a file that it holds no copy of, such as a server component. */
    return age_ms < NOTICE_MS && wt_builds_get_last_word(page->builds) < page->repo->latest_save_ms;
}

void wt_hot_await_update(const WtHotPage *page)
{
    if (!wt_builds_has_dev_server(page->builds))
        return;
    WtContext *context = wt_run_get_context(page->run);
    while (awaits_update(page)) {
        WtDeadline pause = wt_deadline_in(LOOK_EVERY_MS);
        if (!wt_context_pause(context, &pause, NULL))
            return;
    }
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(page->run)->settle_ms);
    wt_run_settle(page->run, &deadline, NULL);
}

/* Which page a template makes is not known, so this is only a warning. */
static void warn_of_template(const WtHotPage *page)
{
    GHashTableIter edits;
    g_hash_table_iter_init(&edits, page->repo->edited);
    for (void *path, *edited_ms; g_hash_table_iter_next(&edits, &path, &edited_ms);) {
        if (wt_file_kind(path) == WT_FILE_PAGE &&
            *(double *)edited_ms > wt_builds_get_last_load(page->builds)) {
            wt_run_warn(page->run, "changes",
                        "%s was edited after the page loaded; the step reload would show that",
                        (char *)path);
            return;
        }
    }
}

void wt_hot_report_outdated(const WtHotPage *page)
{
    if (!g_hash_table_size(page->repo->edited))
        return;
    g_autoptr(GPtrArray) outdated = list_outdated(page);
    int count = 0;
    WT_EACH(const char, path, outdated) {
        /* A dev server that has seen an edit sends no new code if, say, only a comment changed.
         * But Vite also forgets a file that it could not build, once another file is updated. */
        const double *edited_ms = g_hash_table_lookup(page->repo->edited, path);
        bool is_missed = wt_builds_get_last_word(page->builds) < *edited_ms ||
                         wt_builds_get_refusal(page->builds, path) >= *edited_ms;
        if (is_missed && count++ < MOST_REPORTED)
            wt_finding_add_detail(wt_run_report(page->run, WT_KIND_STALE_CODE,
                                                "the page still has %s from before your edit",
                                                path),
                                  "no hot update came; begin with the step reload");
    }
    if (!count && !wt_builds_has_dev_server(page->builds))
        warn_of_template(page);
}
