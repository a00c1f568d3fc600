#include "project/logins.h"

#include "base/file.h"
#include "base/mask.h"
#include "base/private.h"

#define PREFERENCE "^(?!.*(sess|token)).*(lang|locale|theme|mode|cart|basket|consent|pref|currency)"
#define TOKEN_SIGNS "token|\\beyJ" /* a JSON Web Token starts with "eyJ" */
#define TOKEN_LENGTH 16

static const WtField cookie[] = {
    { "name", .types = WT_FIELD_STRING },
    { "value", .types = WT_FIELD_STRING },
    { "domain", WT_FIELD_STRING, .required = true },
    { "path", .types = WT_FIELD_STRING },
    { "expires", .types = WT_FIELD_NUMBER },
    { "httpOnly", .types = WT_FIELD_BOOL },
    { "secure", .types = WT_FIELD_BOOL },
    { "sameSite", WT_FIELD_STRING, .choices = "Strict|Lax|None" },
    { 0 },
};

static const WtField item[] = {
    { "name", .types = WT_FIELD_STRING },
    { "value", .types = WT_FIELD_STRING },
    { 0 },
};

#define LIST_OF(fields)                                                                            \
    .types = WT_FIELD_ARRAY, .each = &(const WtField)                                              \
    {                                                                                              \
        .types = WT_FIELD_OBJECT, .members = (fields), .open = true                                \
    }

static const WtField store[] = {
    { "name", .types = WT_FIELD_STRING },
    { "records", WT_FIELD_ARRAY, .required = true },
    { "indexes", WT_FIELD_ARRAY, .required = true },
    { 0 },
};

static const WtField database[] = {
    { "name", .types = WT_FIELD_STRING },
    { "version", .types = WT_FIELD_NUMBER },
    { "stores", LIST_OF(store), .required = true },
    { 0 },
};

static const WtField origin[] = {
    { "origin", WT_FIELD_STRING, .required = true },
    { "localStorage", LIST_OF(item) },
    { "indexedDB", LIST_OF(database) },
    { 0 },
};

static const WtField login[] = {
    { "cookies", LIST_OF(cookie) },
    { "origins", LIST_OF(origin) },
    { 0 },
};

static const WtField schema = { .types = WT_FIELD_OBJECT, .members = login };

static bool is_credential(const cJSON *entry)
{
    return wt_json_true(entry, "httpOnly") || wt_names_credential(wt_json_text(entry, "name"));
}

static void mask_tokens(const cJSON *entries)
{
    WT_JSON_EACH(entry, entries)
        if (strlen(wt_json_text(entry, "value")) >= TOKEN_LENGTH && is_credential(entry))
            wt_mask_add(wt_json_text(entry, "value"));
}

/* A value in IndexedDB is named by its member, or by the key beside it. */
static void mask_records(const cJSON *node, const char *name)
{
    if (cJSON_IsString(node) && strlen(node->valuestring) >= TOKEN_LENGTH &&
        wt_names_credential(name))
        wt_mask_add(node->valuestring);
    WT_JSON_EACH(child, node) {
        const char *member = child->string ? child->string : name;
        mask_records(child, g_str_equal(member, "value") ? wt_json_text(node, "key")
                            : g_str_equal(member, "v")   ? wt_json_text(node, "k")
                                                         : member);
    }
}

cJSON *wt_login_read(const char *path, GError **error)
{
    g_autoptr(WtJsonFile) file = wt_json_file_read(path, &schema, error);
    if (!file)
        return NULL;
    mask_tokens(wt_json_get(file->json, "cookies"));
    WT_JSON_EACH(site, wt_json_get(file->json, "origins")) {
        mask_tokens(wt_json_get(site, "localStorage"));
        mask_records(wt_json_get(site, "indexedDB"), "");
    }
    return g_steal_pointer(&file->json);
}

bool wt_login_is_empty(const cJSON *state)
{
    WT_JSON_EACH(site, wt_json_get(state, "origins"))
        if (wt_json_first(wt_json_get(site, "localStorage")) ||
            wt_json_first(wt_json_get(site, "indexedDB")))
            return false;
    return !wt_json_first(wt_json_get(state, "cookies"));
}

static bool write_state(const char *path, const cJSON *state, GError **error)
{
    g_autofree char *text = wt_json_print_pretty(state);
    return wt_file_write_private(path, text, -1, error);
}

/* Of a cookie or an origin, with a dot before it. */
static char *get_host(const cJSON *entry)
{
    const char *domain = wt_json_string(entry, "domain");
    if (domain)
        return g_strconcat(".", domain + (*domain == '.'), NULL);
    g_autofree char *host = NULL;
    g_uri_split_network(wt_json_text(entry, "origin"), G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return g_strconcat(".", host, NULL);
}

static const char *const lists[] = { "cookies", "origins" };

static bool covers(const cJSON *state, const cJSON *old_entry)
{
    g_autofree char *old_host = get_host(old_entry);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        WT_JSON_EACH(entry, wt_json_get(state, lists[i])) {
            g_autofree char *host = get_host(entry);
            if (g_str_has_suffix(host, old_host) || g_str_has_suffix(old_host, host))
                return true;
        }
    }
    return false;
}

