#include "project/presets.h"

/* "URL[PACK,PACK] URL[]", or the error. */
static char *describe(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) lines = wt_preset_parse(text, "f", &error);
    GString *out = g_string_new(lines ? "" : error->message);
    WT_JSON_EACH(line, lines) {
        g_string_append_printf(out, "%s[", wt_json_text(line, "url"));
        WT_JSON_EACH(pack, wt_json_get(line, "packs"))
            g_string_append_printf(out, "%s%s", pack->valuestring, pack->next ? "," : "");
        g_string_append(out, line->next ? "] " : "]");
    }
    return g_string_free(out, FALSE);
}

static void test_lines(void)
{
    static const char *const rows[][2] = {
        { "# all\n\n  # /old #pack=x\n/\t#pack=a #pack=b\n /b ", "/[a,b] /b[]" },
        { "/a  #pack=a  # 3 pages share /a/:id", "/a[a]" },
        { "/a # slow, see #12 #pack=a", "/a[a]" },
        { "/a#pack=a#pack=b", "/a[a,b]" },
        { "/a # Pack = a , b", "/a[a,b]" },
        { "\u00a0/a\u00a0#pack=a\u00a0", "/a[a]" },
        { "/a#top\n/#/active#pack=a\n/b#packing", "/a#top[] /#/active[a] /b#packing[]" },
        { "/a # pack it up\n/b #todo=later", "/a[] /b[]" },
        { "/\n/a /b", "f:2: unexpected \"/b\"*" },
        { "/a pack=a", "f:1: unexpected \"pack=a\"*" },
        { "/a #pack=a b", "f:1: unexpected \"b\"*" },
        { "/a #pakc=a", "f:1: \"#pakc=a\": did you mean #pack=NAME?" },
        { "/a #pack:a", "f:1: \"#pack:a\": did you mean #pack=NAME?" },
        { "/a #pack=", "f:1: #pack= needs a name*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *got = describe(rows[i][0]);
        if (!g_pattern_match_simple(rows[i][1], got))
            g_test_fail_printf("%s is not %s", got, rows[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/presets/lines", test_lines);
    return g_test_run();
}
