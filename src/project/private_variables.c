#include "project/private_variables.h"

#include "base/mask.h"
#include "base/private.h"
#include "project/dotenv.h"
#include "project/dotenv_references.h"

void wt_mask_variable(const char *name, const char *value)
{
    if (wt_is_private_variable(name, value))
        wt_mask_add(value);
    /* A driver may log the parts of its URL one by one. */
    g_autofree char *password = wt_find_url_password(value);
    if (password && wt_is_private_variable("PASSWORD", password))
        wt_mask_add(password);
}

void wt_mask_environment(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        const char *value = g_getenv(*name);
        if (value && g_utf8_validate(value, -1, NULL) && g_utf8_validate(*name, -1, NULL))
            wt_mask_variable(*name, value);
    }
}

/* ".env.example" holds no real values. */
static bool is_dotenv_file(const char *name)
{
    return g_regex_match_simple(
        "^(\\.env(?!.*\\.(example|sample|template|dist)$)(\\..+)?|\\.dev\\.vars)$", name,
        G_REGEX_RAW, 0);
}

/* The app may read a value as it is written, or expanded. */
static void mask_both_readings(void *name, void *value, void *variables)
{
    wt_mask_variable(name, value);
    g_autofree char *expanded = strchr(value, '$') ? wt_dotenv_expand(variables, name, true) : NULL;
    if (expanded)
        wt_mask_variable(name, expanded);
}

void wt_mask_dotenv_files(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (*name != '.' || !is_dotenv_file(name))
            continue;
        g_autoptr(GHashTable) variables =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        wt_dotenv_read(folder, name, variables, NULL);
        g_hash_table_foreach(variables, mask_both_readings, variables);
    }
}
