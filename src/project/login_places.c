#include "project/login_places.h"

#include "base/file.h"
#include "base/url.h"
#include "project/worktrees.h"

#include <glib/gstdio.h>

#define SHARED "logins"
#define OWN "own-logins"
/* Beside a shared login: {root, origin} of the checkout and the server that it came from. */
#define SOURCE_SUFFIX ".source"

WtLock *wt_logins_lock(const WtProject *project, GError **error)
{
    g_autofree char *path = wt_project_shared_path(project, "logins.lock");
    return wt_lock_await(path, "the saved logins", error);
}

static char *get_shared_path(const WtProject *project, const char *file)
{
    g_autofree char *name = g_build_filename(SHARED, file, NULL);
    return wt_project_shared_path(project, name);
}

static char *get_own_path(const char *root, const char *file)
{
    g_autofree char *name = g_build_filename(OWN, file, NULL);
    return wt_private_path_of(root, name);
}

static cJSON *read_source(const char *login)
{
    g_autofree char *path = g_strconcat(login, SOURCE_SUFFIX, NULL);
    return wt_json_read(path, NULL);
}

static bool write_source(const char *login, const char *root, const char *origin, GError **error)
{
    g_autofree char *path = g_strconcat(login, SOURCE_SUFFIX, NULL);
    g_autoptr(cJSON) source = wt_json_new("{root:%s,origin:%s}", root, origin);
    g_autofree char *text = wt_json_print_pretty(source);
    return wt_file_write_private(path, text, -1, error);
}

/* A login becomes the shared one if there is none. Else its worktree goes on using it. */
static void adopt_logins(const WtProject *project, const char *root, const char *folder)
{
    g_auto(GStrv) files = wt_file_list(folder, "");
    for (char **file = files; *file; file++) {
        g_autofree char *old = g_build_filename(folder, *file, NULL);
        if (g_str_has_suffix(*file, ".lock"))
            g_remove(old);
        if (!g_str_has_suffix(*file, ".json"))
            continue;
        g_autofree char *shared = get_shared_path(project, *file);
        g_autoptr(cJSON) readable = wt_json_read(old, NULL);
        bool first = readable && !g_file_test(shared, G_FILE_TEST_EXISTS) &&
                     write_source(shared, root, NULL, NULL);
        g_autofree char *own = get_own_path(root, *file);
        g_autofree char *own_folder = g_path_get_dirname(own);
        if (!first)
            g_mkdir_with_parents(own_folder, 0700);
        g_rename(old, first ? shared : own);
    }
    g_rmdir(folder);
}

char *wt_login_path(const WtProject *project, const char *account)
{
    if (wt_project_has_old_store(project, SHARED)) {
        g_autoptr(WtLock) lock = wt_logins_lock(project, NULL);
        if (lock)
            wt_project_each_old_store(project, SHARED, adopt_logins);
    }
    g_autofree char *escaped = g_uri_escape_string(account, NULL, TRUE);
    g_autofree char *file = g_strconcat(escaped, ".json", NULL);
    g_autofree char *own = get_own_path(wt_project_get_root(project), file);
    if (g_file_test(own, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    /* Where the home folder is read-only, a login of 0.1.0 is still in its old place. */
    g_autofree char *old_folder = wt_project_private_path(project, SHARED);
    g_autofree char *old = g_build_filename(old_folder, file, NULL);
    return g_file_test(old, G_FILE_TEST_EXISTS) ? g_steal_pointer(&old)
                                                : get_shared_path(project, file);
}

static bool is_own(const WtProject *project, const char *shared, const cJSON *source)
{
    if (wt_json_string(source, "root"))
        return wt_json_is(source, "root", wt_project_get_root(project));
    /* 0.1.0 noted no source, and saved here only from the main worktree. */
    g_autofree char *own_folder = wt_project_private_path(project, SHARED);
    return g_str_has_prefix(shared, own_folder);
}

/* Whether the shared login is another checkout's, for what may be another server on loopback. */
static bool belongs_elsewhere(const WtProject *project, const char *shared, const char *origin)
{
    if (!g_file_test(shared, G_FILE_TEST_EXISTS) || !wt_url_is_loopback(origin))
        return false;
    g_autoptr(cJSON) source = read_source(shared);
    const char *root = wt_json_string(source, "root");
    bool is_abandoned = root && !g_file_test(root, G_FILE_TEST_IS_DIR);
    return !is_own(project, shared, source) && !is_abandoned &&
           !wt_json_is(source, "origin", origin);
}

static char *get_server(const WtProject *project, const char *url)
{
    char *origin = wt_url_origin(url);
    return origin ? origin : wt_url_origin(wt_project_get_base_url(project));
}

static bool has_storage_of(const cJSON *state, const char *origin)
{
    WT_JSON_EACH(site, wt_json_get(state, "origins"))
        if (wt_json_is(site, "origin", origin))
            return true;
    return false;
}

char *wt_login_rotation_path(const WtProject *project, const char *path, const cJSON *state,
                             const char *url, GError **error)
{
    const char *root = wt_project_get_root(project);
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *shared = get_shared_path(project, file);
    g_autofree char *origin = get_server(project, url);
    if (!g_str_equal(path, shared) || !wt_url_is_loopback(origin))
        return g_strdup(path);
    g_autoptr(cJSON) source = read_source(path);
    const char *server = wt_json_string(source, "origin");
    if (is_own(project, path, source))
        return server || write_source(path, root, origin, error) ? g_strdup(path) : NULL;
    /* 0.1.0 noted no server, so only the login's storage can show that this is the same one. */
    bool is_same = server ? g_str_equal(server, origin) : has_storage_of(state, origin);
    return is_same ? g_strdup(path) : get_own_path(root, file);
}

char *wt_login_claim_path(const WtProject *project, const char *path, const char *url,
                          GError **error)
{
    const char *root = wt_project_get_root(project);
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *own = get_own_path(root, file);
    g_autofree char *origin = get_server(project, url);
    if (g_str_equal(path, own) || belongs_elsewhere(project, path, origin))
        return g_steal_pointer(&own);
    /* A login to staging is only added to the file, so the source of its loopback login stays. */
    bool adds = g_file_test(path, G_FILE_TEST_EXISTS) && !wt_url_is_loopback(origin);
    return adds || write_source(path, root, origin, error) ? g_strdup(path) : NULL;
}
