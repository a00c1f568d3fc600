#include "project/worktrees.h"

#include "base/file.h"
#include "base/text.h"

/* The real path that one of git's one-line files names after prefix, or NULL. */
static char *follow(const char *folder, const char *name, const char *prefix)
{
    g_autofree char *file = g_build_filename(folder, name, NULL);
    g_autofree char *text =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? wt_file_read_text(file, NULL) : NULL;
    const char *target = text ? wt_text_after(g_strchomp(text), prefix) : NULL;
    g_autofree char *path = target ? g_canonicalize_filename(target, folder) : NULL;
    /* A worktree that was deleted by hand still has a store under its old path. */
    char *real = path ? realpath(path, NULL) : NULL;
    return real ? real : g_steal_pointer(&path);
}

static char *find_top(const char *folder)
{
    g_autofree char *git = g_build_filename(folder, ".git", NULL);
    if (g_file_test(git, G_FILE_TEST_EXISTS))
        return g_strdup(folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    return g_str_equal(parent, folder) ? NULL : find_top(parent);
}

/* The repository's own folder, or NULL. *inside gets the project's path from the top. */
static char *find_repository(const WtProject *project, const char **inside)
{
    const char *root = wt_project_get_root(project);
    g_autofree char *top = find_top(root);
    if (!top)
        return NULL;
    *inside = root + strlen(top);
    g_autofree char *git = g_build_filename(top, ".git", NULL);
    if (g_file_test(git, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&git);
    /* The repository must name this worktree too. Otherwise a copied or downloaded folder could
     * claim another project's secrets. */
    g_autofree char *own = follow(top, ".git", "gitdir: ");
    g_autofree char *back = own ? follow(own, "gitdir", "") : NULL;
    g_autofree char *common = !g_strcmp0(back, git) ? follow(own, "commondir", "") : NULL;
    g_autofree char *list = common ? g_build_filename(common, "worktrees", NULL) : NULL;
    g_autofree char *holder = own ? g_path_get_dirname(own) : NULL;
    return list && !g_strcmp0(holder, list) ? g_steal_pointer(&common) : NULL;
}

char *wt_project_shared_path(const WtProject *project, const char *name)
{
    const char *inside;
    g_autofree char *repository = find_repository(project, &inside);
    if (!repository)
        return wt_project_private_path(project, name);
    /* A bare repository has no main worktree, and stands in for it. */
    g_autofree char *top = g_str_has_suffix(repository, "/.git") ? g_path_get_dirname(repository)
                                                                 : g_strdup(repository);
    g_autofree char *root = g_build_filename(top, inside, NULL);
    return wt_private_path_of(root, name);
}

GStrv wt_project_list_linked_roots(const WtProject *project)
{
    const char *inside;
    g_autofree char *repository = find_repository(project, &inside);
    g_autofree char *list = repository ? g_build_filename(repository, "worktrees", NULL) : NULL;
    g_auto(GStrv) names = list ? wt_file_list(list, "") : NULL;
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    for (char **name = names; name && *name; name++) {
        g_autofree char *folder = g_build_filename(list, *name, NULL);
        g_autofree char *git = follow(folder, "gitdir", "");
        g_autofree char *top = git ? g_path_get_dirname(git) : NULL;
        g_autofree char *root = top ? g_build_filename(top, inside, NULL) : NULL;
        if (root)
            g_strv_builder_add(roots, root);
    }
    return g_strv_builder_end(roots);
}

/* adopt may be NULL. Returns whether there was any. */
static bool visit_old_stores(const WtProject *project, const char *name, WtAdopt adopt)
{
    g_autofree char *shared = wt_project_shared_path(project, name);
    g_auto(GStrv) roots = wt_project_list_linked_roots(project);
    bool any = false;
    for (char **root = roots; *root; root++) {
        g_autofree char *path = wt_private_path_of(*root, name);
        if (g_str_equal(path, shared) || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        any = true;
        if (adopt)
            adopt(project, *root, path);
    }
    return any;
}

void wt_project_each_old_store(const WtProject *project, const char *name, WtAdopt adopt)
{
    visit_old_stores(project, name, adopt);
}

bool wt_project_has_old_store(const WtProject *project, const char *name)
{
    return visit_old_stores(project, name, NULL);
}
