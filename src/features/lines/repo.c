#include "features/lines/repo.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

#define SHOWN_COLUMNS 120

static void index_changes(WtRepo *repo)
{
    g_hash_table_remove_all(repo->changed_names);
    repo->changed_kinds = WT_FILE_OTHER;
    wt_tree_set_changes(repo->tree, repo->changes);
    WT_EACH(WtChange, change, repo->changes ? repo->changes->files : NULL) {
        if (change->deleted || wt_change_is_own(change) || wt_is_vendor(change->path))
            continue;
        g_hash_table_add(repo->changed_names, (char *)wt_path_base(change->path));
        repo->changed_kinds |= wt_file_kind(change->path);
    }
    WT_EACH(const char, path, repo->changes ? repo->changes->followed : NULL) {
        g_hash_table_add(repo->changed_names, (char *)wt_path_base(path));
        repo->changed_kinds |= wt_file_kind(path);
    }
    /* An edit that was taken back leaves the page with a changed copy. */
    GHashTableIter edited;
    g_hash_table_iter_init(&edited, repo->edited);
    for (void *path; g_hash_table_iter_next(&edited, &path, NULL);) {
        g_hash_table_add(repo->changed_names, (char *)wt_path_base(path));
        repo->changed_kinds |= wt_file_kind(path);
    }
}

static void *read_repository(void *data)
{
    WtRepo *repo = data;
    repo->git = wt_git_open(repo->git_root);
    repo->commit = wt_git_resolve(repo->git, "HEAD");
    repo->branch = wt_git_branch(repo->git);
    if (repo->base)
        repo->changes = repo->own_changes = wt_changes_new(repo->git, repo->base, &repo->error);
    index_changes(repo);
    return NULL;
}

WtRepo *wt_repo_new(const WtEngine *engine, const char *base)
{
    WtRepo *repo = g_new0(WtRepo, 1);
    g_mutex_init(&repo->lock);
    repo->base = g_strdup(base);
    repo->changed_names = g_hash_table_new(g_str_hash, g_str_equal);
    repo->edited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    repo->served =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wt_served_unref);
    repo->reading = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    repo->project = wt_engine_get_project(engine);

    const char *project = wt_project_get_root(repo->project);
    g_autofree char *root = realpath(project, NULL);
    g_autofree char *here = g_get_current_dir();
    const char *serve = wt_args_string(wt_engine_get_args(engine), "serve");
    g_autofree char *first = g_canonicalize_filename(serve ? serve : ".", here);
    g_autofree char *public = g_build_filename(project, "public", NULL);
    repo->git_root = root ? wt_git_find_root(root) : NULL;
    const char *top = repo->git_root ? repo->git_root : root ? root : project;
    repo->tree = wt_tree_new(top, (const char *const[]){ first, project, public, top, NULL });
    if (repo->git_root)
        repo->reader = g_thread_new("git", read_repository, repo);
    return repo;
}

bool wt_repo_await(WtRepo *repo, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repo->lock);
    g_clear_pointer(&repo->reader, g_thread_join);
    if (repo->error && error)
        *error = g_error_copy(repo->error);
    return !repo->error;
}

void wt_repo_free(WtRepo *repo)
{
    wt_repo_await(repo, NULL);
    wt_repo_finish_reading(repo);
    g_hash_table_unref(repo->reading);
    g_hash_table_unref(repo->served);
    g_hash_table_unref(repo->changed_names);
    g_hash_table_unref(repo->edited);
    g_clear_pointer(&repo->own_changes, wt_changes_free);
    g_clear_pointer(&repo->git, wt_git_free);
    wt_tree_free(repo->tree);
    g_clear_error(&repo->error);
    g_mutex_clear(&repo->lock);
    g_free(repo->git_root);
    g_free(repo->commit);
    g_free(repo->branch);
    g_free(repo->base);
    g_free(repo);
}

/* A log or a database that the app writes into the work tree is no edit. */
static bool is_source(const WtChange *change)
{
    return (wt_file_kind(change->path) || wt_file_may_run_on_server(change->path)) &&
           !wt_change_is_own(change) && !wt_is_vendor(change->path);
}

void wt_repo_watch_edits(WtRepo *repo)
{
    wt_repo_await(repo, NULL);
    repo->refreshed_ms = wt_now_ms();
    WT_EACH(const WtChange, change, repo->changes ? repo->changes->files : NULL)
        if (is_source(change))
            wt_tree_read(repo->tree, change->path);
}

