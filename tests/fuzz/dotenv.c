#include "../support/fuzz.h"

#include "project/dotenv.h"
#include "project/dotenv_references.h"

static GHashTable *parse(const char *text)
{
    GHashTable *variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    wt_dotenv_parse(text, variables);
    return variables;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GHashTable) variables = parse(text);
    GHashTableIter each;
    g_hash_table_iter_init(&each, variables);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        g_assert_nonnull(strstr(text, name));
        g_assert_true(g_utf8_validate(value, -1, NULL));
        g_autofree char *expanded = wt_dotenv_expand(variables, name, size % 2);
        g_assert_true(g_utf8_validate(expanded, -1, NULL));
        g_assert_true(strchr(value, '$') || g_str_equal(expanded, value));
    }

    /* No broken line swallows the next. */
    g_autofree char *longer = g_strconcat(text, "\nLAST=1", NULL);
    g_autoptr(GHashTable) more = parse(longer);
    g_assert_cmpstr(g_hash_table_lookup(more, "LAST"), ==, "1");
    return 0;
}
