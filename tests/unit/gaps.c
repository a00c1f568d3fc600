#include "source/gaps.h"

#include <string.h>

/* A place in the source, and the text at which the served code shows it. */
typedef struct {
    const char *at;
    int line, column;
} Mapped;

/* Fills the gaps of a script made from one file. Each source line must then be shown at the text
 * that `expected` has for it, or nowhere for NULL. */
static void check(const char *path, const char *source, const char *script, const Mapped *mapped,
                  const char *const *expected)
{
    g_autoptr(WtLines) file = wt_lines_new(source);
    g_autoptr(GArray) drift = wt_diff(file, file);
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    WtOrigin origin = { .path = path, .file = file, .drift = drift };
    g_ptr_array_add(origins, &origin);
    WtServed served = { .units = (char *)script,
                        .length = (int)strlen(script),
                        .origins = origins,
                        .points = g_array_new(FALSE, FALSE, sizeof(WtScriptPlace)) };
    for (; mapped->at; mapped++) {
        WtScriptPlace point = { (int)(strstr(script, mapped->at) - script), 0, mapped->line,
                                mapped->column, false };
        g_array_append_val(served.points, point);
    }
    wt_served_fill_gaps(&served);

    for (int line = 1; line <= file->count; line++) {
        const char *wanted = expected[line - 1] ? strstr(script, expected[line - 1]) : NULL;
        bool shown = false;
        for (guint i = 0; i < served.points->len; i++) {
            const WtScriptPlace *point = wt_served_point(&served, i);
            if (point->line == line)
                g_assert_cmpstr(script + point->offset, ==, wanted);
            shown |= point->line == line;
        }
        g_assert_cmpint(shown ? line : -line, ==, wanted ? line : -line);
    }
    g_array_unref(served.points);
}

static void test_text_runs_on(void)
{
    check("Note.jsx", "<p>\n  Thank you for\n  your order\n  {/* a remark */}\n</p>;",
          "jsx('p', { children: \"Thank you for your order\" });",
          (Mapped[]){ { "jsx(", 1, 0 }, { "\"Thank", 2, 2 }, { ");", 5, 4 }, { 0 } },
          (const char *[]){ "jsx(", "\"Thank", "\"Thank", NULL, ");" });
}

static void test_code_does_not_run_on(void)
{
    check("a.ts", "save(\n  cart as Cart\n);", "save(cart);",
          (Mapped[]){ { "save", 1, 0 }, { ");", 3, 0 }, { 0 } },
          (const char *[]){ "save", NULL, ");" });
}

static void test_svelte_markup(void)
{
    check("Cart.svelte",
          "<script>let open;</script>\n"
          "{#if open}\n"
          "  <p\n"
          "    class=\"note\"\n"
          "  >\n"
          "    Nothing here yet\n"
          "  </p>\n"
          "{/if}\n"
          "<style>\n"
          "  p { color: red }\n"
          "</style>",
          "import 'svelte';\n"
          "var root_1 = $.add_locations($.from_html(`<p class=\"note\">Nothing here yet</p>`), "
          "Cart[$.FILENAME], [[3, 2]]);\n"
          "function Cart() { let open; $.if(() => { var p = root_1(); }); }",
          (Mapped[]){ { "let open", 1, 8 }, { "$.if", 2, 0 }, { 0 } },
          (const char *[]){ "let open", "$.if", "= root_1()", "= root_1()", "= root_1()",
                            "= root_1()", NULL, NULL, NULL, NULL, NULL });
}

static void test_vue_hoisted_attributes(void)
{
    check("Cart.vue", "<p v-if=\"open\"\n  class=\"note\" />",
          "import 'vue';\nconst _hoisted_1 = { class: 'note' };\n"
          "function render(_ctx) { return _ctx.open && element('p', _hoisted_1); }",
          (Mapped[]){ { "class:", 2, 2 }, { "element(", 1, 0 }, { 0 } },
          (const char *[]){ "element(", "element(" });
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gaps/text-runs-on", test_text_runs_on);
    g_test_add_func("/gaps/code-does-not-run-on", test_code_does_not_run_on);
    g_test_add_func("/gaps/svelte-markup", test_svelte_markup);
    g_test_add_func("/gaps/vue-hoisted-attributes", test_vue_hoisted_attributes);
    return g_test_run();
}
