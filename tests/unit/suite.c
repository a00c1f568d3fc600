#include "suite/suite.h"

#include "base/file.h"

#include <unistd.h>

static WtProject *project;

typedef struct {
    WtArgs *args;
    WtSuite *suite;
    GString *text;
} Fixture;

static WtArgs *parse(const char *const *words)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_ptr_array_add(options, (void *)wt_suite_shard_options);
    for (const WtOption *option = wt_suite_report_options; option->name; option++)
        g_ptr_array_add(options, (void *)option);
    return wt_args_parse(options, words, NULL);
}

static Fixture start(const char *kind, const char *shard)
{
    Fixture test = { .args = parse((const char *[]){ "--junit=out/j.xml", "--markdown=out/m.md",
                                                     shard, NULL }),
                     .text = g_string_new(NULL) };
    test.suite = wt_suite_new(project, kind, test.args, NULL);
    return test;
}

static void fixture_clear(Fixture *test)
{
    wt_suite_free(test->suite);
    wt_args_free(test->args);
    g_string_free(test->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

/* With no message, the run passed. */
static void record(Fixture *test, int slot, const char *kind, const char *message)
{
    WtDraft *draft = wt_draft_new(wt_json_new("{durationMs:1500}"));
    if (message)
        wt_finding_add_detail(wt_draft_add(draft, WT_PROBLEM, kind, "%s", message), "a detail");
    g_autoptr(WtResult) result = wt_draft_seal(draft, NULL);
    wt_suite_record(test->suite, slot, result, NULL);
}

static void assert_matches(const char *text, const char *glob)
{
    if (!g_pattern_match_simple(glob, text))
        g_error("expected %s\nin %s", glob, text);
}

static void finish(Fixture *test, const char *glob)
{
    g_autoptr(WtResult) result = wt_suite_seal(test->suite, NULL);
    g_assert_true(wt_suite_write(test->suite, result, test->text, NULL));
    assert_matches(test->text->str, glob);
}

static void assert_file(const char *path, const char *glob)
{
    g_autofree char *text = wt_file_read_text(path, NULL);
    assert_matches(text, glob);
}

static void test_flaky_and_quarantined(void)
{
    g_auto(Fixture) test = start("suite", NULL);
    record(&test, wt_suite_add(test.suite, "journey", "login", NULL), NULL, NULL);
    int cart = wt_suite_add(test.suite, "journey", "cart", NULL);
    record(&test, cart, "step", "slow");
    g_autofree char *retry = wt_suite_entry_path(test.suite, cart);
    assert_matches(retry, "*/suite-*/002-cart-retry-1");
    record(&test, cart, NULL, NULL);
    record(&test, wt_suite_add(test.suite, "journey", "old", wt_json_new("{quarantined:true}")),
           "step", "broken");
    finish(&test, "PASS 2 of 3 journeys passed, 1 flaky, 1 quarantined (*)\n"
                  "flaky: cart passed only on a retry: slow\nquarantined: old failed: "
                  "broken\n/*/suite.html\n");
    assert_file(
        "out/j.xml",
        "*tests=\"3\" failures=\"0\" errors=\"0\" skipped=\"1\"*name=\"cart\"*time=\"1.500\""
        "*<flakyFailure message=\"slow\"*<skipped message=\"quarantined: broken\"/>*");
}

static void test_unrecorded(void)
{
    g_auto(Fixture) test = start("suite", NULL);
    record(&test, wt_suite_add(test.suite, "journey", "a", NULL), NULL, NULL);
    wt_suite_add(test.suite, "journey", "b", NULL);
    g_autoptr(WtResult) cut = wt_result_from_stored(wt_json_new("{ok:true,interrupted:true}"));
    wt_suite_record(test.suite, wt_suite_add(test.suite, "journey", "c", NULL), cut, NULL);
    finish(&test, "FAIL 1 of 3 journeys passed, 2 skipped *");
    assert_file("out/j.xml", "*failures=\"1\"*the whole suite*<failure*");
}

static void test_causes(void)
{
    g_auto(Fixture) test = start("sweep", NULL);
    static const char *const rows[][3] = {
        { "/gone", "document-4xx", "GET /gone answered 404" },
        { "/a", "page-errors", "TypeError: x" },
        { "/b", "page-errors", "TypeError: x" },
        { "/c", "page-errors", "TypeError: x" },
        { "/d", "page-errors", "TypeError: y" },
        { "/lost", "document-4xx", "GET /lost answered 404" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        record(&test, wt_suite_add(test.suite, "page", rows[i][0], NULL), rows[i][1], rows[i][2]);
    finish(&test,
           "FAIL 6 of 6 pages failed (*)\n1. the page threw TypeError: x\n   a detail\n   in /a, "
           "/b, /c\n"
           "2. *404\n   a detail\n   in /gone, /lost\n3. *TypeError: y\n   a detail\n   in /d\n/*");
}

static void test_noise(void)
{
    g_auto(Fixture) test = start("sweep", NULL);
    g_autofree char *filler = g_strnfill(3000, 'x');
    for (int i = 0; i < 300; i++) {
        g_autofree char *text = g_strdup_printf("%d%s", i, filler);
        g_autoptr(cJSON) list = wt_json_new("[{kind:'k',message:%s,details:[%s,%s,%s,%s]}]", text,
                                            text, text, text, text);
        g_autoptr(WtResult) result =
            wt_result_from_stored(wt_json_new("{problems:%j,warnings:%j}", list, list));
        wt_suite_record(
            test.suite,
            wt_suite_add(test.suite, "page", filler, wt_json_new("{quarantined:%b}", i % 2)),
            result, NULL);
    }
    finish(&test,
           "FAIL 150 of 300 pages failed, 150 quarantined*and 149 more causes\n*more warnings\n*");
    g_assert_cmpint(test.text->len, <=, 1600);
    g_autofree char *markdown = wt_file_read_text("out/m.md", NULL);
    g_assert_cmpint(strlen(markdown), <, 65536);
}

static void test_page_text(void)
{
    g_auto(Fixture) test = start("sweep", NULL);
    record(&test, wt_suite_add(test.suite, "page", "/a|`b`", NULL), "k",
           "<b>\"&\033[31m\a\xef\xbf\xbf]]>\n```@all");
    finish(&test, "*\n1. <b>\"&?]]> ```@all\n*");
    assert_file("out/j.xml", "*message=\"&lt;b&gt;&quot;&amp;]]&gt; ```@all\"*");
    assert_file("out/m.md", "*\n````text\n<b>*```@all\na detail\n````\n*| `` /a\\|`b` `` |*");
}

static void test_shards(void)
{
    for (int count = 1; count <= 5; count++) {
        int owners[7] = { 0 };
        for (int shard = 1; shard <= count; shard++) {
            g_autofree char *flag = g_strdup_printf("--shard=%d/%d", shard, count);
            g_auto(Fixture) test = start("sweep", flag);
            for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
                owners[i] += wt_suite_add(test.suite, "page", "/", NULL) >= 0;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
            g_assert_cmpint(owners[i], ==, 1);
    }
    static const char *const wrong[] = { "--shard=0/2", "--shard=3/2", "--shard=2", "--shard=1/2/3",
                                         "--shard=a/b", "--shard=",    "--junit=.", "--markdown=" };
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(WtArgs) args = parse((const char *[]){ wrong[i], NULL });
        g_autoptr(GError) error = NULL;
        g_assert_null(wt_suite_new(project, "sweep", args, &error));
        g_assert_error(error, WT_ERROR, WT_ERROR_USAGE);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_dir_make_tmp("wt-suite-XXXXXX", NULL);
    g_assert_cmpint(chdir(folder), ==, 0);
    g_setenv("WEB_TESTER_RUNS_DIR", folder, TRUE);
    project = wt_project_find();
    g_test_add_func("/suite/flaky-and-quarantined-entries-fail-nothing",
                    test_flaky_and_quarantined);
    g_test_add_func("/suite/an-entry-that-did-not-finish-fails-it", test_unrecorded);
    g_test_add_func("/suite/groups-failures-by-cause", test_causes);
    g_test_add_func("/suite/output-stays-short-however-noisy", test_noise);
    g_test_add_func("/suite/page-text-stays-text", test_page_text);
    g_test_add_func("/suite/each-entry-falls-to-one-shard", test_shards);
    int status = g_test_run();
    wt_project_free(project);
    wt_file_remove_tree(folder);
    return status;
}
