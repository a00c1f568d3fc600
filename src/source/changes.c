#include "source/changes.h"

#include "base/list.h"

#include <git2.h>

#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)

static void free_change(void *data)
{
    WtChange *change = data;
    g_free(change->path);
    g_free(change->old_path);
    wt_lines_free(change->old);
    wt_lines_free(change->new);
    g_clear_pointer(&change->hunks, g_array_unref);
    g_free(change);
}

static WtChange *add_change(WtChanges *changes, const char *path, const char *old_path,
                            bool deleted)
{
    WtChange *change = g_hash_table_lookup(changes->by_path, path);
    if (change) { /* taken out of the index, but still on disk */
        change->deleted = false;
        return change;
    }
    change = g_new(WtChange, 1);
    *change =
        (WtChange){ .path = g_strdup(path), .old_path = g_strdup(old_path), .deleted = deleted };
    g_ptr_array_add(changes->files, change);
    g_hash_table_insert(changes->by_path, change->path, change);
    return change;
}

static bool is_sparse(git_repository *repo)
{
    g_autoptr(git_config) config = NULL;
    int sparse = 0;
    if (git_repository_config_snapshot(&config, repo) == 0)
        git_config_get_bool(&sparse, config, "core.sparseCheckout");
    /* `git sparse-checkout` writes the setting to a file that libgit2 does not read. */
    g_autofree char *patterns =
        g_build_filename(git_repository_path(repo), "info", "sparse-checkout", NULL);
    return sparse || g_file_test(patterns, G_FILE_TEST_EXISTS);
}

/* False, with nothing listed, for a repository that libgit2 cannot read or would misread. */
static bool list_with_libgit2(WtChanges *changes)
{
    git_repository *repo = changes->git->repo;
    g_autofree char *name = g_strconcat(changes->commit, "^{tree}", NULL);
    g_autoptr(git_object) tree = NULL;
    g_autoptr(git_diff) diff = NULL;
    git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
                                 .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE };
    options.flags =
        GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_INCLUDE_TYPECHANGE;
    git_diff_find_options renames = { .version = GIT_DIFF_FIND_OPTIONS_VERSION };
    renames.flags = GIT_DIFF_FIND_RENAMES | GIT_DIFF_FIND_FOR_UNTRACKED;
    if (!repo || is_sparse(repo) || git_revparse_single(&tree, repo, name) != 0 ||
        git_diff_tree_to_workdir_with_index(&diff, repo, (git_tree *)tree, &options) != 0 ||
        git_diff_find_similar(diff, &renames) != 0)
        return false;

    size_t count = git_diff_num_deltas(diff);
    for (size_t i = 0; i < count; i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        if (delta->status == GIT_DELTA_MODIFIED &&
            wt_git_is_filtered(changes->git, delta->new_file.path))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        bool added = delta->status == GIT_DELTA_ADDED || delta->status == GIT_DELTA_UNTRACKED;
        add_change(changes, delta->new_file.path, added ? NULL : delta->old_file.path,
                   delta->status == GIT_DELTA_DELETED);
    }
    return true;
}

static const char *take_entry(const char **list)
{
    const char *entry = *list;
    if (*entry)
        *list += strlen(entry) + 1;
    return entry;
}

static bool list_untracked(WtChanges *changes, GError **error)
{
    g_autofree char *untracked =
        wt_git_run(changes->git, error, "ls-files", "-oz", "--exclude-standard", NULL);
    for (const char *at = untracked; at && *at;)
        add_change(changes, take_entry(&at), NULL, false);
    return untracked != NULL;
}

static bool list_with_git(WtChanges *changes, GError **error)
{
    g_autofree char *tracked =
        wt_git_run(changes->git, error, "diff", "--name-status", "-z", "--find-renames",
                   "--ignore-submodules=none", changes->commit, "--", NULL);
    if (!tracked)
        return false;
    for (const char *at = tracked; *at;) {
        char status = *take_entry(&at);
        const char *old_path = take_entry(&at);
        const char *path = status == 'R' ? take_entry(&at) : old_path;
        add_change(changes, path, status == 'A' ? NULL : old_path, status == 'D');
    }
    return list_untracked(changes, error);
}

static void free_submodule(void *data)
{
    WtGit *git = (WtGit *)((WtChanges *)data)->git;
    wt_changes_free(data);
    wt_git_free(git);
}

/* The commit that a submodule was at. If it is new, or that commit was never fetched, all of its
 * files count. */
static char *find_old_commit(const WtChanges *changes, const WtChange *folder, const WtGit *inner)
{
    g_autofree char *name = g_strconcat(changes->commit, ":", folder->old_path, NULL);
    g_autofree char *id =
        folder->old_path ? wt_git_run(changes->git, NULL, "rev-parse", name, NULL) : NULL;
    char *commit = id ? wt_git_resolve(inner, g_strchomp(id)) : NULL;
    return commit ? commit : g_strdup(EMPTY_TREE);
}

