#include "base/file.h"
#include "source/complaint.h"
#include "source/source_map.h"
#include "source/unwind.h"

#include <glib/gstdio.h>

static void append_number(GString *text, int number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    guint bits = (guint)ABS(number) << 1 | (number < 0);
    do
        g_string_append_c(text, digits[(bits & 31) | (bits > 31 ? 32 : 0)]);
    while (bits >>= 5);
}

static void collect(const WtMapping *mapping, void *all)
{
    g_array_append_vals(all, mapping, 1);
}

static GArray *list_mappings(const char *json)
{
    g_autoptr(WtSourceMap) map = wt_source_map_parse(json, NULL, NULL);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(WtMapping));
    wt_source_map_each(map, collect, all);
    return all;
}

static void test_map_as_others_write_it(void)
{
    /* It has a BOM, spaces, an escaped slash, and the columns 511 and 16 out of order. */
    g_autoptr(GArray) all = list_mappings("\xef\xbb\xbf{ \"mappings\" : \"+f,\\/e\" }");
    g_assert_cmpuint(all->len, ==, 2);
    g_assert_cmpint(g_array_index(all, WtMapping, 0).column, ==, 16);
    g_assert_cmpint(g_array_index(all, WtMapping, 1).column, ==, 511);
    g_assert_null(wt_source_map_parse("{\"mappings\":\"AAAA\",\"sources\":[\"cut", NULL, NULL));
}

static void test_map_round_trip(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        WtMapping all[40];
        WtMapping last = { 0 };
        g_autoptr(GString) text = g_string_new(NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
            bool new_line = g_rand_int_range(random, 0, 4) == 0;
            g_string_append(text, new_line ? ";" : i ? "," : "");
            last.column *= !new_line;
            all[i] =
                (WtMapping){ last.line + new_line, last.column + g_rand_int_range(random, 2, 5000),
                             g_rand_int_range(random, 0, 2), g_rand_int_range(random, 0, 99999),
                             g_rand_int_range(random, 0, 200) };
            append_number(text, all[i].column - last.column);
            append_number(text, all[i].source - last.source);
            append_number(text, all[i].source_line - last.source_line);
            append_number(text, all[i].source_column - last.source_column);
            last = all[i];
        }
        g_autofree char *json =
            g_strdup_printf("{\"sections\":[{\"offset\":{\"line\":3,\"column\":7},"
                            "\"map\":{\"sources\":[\"a\",\"b\"],\"mappings\":\"%s\"}}]}",
                            text->str);
        g_autoptr(GArray) mappings = list_mappings(json);
        /* A section starts with a mapping that ends the one before it. */
        guint skipped = mappings->len - G_N_ELEMENTS(all);
        g_assert_cmpuint(skipped, <=, 1);
        for (const WtMapping *put = all; put < all + G_N_ELEMENTS(all); put++) {
            const WtMapping *got = &g_array_index(mappings, WtMapping, put - all + skipped);
            g_assert_cmpint(got->line, ==, put->line + 3);
            g_assert_cmpint(got->column, ==, put->column + !put->line * 7);
            g_assert_cmpmem(&got->source, 3 * sizeof(int), &put->source, 3 * sizeof(int));
        }
    }
}

static WtLines *random_lines(GRand *random)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 20); left > 0; left--)
        g_string_append_printf(text, "%d%s", g_rand_int_range(random, 0, 6),
                               g_rand_boolean(random) ? "\r\n" : "\n");
    return wt_lines_new(text->str);
}

static void test_unchanged_lines_carry_over(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(WtLines) old = random_lines(random);
        g_autoptr(WtLines) new = random_lines(random);
        g_autoptr(GArray) hunks = wt_diff(old, new);
        for (int line = 1; line <= new->count; line++) {
            if (wt_diff_find(hunks, line))
                continue;
            int before = wt_diff_to_old(hunks, line);
            g_assert_cmpstr(wt_lines_get(old, before), ==, wt_lines_get(new, line));
            g_assert_cmpint(wt_diff_to_new(hunks, before), ==, line);
        }
    }
}

