#include "project/dotenv_values.h"

#include "project/dotenv.h"
#include "project/dotenv_references.h"
#include "project/private_variables.h"

struct WtDotenvValues {
    GStringChunk *strings; /* owns all that the tables hold, and all that they held before */
    GHashTable *by_name;
    GHashTable *files;
};

WtDotenvValues *wt_dotenv_values_new(void)
{
    WtDotenvValues *values = g_new(WtDotenvValues, 1);
    *values = (WtDotenvValues){ g_string_chunk_new(1024), g_hash_table_new(g_str_hash, g_str_equal),
                                g_hash_table_new(g_str_hash, g_str_equal) };
    return values;
}

void wt_dotenv_values_free(WtDotenvValues *values)
{
    g_hash_table_unref(values->by_name);
    g_hash_table_unref(values->files);
    g_string_chunk_free(values->strings);
    g_free(values);
}

static bool read_folder(const char *folder, GHashTable *written, GHashTable *files, GError **error)
{
    for (const char *const *file = wt_dotenv_names; *file; file++) {
        g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (!wt_dotenv_read(folder, *file, own, error))
            return false;
        GHashTableIter each;
        g_hash_table_iter_init(&each, own);
        for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
            g_hash_table_replace(written, g_strdup(name), g_strdup(value));
            g_hash_table_replace(files, g_strdup(name), (char *)*file);
        }
    }
    return true;
}

bool wt_dotenv_values_read(WtDotenvValues *values, const char *root, const char *here,
                           GError **error)
{
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!read_folder(root, written, files, error) || !read_folder(here, written, files, error))
        return false;
    g_hash_table_remove_all(values->by_name);
    g_hash_table_remove_all(values->files);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *file; g_hash_table_iter_next(&each, &name, &file);) {
        /* 0.1.0 read only .env, and kept the backslash of a password's "\$". */
        g_autofree char *value = wt_dotenv_expand(written, name, !g_str_equal(file, ".env"));
        char *key = g_string_chunk_insert_const(values->strings, name);
        g_hash_table_insert(values->by_name, key,
                            g_string_chunk_insert_const(values->strings, value));
        g_hash_table_insert(values->files, key, file);
        if (!g_str_equal(value, g_hash_table_lookup(written, name)))
            wt_mask_variable(name, value);
    }
    return true;
}

const char *wt_dotenv_values_get(const WtDotenvValues *values, const char *name)
{
    return g_hash_table_lookup(values->by_name, name);
}

const char *wt_dotenv_values_get_file(const WtDotenvValues *values, const char *name)
{
    return g_hash_table_lookup(values->files, name);
}