static void note_edit(WtRepo *repo, const char *path, double earliest_ms)
{
    double written_ms = (double)wt_tree_get_time(repo->tree, path) / 1000;
    double now = wt_now_ms();
    double edited_ms = MIN(MAX(written_ms, earliest_ms), now);
    g_hash_table_insert(repo->edited, g_strdup(path), g_memdup2(&edited_ms, sizeof edited_ms));
    repo->latest_edit_ms = MAX(repo->latest_edit_ms, edited_ms);
}

static bool lists(const WtChanges *changes, const char *path)
{
    return changes && g_hash_table_contains(changes->by_path, path);
}

bool wt_repo_refresh(WtRepo *repo)
{
    double began_ms = wt_now_ms();
    wt_repo_finish_reading(repo);
    g_autoptr(WtChanges) changes =
        repo->own_changes ? wt_changes_new(repo->git, repo->base, NULL) : NULL;
    bool differs = changes && !g_str_equal(changes->commit, repo->changes->commit);
    WT_EACH(const WtChange, change, changes ? changes->files : NULL) {
        if (is_source(change) && !lists(repo->changes, change->path)) {
            note_edit(repo, change->path, 0);
            differs = true;
        }
    }
    /* A file that was moved into place keeps an older time of its own. */
    gint64 written = 0;
    g_autoptr(GPtrArray) rewritten = wt_tree_refresh(repo->tree, &written);
    WT_EACH(const char, path, rewritten)
        note_edit(repo, path, repo->refreshed_ms);
    double saved_ms = MIN((double)written / 1000, wt_now_ms());
    repo->latest_save_ms = MAX(MAX(repo->latest_save_ms, saved_ms), repo->latest_edit_ms);
    if (differs || rewritten->len) {
        if (changes) {
            wt_changes_free(repo->own_changes);
            repo->changes = repo->own_changes = g_steal_pointer(&changes);
            g_free(repo->commit);
            repo->commit = wt_git_resolve(repo->git, "HEAD");
        }
        index_changes(repo);
        wt_tree_forget_names(repo->tree);
        g_hash_table_remove_all(repo->served);
        wt_repo_watch_edits(repo);
    }
    repo->refreshed_ms = began_ms;
    return differs || rewritten->len;
}

void wt_repo_set_changes(WtRepo *repo, WtChanges *changes, const char *base)
{
    wt_repo_await(repo, NULL);
    repo->changes = changes;
    wt_text_set(&repo->base, base);
    index_changes(repo);
}

/* Of a long line, such as a minified one, the part around the column. */
static char *show_line(const char *text, int column)
{
    g_autofree char *masked = wt_mask_text(text);
    bool far = strlen(masked) > SHOWN_COLUMNS && column > SHOWN_COLUMNS * 2 / 3;
    const char *start = far ? wt_units_skip(masked, column - SHOWN_COLUMNS / 3) : masked;
    g_autofree char *line = wt_text_line(start + strspn(start, " \t"), SHOWN_COLUMNS);
    return g_strconcat(far ? "> …" : "> ", line, NULL);
}

void wt_repo_blame(WtRepo *repo, cJSON *finding, const char *lead, const WtSourcePlace *place)
{
    const WtChange *change = wt_changes_load(repo->changes, place->path);
    g_autoptr(GString) text = g_string_new(lead);
    g_string_append_printf(text, "%s%s", lead ? " " : "", place->path);
    if (place->line)
        g_string_append_printf(text, ":%d", place->line);
    if (place->function && *place->function)
        g_string_append_printf(text, " in %s", place->function);
    bool changed = change && wt_diff_find(change->hunks, place->line);
    if (place->stale)
        g_string_append(text, ", but the server's copy is stale");
    else if (changed)
        g_string_append(text, ", a line you changed");

    cJSON *details = wt_json_ensure_array(finding, "details");
    const WtLines *file = wt_tree_read(repo->tree, place->path);
    g_autofree char *line = show_line(wt_lines_get(file, place->line), place->column);
    if (strlen(line) > strlen("> "))
        cJSON_InsertItemInArray(details, 0, cJSON_CreateString(line));
    cJSON_InsertItemInArray(details, 0, cJSON_CreateString(text->str));
    wt_json_set(finding, "{source:{file:%s,line:%d,column:%d}}", place->path, MAX(place->line, 1),
                MAX(place->column, 1));
}
