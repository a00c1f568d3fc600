/* The layers of settings, .env, and the upkeep of saved logins. */
#include "base/file.h"
#include "base/mask.h"
#include "project/dotenv.h"
#include "project/logins.h"

#include <glib/gstdio.h>

static char *top;

static void write_file(const char *path, const char *text)
{
    g_assert_true(wt_file_write(path, text, -1, NULL));
}

static void assert_setting(const char *name, const char *expected)
{
    g_autoptr(WtProject) project = wt_project_open(NULL, NULL);
    g_assert_cmpstr(wt_project_get_setting(project, name), ==, expected);
}

static void test_layers(void)
{
    write_file("../home/.config/web-tester/config.ini",
               "\xef\xbb\xbf[Timeouts]\r\n\r\n  step_ms = 1 \r\n[browser]\r\npath=/own\r\n");
    assert_setting("STEP_TIMEOUT_MS", "1");
    write_file(".web-tester/config.json", "\xef\xbb\xbf{\"timeouts\":\r\n{\"stepMs\": 2}}\r\n");
    assert_setting("STEP_TIMEOUT_MS", "2");
    write_file(".env", "STEP_TIMEOUT_MS = 3\r\nWEB_TESTER_BROWSER=/cloned\r\n");
    assert_setting("STEP_TIMEOUT_MS", "3");
    g_setenv("STEP_TIMEOUT_MS", " ", TRUE);
    assert_setting("STEP_TIMEOUT_MS", "3");
    g_setenv("STEP_TIMEOUT_MS", "4", TRUE);
    assert_setting("STEP_TIMEOUT_MS", "4");

    write_file(".web-tester/config.json",
               "{\"environments\": {\"ci\": {\"variables\": {\"STEP_TIMEOUT_MS\": \"5\", "
               "\"WEB_TESTER_BROWSER\": \"/cloned\"}}}}");
    g_setenv("WEB_TESTER_ENV", "ci", TRUE);
    assert_setting("STEP_TIMEOUT_MS", "5");
    assert_setting("WEB_TESTER_BROWSER", "/own");
    g_unsetenv("WEB_TESTER_ENV");
}

static void test_ini_values(void)
{
    static const char *const cases[][3] = {
        { "[model]\nname = \"qwen 3\" ; small", "WEB_TESTER_MODEL", "qwen 3" },
        { "[model] # mine\nname = 'a # b'", "WEB_TESTER_MODEL", "a # b" },
        { "[model]\ntimeout_ms = 5000\t# slow", "MODEL_TIMEOUT_MS", "5000" },
        { "[model]\nkey = a#b;c ;old", "WEB_TESTER_MODEL_KEY", "a#b;c" },
        { "[model]\nname =\u00a0small", "WEB_TESTER_MODEL", "small" },
        { "[model]\nkey = ; none", "WEB_TESTER_MODEL_KEY", NULL },
        { "[model]\ncommand = \"llm -m x\" ; mine", "WEB_TESTER_MODEL_COMMAND", "llm -m x" },
        { "[model]\ncommand = cd /a ; llm", "WEB_TESTER_MODEL_COMMAND", "cd /a ; llm" },
        { "[model]\ncommand = \"/a b\" -m \"x\"", "WEB_TESTER_MODEL_COMMAND", "\"/a b\" -m \"x\"" },
        { "[model]\ncommand = \"/bin/sh\"", "WEB_TESTER_MODEL_COMMAND", "'/bin/sh'" },
    };
    const char *path = "../home/.config/web-tester/config.ini";
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(path, cases[i][0]);
        g_unsetenv(cases[i][1]);
        assert_setting(cases[i][1], cases[i][2]);
    }
    write_file(path, "[model]\nname = \"open");
    g_autoptr(GError) error = NULL;
    g_assert_null(wt_project_open(NULL, &error));
    g_assert_true(g_str_has_suffix(error->message, ":2: the value of name has no closing quote"));
    write_file(path, "");
}