/* boom() throws, and each no() is passed over, but no yes(). */
static void test_unwind(void)
{
    static const struct {
        const char *code;
        bool caught;
    } rows[] = {
        { "yes(); boom(\nyes()\n); no()\nno()", false },
        { "try { boom(); no() } /* } */ catch { yes() } yes()", true },
        { "try { if (a) { boom() } no() }\ncatch (e) { yes() }", true },
        { "boom(); try { no() } catch { no() } no()", false },
        { "try { boom(); no() } finally { yes() } no()", false },
        { "try { try { boom() } finally { yes() } no() } catch { yes() }", true },
        { "boom(); '} catch'; `${'`'} } catch`; /[/]} catch/; no() // } catch", false },
        { "if (a) { boom() } catcher(); no()", false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *code = rows[i].code;
        g_autoptr(GArray) skipped = g_array_new(FALSE, FALSE, sizeof(WtSpan));
        int handler =
            wt_unwind(code, (int)(strstr(code, "boom") - code), (int)strlen(code), skipped);
        bool right = (handler >= 0) == rows[i].caught;
        for (int at = 0; code[at]; at++) {
            bool inside = false;
            for (guint j = 0; j < skipped->len; j++)
                inside |= g_array_index(skipped, WtSpan, j).start <= at &&
                          at < g_array_index(skipped, WtSpan, j).end;
            right &= !g_str_has_prefix(code + at, inside ? "yes(" : "no(");
        }
        if (!right)
            g_test_fail_printf("%s", code);
    }
}

static WtTree *make_tree(char **root)
{
    static const char *const files[][2] = {
        { "web/src/a.js", "const web = 1;\n" },    { "admin/src/a.js", "const admin = 1;\n" },
        { "web/app/(shop)/[id]/page.tsx", "x\n" }, { "web/src/App.vue", "x\n" },
        { "static/site.js", "const site = 1;\n" }, { ".env", "KEY=1\n" },
        { "node_modules/lib/b.js", "library\n" },
    };
    g_autofree char *made = g_dir_make_tmp("wt-XXXXXX", NULL);
    *root = realpath(made, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(*root, files[i][0], NULL);
        g_assert_true(wt_file_write(path, files[i][1], -1, NULL));
    }
    g_autofree char *web = g_build_filename(*root, "web", NULL);
    return wt_tree_new(*root, (const char *const[]){ web, *root, NULL });
}

static void test_find(void)
{
    static const char *const rows[][3] = {
        { "http://localhost:5173/src/a.js?t=1", "const web = 1;\r\n", "web/src/a.js" },
        { "http://localhost:5174/src/a.js", "const admin = 1;\n", "admin/src/a.js" },
        { "webpack://_N_E/./app/(shop)/%5Bid%5D/page.tsx?1f", NULL,
          "web/app/(shop)/[id]/page.tsx" },
        { "file:///in/a/container/admin/src/a.js", NULL, "admin/src/a.js" },
        { "/assets/site-3f2a91c0d4.js", "const site = 1;\n", "static/site.js" },
        { "/elsewhere/site.js", "some other script\n", NULL },
        { "/node_modules/lib/b.js", "library\n", NULL },
        { "../.env", "KEY=1\n", NULL },
    };
    g_autofree char *root = NULL;
    g_autoptr(WtTree) tree = make_tree(&root);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(WtLines) served = rows[i][1] ? wt_lines_new(rows[i][1]) : NULL;
        g_assert_cmpstr(wt_tree_find(tree, rows[i][0], served), ==, rows[i][2]);
    }
    wt_file_remove_tree(root);
}

static void test_complaints(void)
{
    static const char *const rows[][2] = {
        { "Transform failed with 1 error:\n\n[PARSE_ERROR] Unexpected token\n ╭─[ src/a.js:4:23 ]",
          "web/src/a.js:4:23 Unexpected token" },
        { "Transform failed with 1 error:\n/x/web/src/a.js:3:9: ERROR: Expected \";\"",
          "web/src/a.js:3:9 Expected \";\"" },
        { "/x/web/src/a.js: Unexpected token (17:29)\n",
          "web/src/a.js:17:29 Unexpected token (17:29)" },
        { "Failed to resolve import \"./a.js\" from \"src/App.vue\".\n/x/src/App.vue:3:22",
          "web/src/App.vue:3:22 Failed to resolve import \"./a.js\" from \"src/App.vue\"." },
        { "./app/(shop)/[id]/page.tsx:2:1\n\033[31mError: Expected ','\033[0m",
          "web/app/(shop)/[id]/page.tsx:2:1 Expected ','" },
        { "ERROR in ./src/a.js 3:20-24\nModule parse failed: Unexpected token",
          "web/src/a.js:3:20 Module parse failed: Unexpected token" },
        { "./src/a.js\nModule build failed (from ./node_modules/lib/b.js):\nSyntaxError: No\n> 5 | "
          "x",
          "web/src/a.js:5:0 No" },
        { "src/App.vue(7,3)\nTS2322: Type 'string' is wrong",
          "web/src/App.vue:7:3 TS2322: Type 'string' is wrong" },
        { "Out of memory", "-:0:0 Out of memory" },
    };
    g_autofree char *root = NULL;
    g_autoptr(WtTree) tree = make_tree(&root);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(WtComplaint) found = { 0 };
        wt_complaint_read(&found, tree, rows[i][0]);
        g_autofree char *text = g_strdup_printf("%s:%d:%d %s", found.path ? found.path : "-",
                                                found.line, found.column, found.summary);
        if (!g_str_equal(text, rows[i][1]))
            g_test_fail_printf("%s, not %s", text, rows[i][1]);
    }
    wt_file_remove_tree(root);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/source/map-as-others-write-it", test_map_as_others_write_it);
    g_test_add_func("/source/map-round-trip", test_map_round_trip);
    g_test_add_func("/source/unchanged-lines-carry-over", test_unchanged_lines_carry_over);
    g_test_add_func("/source/unwind", test_unwind);
    g_test_add_func("/source/find", test_find);
    g_test_add_func("/source/complaints", test_complaints);
    return g_test_run();
}
