#include "project/secrets.h"

#include "base/file.h"
#include "base/text.h"
#include "project/lock.h"

static WtJsonFile *read_store(const WtProject *project, GError **error)
{
    static const WtField schema = { .types = WT_FIELD_OBJECT, .each = &wt_field_string };
    g_autofree char *path = wt_project_private_path(project, "secrets.json");
    return g_file_test(path, G_FILE_TEST_EXISTS) ? wt_json_file_read(path, &schema, error)
                                                 : wt_json_file_parse("{}", path, NULL, error);
}

static WtJsonFile *lock_store(const WtProject *project, WtLock **lock, GError **error)
{
    g_autofree char *path = wt_project_private_path(project, "secrets.lock");
    *lock = wt_lock_await(path, "the secret store", error);
    return *lock ? read_store(project, error) : NULL;
}

/* A NULL value removes the name. */
static bool write_entry(WtJsonFile *store, const char *name, const char *value, GError **error)
{
    cJSON_DeleteItemFromObjectCaseSensitive(store->json, name);
    if (value)
        cJSON_AddStringToObject(store->json, name, value);
    g_autofree char *text = wt_json_print_pretty(store->json);
    return wt_file_write_private(store->path, text, -1, error);
}

static const char *get_stored(const WtJsonFile *store, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(store->json, name));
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
    g_autoptr(WtJsonFile) store = read_store(project, error);
    if (!store)
        return NULL;
    if (get_stored(store, name))
        return g_strdup(get_stored(store, name));
    g_autofree char *hint = wt_json_suggest_key(store->json, name);
    wt_fail(error, WT_ERROR_USAGE,
            "the secret %s is not set: run `web-tester secret set %s`, or set it in the "
            "environment or .env%s",
            name, name, hint);
    return NULL;
}

GStrv wt_secret_list(const WtProject *project, GError **error)
{
    g_autoptr(WtJsonFile) store = read_store(project, error);
    if (!store)
        return NULL;
    g_autoptr(GList) names = NULL;
    WT_JSON_EACH(entry, store->json)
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
    g_autoptr(WtLock) lock = NULL;
    g_autoptr(WtJsonFile) store = lock_store(project, &lock, error);
    return store && write_entry(store, name, value, error);
}

bool wt_secret_delete(const WtProject *project, const char *name, GError **error)
{
    g_autoptr(WtLock) lock = NULL;
    g_autoptr(WtJsonFile) store = lock_store(project, &lock, error);
    if (!store)
        return false;
    if (get_stored(store, name))
        return write_entry(store, name, NULL, error);
    g_autofree char *hint = wt_json_suggest_key(store->json, name);
    return wt_fail(error, WT_ERROR_USAGE, "no stored secret is named %s%s", name, hint);
}

char *wt_secret_keep(const WtProject *project, const char *wanted, const char *value,
                     GError **error)
{
    g_autoptr(WtLock) lock = NULL;
    g_autoptr(WtJsonFile) store = lock_store(project, &lock, error);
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
