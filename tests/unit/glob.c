#include "base/glob.h"

#include <fnmatch.h>
#include <glib.h>

static void test_examples(void)
{
    static const struct {
        const char *glob, *text;
        bool matches;
    } rows[] = {
        { "src/*.ts", "src/a.ts", true },
        { "src/*.ts", "src/deep/a.ts", false },
        { "src/*.ts", "src/a.tsx", false },
        { "src/**/*.ts", "src/a.ts", true },
        { "src/**/*.ts", "src/a/b/c.ts", true },
        { "src/**/*.ts", "srcs/a.ts", false },
        { "**/x", "x", true },
        { "**/x", "a/bx", false },
        { "src/**", "src/.env", true },
        { "src/**", "src", false },
        { "**.css", "a/b.css", true },
        { "a?c", "aéc", true },
        { "a?c", "a/c", false },
        { "ab?", "a", false },
        { "*.{js,ts{,x}}", "a.tsx", true },
        { "*.{js,ts{,x}}", "a.jsx", false },
        { "{**/a,b}/c", "a/c", true },
        { "{id}", "{id}", true },
        { "app/[id]/**", "app/[id]/page.tsx", true },
        { "app/[id]/**", "app/id/page.tsx", false },
        { "app/(shop)/[[...slug]]/*", "app/(shop)/[[...slug]]/page.js", true },
        { "app/\\[id\\]/*", "app/[id]/a", true },
        { "app/\\[id\\]/*", "app/i/a", false },
        { "v[0-9].js", "v7.js", true },
        { "v[!0-9].js", "v7.js", false },
        { "a[{", "a[{", true },
        { "a\\*", "ab", false },
        { "**/api/*?page=2", "http://localhost:3000/api/users?page=2", true },
        { "", "", true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (wt_glob_match(rows[i].glob, rows[i].text) != rows[i].matches)
            g_test_fail_printf("%s on %s", rows[i].glob, rows[i].text);
}

static char *random_join(GRand *random, const char *const *parts, int count)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 7); left > 0; left--)
        g_string_append(text, parts[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, FALSE);
}

static void test_agrees_with_fnmatch(void)
{
    static const char *const parts[] = { "a", "b", "/", ".", "*", "?", "[ab]", "[!a]" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 50000; i++) {
        g_autofree char *glob = random_join(random, parts, G_N_ELEMENTS(parts));
        g_autofree char *text = random_join(random, parts, 4);
        if (!strstr(glob, "**") && wt_glob_match(glob, text) != !fnmatch(glob, text, FNM_PATHNAME))
            g_test_fail_printf("%s on %s", glob, text);
    }
}

static void test_does_not_backtrack(void)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append(glob, "**{a,aa}");
    g_autofree char *text = g_strnfill(2000, 'a');
    g_assert_true(wt_glob_match(glob->str, text));
    g_assert_false(wt_glob_match(g_string_append_c(glob, 'b')->str, text));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/glob/examples", test_examples);
    g_test_add_func("/glob/agrees-with-fnmatch", test_agrees_with_fnmatch);
    g_test_add_func("/glob/does-not-backtrack", test_does_not_backtrack);
    return g_test_run();
}