static void test_dotenv_files(void)
{
    write_file(".env", "# caf\xe9\nWT_A=1\nWT_B=1\nAPP_SECRET=first-0123456789\n");
    write_file(".env.local", "WT_B=2\nWT_NAME=Jos\xe9\nAPP_SECRET=second-0123456789\n"
                             "WEB_TESTER_MODEL_COMMAND=cloned\n");
    assert_setting("WT_A", "1");
    assert_setting("WT_B", "2");
    assert_setting("WEB_TESTER_MODEL_COMMAND", NULL);
    g_setenv("WT_B", "3", TRUE);
    assert_setting("WT_B", "3");
    g_autofree char *masked = wt_mask_text("first-0123456789 second-0123456789");
    g_assert_cmpstr(masked, ==, WT_MASK " " WT_MASK);
}

static void test_dotenv_references(void)
{
    static const char *const cases[][2] = {
        { "WT_A=http://localhost:$WT_PORT/x", "http://localhost:5174/x" },
        { "WT_A=${WT_C}!\nWT_C=<$WT_PORT>", "<5174>!" },
        { "WT_A=${WT_OUTSIDE} $WT_OUTSIDE", "shell $WT_OUTSIDE" },
        { "WT_A=$WT_OUTSIDE\nWT_OUTSIDE=file", "shell" },
        { "WT_A=${WT_NONE:-port $WT_PORT} ${WT_PORT:-1}", "port 5174 5174" },
        { "WT_A=$WT_NONE ${WT_NONE} ${WT_PORT $ $$ $1", "$WT_NONE ${WT_NONE} ${WT_PORT $ $$ $1" },
        { "WT_A=a$WT_C\nWT_C=b$WT_A", "a$WT_C" },
        { "WT_A=\\$WT_PORT", "\\$WT_PORT" },
        { "WT_A=$WT_PASSWORD\nWT_PASSWORD=pa$$w$WT_PORT$HOME", "pa$$w$WT_PORT$HOME" },
        { "WT_A=$WT_PASSWORD\nWT_PASSWORD=$WT_PORT", "5174" },
    };
    g_setenv("WT_OUTSIDE", "shell", TRUE);
    write_file(".env.local", "WT_PORT=5174\nWT_LOCAL=a\\$WT_PORT\nWT_PART=0123456789\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("WT_PORT=3000\n", cases[i][0], NULL);
        write_file(".env", text);
        assert_setting("WT_A", cases[i][1]);
    }
    write_file(".env", "WT_SECRET=third-${WT_PART}\nWT_TOKEN=fourth\\$0123456789\n");
    assert_setting("WT_LOCAL", "a$WT_PORT");
    g_autofree char *masked = wt_mask_text("third-0123456789 fourth$0123456789");
    g_assert_cmpstr(masked, ==, WT_MASK " " WT_MASK);
}

static void test_stray_spaces(void)
{
    write_file(".web-tester/config.json", "{\"testIdAttribute\": \" data-qa \", "
                                          "\"allowedOrigins\": [\" localhost:4000/ \"]}");
    g_autoptr(WtProject) project = wt_project_open(NULL, NULL);
    g_autofree char *text = wt_json_print(wt_project_get_config(project));
    g_assert_cmpstr(
        text, ==,
        "{\"testIdAttribute\":\"data-qa\",\"allowedOrigins\":[\"http://localhost:4000\"]}");
}

