#include "source/shared_memory.h"

#include "base/file.h"
#include "project/folders.h"
#include "project/worktrees.h"

#define COMMITS_KEPT 20

/* It is only a cache, so a failure leaves a flow unlearned, and no write waits for the disk. */
static bool copy_file(const char *from, const char *to, const char *kind, const char *name)
{
    g_autofree char *source = g_build_filename(from, kind, name, NULL);
    g_autofree char *folder = g_build_filename(to, kind, NULL);
    g_autofree char *target = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    gsize size;
    return g_file_get_contents(source, &text, &size, NULL) &&
           g_mkdir_with_parents(folder, 0700) == 0 &&
           g_file_set_contents_full(
               target, text, (gssize)size,
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}

/* The texts go first, so that a reader of the entry finds them. */
static void copy_entry(const char *from, const char *to, const char *name)
{
    g_autofree char *path = g_build_filename(from, "flows", name, NULL);
    g_autoptr(cJSON) entry = wt_json_read(path, NULL);
    WT_JSON_EACH(file, wt_json_get(entry, "files")) {
        const char *version = wt_json_text(file, "version");
        g_autofree char *known = g_build_filename(to, "sources", version, NULL);
        if (*version && !strchr(version, '/') && !g_file_test(known, G_FILE_TEST_EXISTS))
            copy_file(from, to, "sources", version);
    }
    if (entry)
        copy_file(from, to, "flows", name);
}

static void make_room(const char *store)
{
    g_auto(GStrv) commits = wt_file_list(store, "");
    g_autofree char *oldest = NULL;
    for (char **commit = commits; g_strv_length(commits) >= COMMITS_KEPT && *commit; commit++) {
        g_autofree char *folder = g_build_filename(store, *commit, NULL);
        if (oldest && wt_file_get_time(oldest) <= wt_file_get_time(folder))
            continue;
        g_free(oldest);
        oldest = g_steal_pointer(&folder);
    }
    if (oldest)
        wt_file_remove_tree(oldest);
}

void wt_memory_share(const WtProject *project, const char *commit, const char *path)
{
    g_autofree char *own = wt_project_path(project, "cache/impact");
    g_autofree char *store = wt_project_shared_path(project, "impact");
    g_autofree char *shared = g_build_filename(store, commit, NULL);
    g_autofree char *name = g_path_get_basename(path);
    if (!g_file_test(shared, G_FILE_TEST_EXISTS))
        make_room(store);
    copy_entry(own, shared, name);
}

void wt_memory_borrow(const WtProject *project, const char *commit)
{
    g_autofree char *store = wt_project_shared_path(project, "impact");
    g_autofree char *shared = g_build_filename(store, commit, NULL);
    g_autofree char *flows = g_build_filename(shared, "flows", NULL);
    g_auto(GStrv) names = wt_file_list(flows, ".json");
    g_autofree char *own = *names ? wt_project_make_cache_path(project, "impact", NULL) : NULL;
    for (char **name = names; own && *name; name++) {
        g_autofree char *known = g_build_filename(own, "flows", *name, NULL);
        if (!g_file_test(known, G_FILE_TEST_EXISTS))
            copy_entry(shared, own, *name);
    }
}
