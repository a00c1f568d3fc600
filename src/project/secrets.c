#include "project/secrets.h"

#include "base/file.h"
#include "base/self.h"
#include "base/text.h"
#include "project/lock.h"
#include "project/worktrees.h"

#include <glib/gstdio.h>

#define SHARED "secrets.json"
/* What a worktree had stored with 0.1.0 under a name for which another had another value. */
#define OWN "own-secrets.json"

/* The repository's secrets, and those that overrule them in this worktree. */
typedef struct {
    WtLock *lock;
    WtJsonFile *shared, *own;
    cJSON *all;
} Store;

static void free_store(Store *store)
{
    wt_lock_free(store->lock);
    wt_json_file_free(store->shared);
    wt_json_file_free(store->own);
    cJSON_Delete(store->all);
    g_free(store);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, free_store)

static WtJsonFile *read_file(const char *path, GError **error)
{
    static const WtField schema = { .types = WT_FIELD_OBJECT, .each = &wt_field_string };
    return g_file_test(path, G_FILE_TEST_EXISTS) ? wt_json_file_read(path, &schema, error)
                                                 : wt_json_file_parse("{}", path, NULL, error);
}

static const char *get_entry(const cJSON *entries, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entries, name));
}

/* A NULL value removes the name. */
static bool write_to(WtJsonFile *file, const char *name, const char *value, GError **error)
{
    cJSON_DeleteItemFromObjectCaseSensitive(file->json, name);
    if (value)
        cJSON_AddStringToObject(file->json, name, value);
    g_autofree char *text = wt_json_print_pretty(file->json);
    return wt_file_write_private(file->path, text, -1, error);
}

/* The old file goes only once each of its values is in a new one. */
static void adopt_secrets(const WtProject *project, const char *root, const char *path)
{
    g_autofree char *shared_path = wt_project_shared_path(project, SHARED);
    g_autofree char *own_path = wt_private_path_of(root, OWN);
    g_autoptr(WtJsonFile) old = read_file(path, NULL);
    g_autoptr(WtJsonFile) shared = read_file(shared_path, NULL);
    g_autoptr(WtJsonFile) own = read_file(own_path, NULL);
    if (!old || !shared || !own)
        return;
    WT_JSON_EACH(entry, old->json) {
        const char *known = get_entry(shared->json, entry->string);
        if (g_strcmp0(known, entry->valuestring) != 0 &&
            !write_to(known ? own : shared, entry->string, entry->valuestring, NULL))
            return;
    }
    g_remove(path);
}

static Store *open_store(const WtProject *project, bool to_write, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    bool has_old = wt_project_has_old_store(project, SHARED);
    g_autofree char *lock = wt_project_shared_path(project, "secrets.lock");
    /* Reading must work where the home folder is read-only, as in an agent's sandbox. */
    if (to_write || has_old)
        store->lock = wt_lock_await(lock, "the secret store", to_write ? error : NULL);
    if (to_write && !store->lock)
        return NULL;
    if (has_old && store->lock)
        wt_project_each_old_store(project, SHARED, adopt_secrets);
    g_autofree char *shared = wt_project_shared_path(project, SHARED);
    g_autofree char *own = wt_project_private_path(project, OWN);
    /* If this worktree's old file is still there, it could not be moved, or it is damaged and
     * reading it says how. */
    g_autofree char *old = wt_project_private_path(project, SHARED);
    g_autoptr(WtJsonFile) left = read_file(old, error);
    if (!left || !(store->shared = read_file(shared, error)) ||
        !(store->own = read_file(own, error)))
        return NULL;
    store->all = cJSON_Duplicate(store->shared->json, true);
    wt_json_set(store->all, "%j", left->json);
    wt_json_set(store->all, "%j", store->own->json);
    return g_steal_pointer(&store);
}

/* It changes the value that this worktree sees. */
static bool write_entry(Store *store, const char *name, const char *value, GError **error)
{
    return write_to(get_entry(store->own->json, name) ? store->own : store->shared, name, value,
                    error);
}

static const char *get_stored(const Store *store, const char *name)
{
    return get_entry(store->all, name);
}

/* CI systems give an empty variable for a secret that they lack. */
static const char *get_variable(const WtProject *project, const char *name)
{
    const char *value = wt_project_get_own_variable(project, name);
    return value && *value ? value : NULL;
}

char *wt_secret_get(const WtProject *project, const char *name, GError **error)
{
    if (get_variable(project, name))
        return g_strdup(get_variable(project, name));
    g_autoptr(Store) store = open_store(project, false, error);
    if (!store)
        return NULL;
    if (get_stored(store, name))
        return g_strdup(get_stored(store, name));
    g_autofree char *hint = wt_json_suggest_key(store->all, name);
    wt_fail(error, WT_ERROR_USAGE,
            "the secret %s is not set: run `%s secret set %s`, or set it in the "
            "environment or .env%s",
            name, wt_self_get_command(), name, hint);
    return NULL;
}

GStrv wt_secret_list(const WtProject *project, GError **error)
{
    g_autoptr(Store) store = open_store(project, false, error);
    if (!store)
        return NULL;
    g_autoptr(GList) names = NULL;
    WT_JSON_EACH(entry, store->all)
        names = g_list_prepend(names, entry->string);
    names = g_list_sort(names, (GCompareFunc)g_strcmp0);
    g_autoptr(GStrvBuilder) sorted = g_strv_builder_new();
    for (const GList *name = names; name; name = name->next)
        g_strv_builder_add(sorted, name->data);
    return g_strv_builder_end(sorted);
}

bool wt_secret_check_name(const char *name, GError **error)
{
    /* What was typed stays out of the message: it may be NAME=VALUE. */
    return g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", name, 0, 0) ||
           wt_fail(error, WT_ERROR_USAGE,
                   "a secret's name has only letters, digits and _, as in ADMIN_PASSWORD");
}

bool wt_secret_set(const WtProject *project, const char *name, const char *value, GError **error)
{
    if (!wt_secret_check_name(name, error))
        return false;
    if (!*value || !g_utf8_validate(value, -1, NULL))
        return wt_fail(error, WT_ERROR_USAGE, "the value for %s is %s", name,
                       *value ? "not UTF-8 text" : "empty");
    g_autoptr(Store) store = open_store(project, true, error);
    return store && write_entry(store, name, value, error);
}

bool wt_secret_delete(const WtProject *project, const char *name, GError **error)
{
    g_autoptr(Store) store = open_store(project, true, error);
    if (!store)
        return false;
    if (get_stored(store, name))
        return write_entry(store, name, NULL, error);
    g_autofree char *hint = wt_json_suggest_key(store->all, name);
    return wt_fail(error, WT_ERROR_USAGE, "no stored secret is named %s%s", name, hint);
}

char *wt_secret_keep(const WtProject *project, const char *wanted, const char *value,
                     GError **error)
{
    g_autoptr(Store) store = open_store(project, true, error);
    for (int repeat = 1; store; repeat++) {
        g_autofree char *name =
            repeat == 1 ? g_strdup(wanted) : g_strdup_printf("%s_%d", wanted, repeat);
        const char *variable = get_variable(project, name);
        const char *stored = get_stored(store, name);
        if ((variable && !g_str_equal(variable, value)) || (stored && !g_str_equal(stored, value)))
            continue;
        return stored || write_entry(store, name, value, error) ? g_steal_pointer(&name) : NULL;
    }
    return NULL;
}