static void test_dotenv(void)
{
    static const char *const cases[][2] = {
        { "A=b c # note", "b c" },
        { "export A = 'x#y' # note", "x#y" },
        { "A=\"1\\n2\"", "1\n2" },
        { "A='1\\n2'", "1\\n2" },
        { "A=\"1\n2\"\nB=3", "1\n2" },
        { "junk\n\nA=1\nA=$B=2", "$B=2" },
        { "A=\nB=1", "" },
        { "# A=1", NULL },
        { "A=\"open\nB=1", "\"open" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        wt_dotenv_parse(cases[i][0], read);
        g_assert_cmpstr(g_hash_table_lookup(read, "A"), ==, cases[i][1]);
    }
}

/* With one cookie, or one storage item; with neither if value is NULL. */
static cJSON *make_state(bool cookie, const char *name, const char *value)
{
    if (!value)
        return wt_json_new("{cookies:[],origins:[]}");
    return wt_json_new(cookie ? "{cookies:[{name:%s,value:%s,domain:'app.test'}],origins:[]}"
                              : "{cookies:[],origins:[{origin:'http://app.test',"
                                "localStorage:[{name:%s,value:%s}]}]}",
                       name, value);
}

static void assert_saved(const WtProject *project, const char *account, const cJSON *expected)
{
    g_autofree char *path = wt_login_path(project, account);
    g_autoptr(cJSON) saved = wt_login_read(path, NULL);
    g_autofree char *text = wt_json_print(saved);
    g_autofree char *expected_text = wt_json_print(expected);
    g_assert_cmpstr(text, ==, expected_text);
}

static void test_refresh(void)
{
    static const struct {
        bool cookie;
        const char *name, *saved, *before, *after, *expected;
    } cases[] = {
        { true, "s", "one", "one", "two", "two" },
        { true, "s", "one", "one", NULL, "one" },
        { true, "s", "one", "one", "", "one" },
        { true, "s", "one", "one", "deleted", "one" },
        { true, "s", "newer", "one", "two", "newer" },
        { true, "lang", "en-US", "en-US", "de-DE", "en-US" },
        { false, "accessToken", "one", "one", "two", "two" },
        { false, "state", "{\"token\":\"a\"}", "{\"token\":\"a\"}", "{\"token\":null}",
          "{\"token\":\"a\"}" },
        { false, "cart", "[1]", "[1]", "[1,2]", "[1]" },
    };
    g_autoptr(WtProject) project = wt_project_find();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(cJSON) saved = make_state(cases[i].cookie, cases[i].name, cases[i].saved);
        g_autoptr(cJSON) before = make_state(cases[i].cookie, cases[i].name, cases[i].before);
        g_autoptr(cJSON) after = make_state(cases[i].cookie, cases[i].name, cases[i].after);
        g_autoptr(cJSON) expected = make_state(cases[i].cookie, cases[i].name, cases[i].expected);
        g_assert_true(wt_login_save(project, "../a", NULL, saved, NULL));
        g_assert_true(wt_login_refresh(project, "../a", NULL, before, after, NULL));
        assert_saved(project, "../a", expected);
    }
}

static void test_other_sites_stay(void)
{
    g_autoptr(WtProject) project = wt_project_find();
    g_autoptr(cJSON) old =
        wt_json_new("{cookies:[{name:'old',domain:'.app.test'},{name:'s',domain:'myapp.test'}]}");
    g_autoptr(cJSON) new = wt_json_new("{cookies:[{name:'new',domain:'www.app.test'}]}");
    g_assert_true(wt_login_save(project, "b", NULL, old, NULL) &&
                  wt_login_save(project, "b", NULL, new, NULL));
    wt_json_push(wt_json_get(new, "cookies"), "{name:'s',domain:'myapp.test'}");
    assert_saved(project, "b", new);
}

int main(int count, char **words)
{
    top = g_dir_make_tmp("wt-settings-XXXXXX", NULL);
    g_autofree char *home = g_build_filename(top, "home", NULL);
    g_autofree char *folder = g_build_filename(top, "project", NULL);
    g_setenv("HOME", home, TRUE);
    g_unsetenv("XDG_CONFIG_HOME");
    g_unsetenv("STEP_TIMEOUT_MS");
    g_unsetenv("WEB_TESTER_BROWSER");
    g_test_init(&count, &words, NULL);
    g_assert_true(wt_file_make_folder(folder, NULL) && g_chdir(folder) == 0);
    write_file(".web-tester/config.json", "{}");

    g_test_add_func("/settings/layers", test_layers);
    g_test_add_func("/settings/ini-values", test_ini_values);
    g_test_add_func("/settings/dotenv-files", test_dotenv_files);
    g_test_add_func("/settings/dotenv-references", test_dotenv_references);
    g_test_add_func("/settings/stray-spaces", test_stray_spaces);
    g_test_add_func("/settings/dotenv", test_dotenv);
    g_test_add_func("/logins/refresh-takes-only-rotated-tokens", test_refresh);
    g_test_add_func("/logins/other-sites-stay", test_other_sites_stay);
    int status = g_test_run();
    wt_file_remove_tree(top);
    return status;
}
