#include "../support/unit.h"

#include "flow/literal.h"
#include "flow/selector.h"

#define PART(text) "{`text`:`" text "`,`op`:`*=`,`ignoreCase`:true}"
#define WHOLE(text) "{`text`:`" text "`,`op`:`=`,`ignoreCase`:false}"
#define COMPOUND(combinator, css, filters)                                                         \
    "{`combinator`:`" combinator "`,`css`:`" css "`,`filters`:[" filters "]}"
#define PLAIN(css) COMPOUND(" ", css, "")
#define CSS(compounds) "{`engine`:`css`,`list`:[[" compounds "]]}"
#define TEXT(pattern) "{`engine`:`text`,`pattern`:" pattern "}"

static void test_reads_playwrights_forms(void)
{
    static const char *const rows[][2] = {
        { "ul > li.done a", CSS(PLAIN("ul") "," COMPOUND(">", "li.done", "") "," PLAIN("a")) },
        { "a, b", CSS(PLAIN("a") "],[" PLAIN("b")) },
        { "[href=/a/b.c]", CSS(PLAIN("[href=\\`/a/b.c\\`]")) },
        { ".w-1\\/2:nth-child(2n + 1)", CSS(PLAIN(".w-1\\\\/2:nth-child(2n + 1)")) },
        { "li:has-text('a >> b'):visible",
          CSS(COMPOUND(" ", "li",
                       "{`name`:`has-text`,`pattern`:" PART("a >> b") "},{`name`:`visible`}")) },
        { ":nth-match(a, 2)",
          CSS(COMPOUND(" ", "*", "{`name`:`nth-match`,`list`:[[" PLAIN("a") "]],`index`:2}")) },
        { "text=Don't stop :( >> nth=-1",
          TEXT(PART("Don't stop :(")) ",{`engine`:`nth`,`index`:-1}" },
        { "\"Log \\\"in\\\"\"", TEXT(WHOLE("Log \\`in\\`")) },
        { "text=/a>>[/]/i", TEXT("{`regex`:`a>>[/]`,`flags`:`i`}") },
        { "text=/docs/intro", TEXT(PART("/docs/intro")) },
        { "testid=row-1", "{`engine`:`testid`,`pattern`:" WHOLE("row-1") "}" },
        { "placeholder=Find",
          "{`engine`:`attribute`,`pattern`:" PART("Find") ",`name`:`placeholder`}" },
        { "role=Button[name=\"a]b\"][pressed]",
          "{`engine`:`role`,`role`:`button`,`states`:{`pressed`:`true`},`name`:" WHOLE("a]b") "}" },
        { "(//a[@id='>>'])[2] >> ..",
          "{`engine`:`xpath`,`path`:`(//a[@id='>>'])[2]`},{`engine`:`xpath`,`path`:`..`}" },
    };
    EACH_ROW(rows) {
        g_autoptr(GError) error = NULL;
        g_autoptr(cJSON) parts = wt_selector_parse((*row)[0], &error);
        g_assert_no_error(error);
        g_autofree char *expected = g_strdup_printf("[%s]", (*row)[1]);
        assert_json(parts, expected);
    }
}

static void test_refusals_point_to_the_fix(void)
{
    static const char *const rows[][2] = {
        { "", "expected a tag" },
        { "a >>", "expected a tag" },
        { "a[href", "expected \"]\" at its end" },
        { "#1st", "starts with a letter" },
        { "a:has-text(Save)", "text in quotes" },
        { "a:has-text('Save)", "closing quote" },
        { "a:contains('x')", "use :has-text" },
        { "a:visble", "did you mean visible?" },
        { "txet=Save", "use text=" },
        { "getByRol('button')", "did you mean getByRole?" },
        { "getByRole('buton')", "did you mean button?" },
        { "getByRole('button', { nmae: 'Save' })", "did you mean name?" },
        { "getByRole('button', { name: title })", "expected text in quotes" },
        { "getByText(`Hi ${name}`)", "{{NAME}}" },
        { "getByText('Save').click()", "unknown locator method \"click\"" },
        { "getByText('Save'", "expected \")\" at its end" },
        { "locator('a').filter({ exact: true })", "unknown option \"exact\"" },
        { "role=buton", "did you mean button?" },
        { "role=button[name=\"Save]", "a role is written" },
        { "role=heading[level=x]", "[level] cannot be \"x\"" },
        { "text=", "is missing" },
        { "text=/(/", "not a valid regex" },
        { "a >> nth=first", "nth= takes a position" },
        { "//a[@id='x'", "do not pair up" },
    };
    g_autoptr(GError) error = NULL;
    EACH_ROW(rows) {
        g_autoptr(cJSON) parts = wt_selector_parse((*row)[0], &error);
        assert_refused(error, (*row)[1]);
    }
    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i < 100000; i++)
        g_string_append(deep, ":not(");
    g_assert_null(wt_selector_parse(deep->str, &error));
    assert_refused(error, "less nesting");
}