static void list_submodule(WtChanges *changes, WtChange *folder)
{
    g_autofree char *root = g_build_filename(changes->git->root, folder->path, NULL);
    g_autofree char *marker = g_build_filename(root, ".git", NULL);
    /* A repository that merely lies in the work tree is listed with a last slash. */
    if (g_str_has_suffix(root, "/") || g_file_test(root, G_FILE_TEST_IS_SYMLINK) ||
        !g_file_test(marker, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(WtGit) git = wt_git_open(root);
    g_autofree char *commit = find_old_commit(changes, folder, git);
    WtChanges *inner = wt_changes_since(git, commit, NULL);
    if (!inner)
        return;
    inner->git = g_steal_pointer(&git);
    g_ptr_array_add(changes->submodules, inner);
    folder->is_submodule = true;
    WT_EACH(const WtChange, file, inner->files) {
        g_autofree char *path = g_build_filename(folder->path, file->path, NULL);
        g_autofree char *old_path =
            file->old_path ? g_build_filename(folder->path, file->old_path, NULL) : NULL;
        WtChange *change = add_change(changes, path, old_path, file->deleted);
        change->is_submodule = file->is_submodule;
        change->inner = inner;
        change->inner_path = file->path;
    }
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp((*(WtChange *const *)left)->path, (*(WtChange *const *)right)->path);
}

WtChanges *wt_changes_new(const WtGit *git, const char *base, GError **error)
{
    g_autofree char *commit = wt_git_merge_base(git, base, error);
    return commit ? wt_changes_since(git, commit, error) : NULL;
}

WtChanges *wt_changes_since(const WtGit *git, const char *commit, GError **error)
{
    g_autoptr(WtChanges) changes = g_new0(WtChanges, 1);
    g_mutex_init(&changes->lock);
    changes->git = git;
    changes->files = g_ptr_array_new_with_free_func(free_change);
    changes->followed = g_ptr_array_new_with_free_func(g_free);
    changes->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    changes->submodules = g_ptr_array_new_with_free_func(free_submodule);
    changes->commit = g_strdup(commit);
    /* libgit2 misses a new file that a nested .gitignore lets back in, so git is asked too, where
     * it is installed. */
    if (list_with_libgit2(changes))
        list_untracked(changes, NULL);
    else if (!list_with_git(changes, error))
        return NULL;
    for (guint i = 0, count = changes->files->len; i < count; i++)
        list_submodule(changes, changes->files->pdata[i]);
    g_ptr_array_sort(changes->files, compare_paths);
    return g_steal_pointer(&changes);
}

void wt_changes_free(WtChanges *changes)
{
    g_hash_table_unref(changes->by_path);
    g_ptr_array_unref(changes->files);
    g_ptr_array_unref(changes->followed);
    g_ptr_array_unref(changes->submodules);
    g_mutex_clear(&changes->lock);
    g_free(changes->commit);
    g_free(changes);
}

void wt_changes_follow(WtChanges *changes, const char *path)
{
    if (!wt_changes_counts_lines(changes, path))
        g_ptr_array_add(changes->followed, g_strdup(path));
}

bool wt_changes_counts_lines(const WtChanges *changes, const char *path)
{
    return changes &&
           (g_hash_table_contains(changes->by_path, path) ||
            g_ptr_array_find_with_equal_func(changes->followed, path, g_str_equal, NULL));
}

static char *read_old_text(const WtChanges *changes, const WtChange *change)
{
    if (change->inner)
        return read_old_text(change->inner,
                             g_hash_table_lookup(change->inner->by_path, change->inner_path));
    return change->old_path ? wt_git_read_file(changes->git, changes->commit, change->old_path)
                            : NULL;
}

const WtChange *wt_changes_load(WtChanges *changes, const char *path)
{
    WtChange *change = changes ? g_hash_table_lookup(changes->by_path, path) : NULL;
    if (!change)
        return NULL;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&changes->lock);
    if (change->hunks)
        return change;
    g_autofree char *old = read_old_text(changes, change);
    g_autofree char *file = g_build_filename(changes->git->root, path, NULL);
    change->old = wt_lines_new(old ? old : "");
    change->new = wt_lines_read(file);
    if (!change->new)
        change->new = wt_lines_new("");
    change->hunks = wt_diff(change->old, change->new);
    return change;
}

const char *wt_change_status(const WtChange *change)
{
    if (change->deleted)
        return "deleted";
    if (!change->old_path)
        return "added";
    return g_str_equal(change->path, change->old_path) ? "modified" : "renamed";
}

bool wt_change_is_own(const WtChange *change)
{
    return g_str_has_prefix(change->path, ".web-tester/") || strstr(change->path, "/.web-tester/");
}
