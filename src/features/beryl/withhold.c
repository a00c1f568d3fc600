#include "features/beryl/withhold.h"

#include "base/list.h"
#include "base/private.h"
#include "base/text.h"
#include "project/dotenv.h"
#include "project/secrets.h"

/* Fields that often hold something private, though their names do not say so. */
#define LIKELY_PRIVATE "retype|\\bpin\\b"

typedef struct {
    GPtrArray *secrets;
    GHashTable *known;
    GString *found;
} Search;

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static void add_variable(GPtrArray *secrets, const char *name, const char *value)
{
    if (value && *value && wt_names_secret(name) && !g_str_has_suffix(name, "PWD"))
        g_ptr_array_add(secrets, g_strdup(value));
}

static bool gather_secrets(const WtProject *project, GPtrArray *secrets, GError **error)
{
    g_auto(GStrv) stored = wt_secret_list(project, error);
    for (char **name = stored; name && *name; name++) {
        char *value = wt_secret_get(project, *name, NULL);
        if (value)
            g_ptr_array_add(secrets, value);
    }
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        add_variable(secrets, *name, g_getenv(*name));
    for (const char *const *file = wt_dotenv_names; *file; file++) {
        g_autoptr(GHashTable) dotenv =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        wt_dotenv_read(wt_project_get_root(project), *file, dotenv, NULL);
        g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(dotenv, NULL);
        for (const char **key = keys; *key; key++)
            add_variable(secrets, *key, g_hash_table_lookup(dotenv, *key));
    }
    return stored != NULL;
}

/* A secret that is an ordinary word counts only as a whole value. */
static bool holds_secret(const Search *search, const cJSON *string)
{
    const char *text = string->valuestring;
    WT_EACH(const char, secret, search->secrets) {
        g_autofree char *encoded = g_uri_escape_string(secret, NULL, FALSE);
        bool distinct = strlen(secret) >= 12 || (strlen(secret) >= 6 && matches("[^a-z]", secret));
        if (distinct ? strstr(text, secret) || strstr(text, encoded)
                     : !g_strcmp0(string->string, "value") && g_str_equal(text, secret))
            return true;
    }
    return false;
}

static const char *classify(const Search *search, const cJSON *parent, const cJSON *string)
{
    const char *text = string->valuestring;
    const char *selector = wt_json_text(parent, "selector");
    if (!*text || g_hash_table_contains(search->known, text))
        return NULL;
    if (holds_secret(search, string))
        return "a secret's value";
    if (matches("://[^/?#@\\s]*:[^/?#@\\s{]+@", text))
        return "a password in a URL";
    if (!g_strcmp0(string->string, "value") && !strstr(text, "{{") &&
        (wt_names_secret(selector) || matches(LIKELY_PRIVATE, selector)))
        return "a password";
    return NULL;
}

static void withhold(const Search *search, cJSON *parent)
{
    WT_JSON_EACH(item, parent) {
        withhold(search, item);
        const char *what = cJSON_IsString(item) ? classify(search, parent, item) : NULL;
        if (!what)
            continue;
        cJSON_SetValuestring(item, "(withheld)");
        const cJSON *selector = wt_json_get(parent, "selector");
        bool can_show = cJSON_IsString(selector) && !holds_secret(search, selector);
        g_autofree char *place = wt_text_line(can_show ? selector->valuestring : "", 60);
        g_string_append_printf(search->found, "\n  %s%s%s: \"%s\" holds %s",
                               wt_json_text(parent, "action"), *place ? " " : "", place,
                               item->string ? item->string : parent->string, what);
    }
}

static void collect_strings(GHashTable *strings, const cJSON *json)
{
    if (cJSON_IsString(json))
        g_hash_table_add(strings, json->valuestring);
    WT_JSON_EACH(item, json)
        collect_strings(strings, item);
}

bool wt_withhold_secrets(const WtProject *project, cJSON *json, const cJSON *known, GString *found,
                         GError **error)
{
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) strings = g_hash_table_new(g_str_hash, g_str_equal);
    if (!gather_secrets(project, secrets, error))
        return false;
    collect_strings(strings, known);
    withhold(&(Search){ secrets, strings, found }, json);
    return true;
}