bool wt_login_save(const WtProject *project, const char *account, const char *url,
                   const cJSON *state, GError **error)
{
    g_autofree char *old_path = wt_login_path(project, account);
    g_autoptr(WtLock) lock = wt_logins_lock(project, error);
    g_autofree char *path = lock ? wt_login_claim_path(project, old_path, url, error) : NULL;
    if (!path)
        return false;
    g_autoptr(cJSON) old = wt_login_read(old_path, NULL);
    g_autoptr(cJSON) merged = cJSON_Duplicate(state, true);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        WT_JSON_EACH(entry, wt_json_get(old, lists[i]))
            if (!covers(state, entry))
                wt_json_push(wt_json_ensure_array(merged, lists[i]), "%j", entry);
    return write_state(path, merged, error);
}

/* The cookie, origin or storage item in entries that stands for the same thing as like. */
static const cJSON *find_same(const cJSON *entries, const cJSON *like)
{
    static const char *const keys[] = { "name", "domain", "path", "origin" };
    WT_JSON_EACH(entry, entries) {
        bool same = true;
        for (size_t i = 0; same && i < G_N_ELEMENTS(keys); i++)
            same = g_str_equal(wt_json_text(entry, keys[i]), wt_json_text(like, keys[i]));
        if (same)
            return entry;
    }
    return NULL;
}

/* Signing out often leaves a stub, such as "deleted" or {"token":null}, where a token was. */
static bool is_stub(const char *value, const char *old)
{
    const char *nothing = "^\\W*(null|undefined|false|0|deleted|none|guest|anonymous|logged.?out)?"
                          "\\W*$";
    return strlen(value) * 2 < strlen(old) ||
           g_regex_match_simple(nothing, value, G_REGEX_CASELESS, 0) ||
           (strstr(value, ":null") && !strstr(old, ":null"));
}

/* Other state, such as a cart or a language, must not travel from one run to the next. */
static bool holds_token(const cJSON *entry)
{
    if (g_regex_match_simple(PREFERENCE, wt_json_text(entry, "name"), G_REGEX_CASELESS, 0))
        return false;
    return wt_json_get(entry, "domain") || is_credential(entry) ||
           g_regex_match_simple(TOKEN_SIGNS, wt_json_text(entry, "value"), G_REGEX_CASELESS, 0);
}

/* A store follows a rotation if it holds tokens, and has as many records as before. */
static void rotate_stores(cJSON *saved, const cJSON *before, const cJSON *after)
{
    WT_JSON_EACH(entry, saved) {
        const cJSON *first = find_same(before, entry);
        const cJSON *last = find_same(after, entry);
        rotate_stores(wt_json_get(entry, "stores"), wt_json_get(first, "stores"),
                      wt_json_get(last, "stores"));
        const cJSON *records = wt_json_get(last, "records");
        const cJSON *kept = wt_json_get(entry, "records");
        if (!records || !cJSON_Compare(entry, first, true) ||
            cJSON_GetArraySize(records) != cJSON_GetArraySize(kept))
            continue;
        g_autofree char *old = wt_json_print(kept);
        g_autofree char *value = wt_json_print(records);
        if (g_regex_match_simple(TOKEN_SIGNS, old, G_REGEX_CASELESS, 0) && !is_stub(value, old))
            wt_json_set(entry, "{records:%j}", records);
    }
}

static void rotate(cJSON *saved, const cJSON *before, const cJSON *after)
{
    WT_JSON_EACH(entry, saved) {
        const cJSON *first = find_same(before, entry);
        const cJSON *last = find_same(after, entry);
        if (wt_json_get(entry, "origin")) {
            rotate(wt_json_get(entry, "localStorage"), wt_json_get(first, "localStorage"),
                   wt_json_get(last, "localStorage"));
            rotate_stores(wt_json_get(entry, "indexedDB"), wt_json_get(first, "indexedDB"),
                          wt_json_get(last, "indexedDB"));
            continue;
        }
        const char *old = wt_json_text(entry, "value");
        const char *value = wt_json_text(last, "value");
        if (last && wt_json_is(first, "value", old) && holds_token(entry) && !is_stub(value, old))
            wt_json_set(entry, "{value:%s,expires?:%j}", value, wt_json_get(last, "expires"));
    }
}

bool wt_login_refresh(const WtProject *project, const char *account, const char *url,
                      const cJSON *before, const cJSON *after, GError **error)
{
    g_autofree char *path = wt_login_path(project, account);
    g_autoptr(WtLock) lock = wt_logins_lock(project, error);
    g_autoptr(cJSON) old = lock ? wt_login_read(path, error) : NULL;
    if (!old)
        return false;
    g_autoptr(cJSON) saved = cJSON_Duplicate(old, true);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        rotate(wt_json_get(saved, lists[i]), wt_json_get(before, lists[i]),
               wt_json_get(after, lists[i]));
    if (cJSON_Compare(saved, old, true))
        return true;
    /* A server that does not know another's session hands out a guest's, which looks like a
     * rotation. Only an account's probe shows that it is one. */
    g_autofree char *target = wt_project_get_account(project, account, NULL)
                                  ? g_strdup(path)
                                  : wt_login_rotation_path(project, path, old, url, error);
    return target && write_state(target, saved, error);
}