static void test_finds_where_the_value_starts(void)
{
    static const char *const rows[][2] = {
        { "input[name=email]=a=b", "=a=b" },
        { "#role=admin", "=admin" },
        { "label=Name=Ada", "=Ada" },
        { "label=Size (w=h)=2", "=2" },
        { "label=Owner's name=O'Hara", "=O'Hara" },
        { "label=\"a=b\"=c", "=c" },
        { "form >> role=textbox[name=/a=\\]/]=text=x", "=text=x" },
        { "a:has-text(\"\\\"=\")=", "=" },
        { "getByLabel(/it's (=/).first()=a=b", "=a=b" },
        { "text=Save", NULL },
    };
    EACH_ROW(rows)
        g_assert_cmpstr(wt_selector_find_end((*row)[0]), ==, (*row)[1]);
}

/* The selector that has value, as an inserted one, between before and after. */
static cJSON *parse_around(const char *before, const char *value, const char *after)
{
    g_autofree char *inserted = wt_literal_protect(value);
    g_autofree char *selector = g_strconcat(before, inserted, after, NULL);
    g_autoptr(GError) error = NULL;
    cJSON *parts = wt_selector_parse(selector, &error);
    g_assert_no_error(error);
    g_assert_cmpint(cJSON_GetArraySize(parts), ==, 1);
    return parts;
}

static void test_inserted_values_stay_text(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *value = random_awkward_text(random);
        if (!*value)
            continue;
        static const char *const places[][3] = {
            { "text=", "", "pattern.text" },
            { "label='", "'", "pattern.text" },
            { "testid=", "", "pattern.text" },
            { "role=link[name=\"", "\"]", "name.text" },
        };
        EACH_ROW(places) {
            g_autoptr(cJSON) parts = parse_around((*row)[0], value, (*row)[1]);
            g_assert_cmpstr(wt_json_string(parts->child, (*row)[2]), ==, value);
        }
        g_autoptr(cJSON) regex = parse_around("text=/\\A", value, "\\z/");
        g_assert_true(
            g_regex_match_simple(wt_json_text(regex->child, "pattern.regex"), value, 0, 0));

        g_autoptr(cJSON) css = parse_around("#", value, "");
        const char *name = wt_json_text(wt_json_get(css->child, "list")->child->child, "css");
        g_assert_true(g_regex_match_simple(
            "^#(?![0-9])([[:alnum:]]|[^\\x00-\\x7f]|\\\\[0-9a-f]+ )+\\z", name, 0, 0));
    }
    g_autoptr(cJSON) xpath = parse_around("//a[.='", "it's \"x\"", "']");
    g_assert_cmpstr(wt_json_text(xpath->child, "path"), ==,
                    "//a[.=concat('it',\"'\",'s \"x\"','')]");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/selector/reads-playwrights-forms", test_reads_playwrights_forms);
    g_test_add_func("/selector/refusals-point-to-the-fix", test_refusals_point_to_the_fix);
    g_test_add_func("/selector/finds-where-the-value-starts", test_finds_where_the_value_starts);
    g_test_add_func("/selector/inserted-values-stay-text", test_inserted_values_stay_text);
    return g_test_run();
}
