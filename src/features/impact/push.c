#include "features/impact/push.h"

#include "base/list.h"
#include "base/text.h"
#include "features/impact/needs.h"

#include <stdio.h>

cJSON *wt_push_read(const WtGit *git, bool *only_deletes)
{
    cJSON *push = cJSON_CreateArray();
    /* The local side is as the user typed it, and may hold spaces. */
    g_autoptr(GRegex) form =
        g_regex_new(" ([0-9a-f]{40,64}) (\\S+) ([0-9a-f]{40,64})\\s*$", G_REGEX_RAW, 0, NULL);
    g_autofree char *line = NULL;
    bool any = false;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        g_auto(GStrv) parts = g_regex_split(form, line, 0);
        if (g_strv_length(parts) < 4)
            continue;
        any = true;
        /* A deletion sends the id of all zeros, which names no commit. */
        g_autofree char *commit = wt_git_resolve(git, parts[1]);
        g_autofree char *old = wt_git_resolve(git, parts[3]);
        if (parts[1][strspn(parts[1], "0")])
            wt_json_push(push, "{ref:%s,commit:%s,old?:%s}", parts[2], commit ? commit : parts[1],
                         old);
    }
    *only_deletes = any && !wt_json_first(push);
    return push;
}

/* As a list made with -z. */
static char *list_pushed_files(const WtGit *git, const cJSON *update, const char *base,
                               GError **error)
{
    const char *commit = wt_json_text(update, "commit");
    g_autofree char *old = g_strdup(wt_json_string(update, "old"));
    if (!old && base)
        old = wt_git_run(git, NULL, "merge-base", "--end-of-options", base, commit, NULL);
    return old ? wt_git_run(git, error, "diff", "--name-only", "-z", "--no-renames",
                            "--ignore-submodules=none", g_strchomp(old), commit, "--", NULL)
               : wt_git_run(git, error, "ls-tree", "-rz", "--name-only", commit, NULL);
}

static bool check_needs(const WtGit *git, const cJSON *update, const char *pushed,
                        const WtChanges *drift, GError **error)
{
    const char *commit = wt_json_text(update, "commit");
    g_autofree char *all = wt_git_run(git, error, "ls-tree", "-rz", "--name-only", commit, NULL);
    const char *user = NULL;
    const char *needed = all ? wt_push_find_uncommitted(git, pushed, all, drift, &user) : NULL;
    if (!needed)
        return all != NULL;
    g_autofree char *ref = wt_text_line(wt_json_text(update, "ref"), 200);
    g_autofree char *shown_user = wt_text_line(user, 200);
    g_autofree char *shown_needed = wt_text_line(needed, 200);
    return wt_fail(error, WT_ERROR_USAGE,
                   "cannot check the push to %s: %s names %s, which is not in the pushed commit "
                   "%.7s; commit that file, or have git ignore it",
                   ref, shown_user, shown_needed, commit);
}

static bool check_update(const WtGit *git, const cJSON *update, const char *base, GError **error)
{
    g_autofree char *pushed = list_pushed_files(git, update, base, error);
    if (!pushed || !*pushed)
        return pushed != NULL;
    g_autoptr(WtChanges) drift = wt_changes_since(git, wt_json_text(update, "commit"), error);
    if (!drift)
        return false;
    g_autoptr(GHashTable) differing = g_hash_table_new(g_str_hash, g_str_equal);
    WT_EACH(WtChange, change, drift->files) {
        g_hash_table_add(differing, change->path);
        if (change->old_path)
            g_hash_table_add(differing, change->old_path);
    }
    for (const char *path = pushed; *path; path += strlen(path) + 1) {
        if (!g_hash_table_contains(differing, path))
            continue;
        g_autofree char *file = wt_text_line(path, 200);
        g_autofree char *ref = wt_text_line(wt_json_text(update, "ref"), 200);
        return wt_fail(error, WT_ERROR_USAGE,
                       "cannot check the push to %s: %s in the work tree is not as in the pushed "
                       "commit %.7s; commit or stash your edits, or check that commit out",
                       ref, file, wt_json_text(update, "commit"));
    }
    return check_needs(git, update, pushed, drift, error);
}

bool wt_push_check_work_tree(const WtGit *git, const cJSON *push, const char *base, GError **error)
{
    WT_JSON_EACH(update, push)
        if (!check_update(git, update, base, error))
            return false;
    return true;
}

const char *wt_push_find_older_base(const WtGit *git, const cJSON *push, const char *base)
{
    g_autofree char *start =
        base && wt_json_first(push) ? wt_git_merge_base(git, base, NULL) : NULL;
    const char *oldest = NULL;
    WT_JSON_EACH(update, push) {
        const char *old = wt_json_string(update, "old");
        const char *limit = oldest ? oldest : start;
        if (!old || !g_strcmp0(old, limit))
            continue;
        g_autofree char *is_older =
            limit ? wt_git_run(git, NULL, "merge-base", "--is-ancestor", old, limit, NULL) : NULL;
        if (!limit || is_older)
            oldest = old;
    }
    return oldest;
}
