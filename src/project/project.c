#include "project/project.h"

#include "base/file.h"
#include "base/text.h"
#include "flow/device.h"
#include "project/config.h"
#include "project/dotenv.h"
#include "project/dotenv_values.h"
#include "project/ini.h"
#include "project/private_variables.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define FOLDER ".web-tester"
#define BASE_URL "WEB_TESTER_BASE_URL"

struct WtProject {
    char *root;
    char *folder;
    WtJsonFile *config;
    WtDotenvValues *dotenv;
    GHashTable *configured; /* the settings of config.json, as text */
    GHashTable *ini;
    const cJSON *environment;
    char *base_url;
    char *base_url_source;
    WtBaseUrlRank base_url_rank;
};

typedef struct {
    const char *variable;
    const char *ini_key;
    const char *config_path;
    bool user_only;
} Setting;

static const Setting settings[] = {
    { BASE_URL, "defaults.base_url", .config_path = "baseUrl" },
    { "WEB_TESTER_DEVICE", "defaults.device", .config_path = "device" },
    { "WEB_TESTER_RUNS_DIR", .ini_key = "defaults.runs_dir" },
    { "GOTO_TIMEOUT_MS", "timeouts.goto_ms", .config_path = "timeouts.gotoMs" },
    { "STEP_TIMEOUT_MS", "timeouts.step_ms", .config_path = "timeouts.stepMs" },
    { "SETTLE_TIMEOUT_MS", "timeouts.settle_ms", .config_path = "timeouts.settleMs" },
    { "EXPECT_TIMEOUT_MS", "timeouts.expect_ms", .config_path = "timeouts.expectMs" },
    { "WEB_TESTER_BROWSER", "browser.path", .user_only = true },
    { "WEB_TESTER_NO_SANDBOX", "browser.no_sandbox", .user_only = true },
    { "BERYL_CLI", "remote.command", .user_only = true },
    { "WEB_TESTER_MODEL", "model.name", .user_only = true },
    { "WEB_TESTER_MODEL_URL", "model.url", .user_only = true },
    { "WEB_TESTER_MODEL_KEY", "model.key", .user_only = true },
    { "WEB_TESTER_MODEL_COMMAND", "model.command", .user_only = true },
    { "MODEL_TIMEOUT_MS", .ini_key = "model.timeout_ms" },
    { "MODEL_MAX_CALLS", .ini_key = "model.max_calls" },
    { "MODEL_MAX_ACTIONS", .ini_key = "model.max_actions" },
    { "WAIT_FOR_TIMEOUT_MS", .ini_key = "model.wait_for_ms" },
};

const WtOption wt_project_options[] = {
    { .name = "base-url",
      .type = WT_OPT_STRING,
      .metavar = "URL",
      .common = true,
      .help = "What paths resolve against" },
    { .name = "env",
      .type = WT_OPT_STRING,
      .metavar = "NAME",
      .complete = "environment",
      .help = "Take the base URL, headers and variables of an environment in the config" },
    { 0 },
};

static bool is_home(const char *folder)
{
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    return g_strcmp0(folder, home) == 0;
}

/* In a folder such as /tmp, anyone could have left a config that names a command to run. */
static bool holds_own(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf entry;
    GStatBuf parent;
    if (g_lstat(path, &entry) != 0 || g_stat(folder, &parent) != 0)
        return false;
    return !(parent.st_mode & S_ISVTX) || entry.st_uid == getuid();
}

static char *find_upwards(const char *start, const char *name)
{
    if (!is_home(start) && holds_own(start, name))
        return g_strdup(start);
    g_autofree char *parent = g_path_get_dirname(start);
    return g_str_equal(parent, start) ? NULL : find_upwards(parent, name);
}

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

WtProject *wt_project_find(void)
{
    WtProject *project = g_new0(WtProject, 1);
    g_autofree char *here = realpath(".", NULL);
    if (!here)
        here = g_get_current_dir();
    project->root = find_upwards(here, FOLDER);
    if (!project->root)
        project->root = find_upwards(here, ".git");
    if (!project->root)
        project->root = g_strdup(here);
    /* ~/.web-tester/ holds every project's logins, and is no project itself. */
    project->folder =
        g_build_filename(project->root, FOLDER, is_home(project->root) ? "scratch" : NULL, NULL);
    g_autofree char *config_path = wt_project_path(project, "config.json");
    project->config = wt_json_file_parse("{}", config_path, NULL, NULL);
    project->dotenv = wt_dotenv_values_new();
    project->configured = new_table();
    project->ini = new_table();
    project->base_url = g_strdup(WT_DEFAULT_BASE_URL);
    project->base_url_source = g_strdup("the default");
    return project;
}

static bool read_config(WtProject *project, GError **error)
{
    if (!g_file_test(project->config->path, G_FILE_TEST_EXISTS))
        return true;
    WtJsonFile *file = wt_json_file_read(project->config->path, &wt_config_schema, error);
    if (!file)
        return false;
    wt_json_file_free(project->config);
    project->config = file;
    wt_config_tidy(file->json);
    for (const Setting *row = settings; row < settings + G_N_ELEMENTS(settings); row++) {
        const cJSON *value = row->config_path ? wt_json_get(file->json, row->config_path) : NULL;
        if (value && !cJSON_IsNull(value))
            g_hash_table_insert(project->configured, g_strdup(row->variable),
                                cJSON_IsString(value) ? g_strdup(value->valuestring)
                                                      : wt_json_print(value));
    }
    return true;
}

static bool read_ini(WtProject *project, GError **error)
{
    const char *known[G_N_ELEMENTS(settings) + 1] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        known[i] = settings[i].ini_key;
    GHashTable *values = wt_ini_read(known, error);
    if (!values)
        return false;
    g_hash_table_unref(project->ini);
    project->ini = values;
    return true;
}

static const char *get_environment_variable(const WtProject *project, const char *name)
{
    const cJSON *variables = wt_json_get(project->environment, "variables");
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(variables, name));
}

/* *place is the file that gave the value, or NULL for the real environment. */
static const char *find_setting(const WtProject *project, const char *name, const char **place)
{
    Setting setting = { .ini_key = "" };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (g_str_equal(settings[i].variable, name))
            setting = settings[i];
    const struct {
        const char *value, *place;
        bool users_own;
    } layers[] = {
        { get_environment_variable(project, name), FOLDER "/config.json", false },
        { g_getenv(name), NULL, true },
        { wt_dotenv_values_get(project->dotenv, name),
          wt_dotenv_values_get_file(project->dotenv, name), false },
        { g_hash_table_lookup(project->configured, name), FOLDER "/config.json", false },
        { g_hash_table_lookup(project->ini, setting.ini_key), "config.ini", true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        const char *value = layers[i].value;
        *place = layers[i].place;
        if (value && value[strspn(value, " \t\r\n")] && (layers[i].users_own || !setting.user_only))
            return value;
    }
    return NULL;
}

static bool choose_environment(WtProject *project, const char *flag, GError **error)
{
    const char *name = flag ? flag : wt_project_get_setting(project, "WEB_TESTER_ENV");
    if (!name)
        return true;
    const cJSON *all = wt_json_get(project->config->json, "environments");
    project->environment = cJSON_GetObjectItemCaseSensitive(all, name);
    g_autofree char *hint = wt_json_suggest_key(all, name);
    return project->environment ||
           wt_fail(error, WT_ERROR_USAGE, "no environment \"%s\" under \"environments\" in %s%s",
                   name, project->config->path, hint);
}

static bool set_base_url(WtProject *project, const char *typed, const char *source, GError **error)
{
    wt_text_set(&project->base_url_source, source);
    project->base_url_rank = WT_BASE_URL_PROJECT;
    g_free(project->base_url);
    project->base_url = wt_config_parse_url(typed, error);
    if (!project->base_url)
        g_prefix_error(error, "%s: ", source);
    return project->base_url != NULL;
}

static bool choose_base_url(WtProject *project, const char *flag, GError **error)
{
    if (flag)
        return set_base_url(project, flag, "--base-url", error);
    const char *typed = wt_json_string(project->environment, "baseUrl");
    if (typed) {
        g_autofree char *source = g_strconcat("--env ", project->environment->string, NULL);
        return set_base_url(project, typed, source, error);
    }
    const char *place;
    typed = find_setting(project, BASE_URL, &place);
    const char *app_url = wt_json_string(project->config->json, "app.url");
    bool from_user = typed && g_strcmp0(place, "config.ini") == 0;
    if (app_url && (!typed || from_user)) {
        if (!set_base_url(project, app_url, FOLDER "/config.json", error))
            return false;
        /* The app's own URL may be that of a health check. */
        char *host = strstr(project->base_url, "://") + 3;
        host[strcspn(host, "/?#")] = '\0';
        return true;
    }
    bool from_dotenv = place && g_strv_contains(wt_dotenv_names, place);
    g_autofree char *source = from_dotenv ? g_strconcat(BASE_URL " in ", place, NULL)
                                          : g_strdup(place ? place : BASE_URL);
    if (typed && !set_base_url(project, typed, source, error))
        return false;
    if (from_user)
        project->base_url_rank = WT_BASE_URL_USER;
    return true;
}

static void mask_private_variables(const WtProject *project, const char *here)
{
    const char *app = wt_json_text(project->config->json, "app.cwd");
    g_autofree char *app_folder = g_canonicalize_filename(app, project->root);
    wt_mask_environment();
    wt_mask_dotenv_files(project->root);
    if (!g_str_equal(here, project->root))
        wt_mask_dotenv_files(here);
    if (*app)
        wt_mask_dotenv_files(app_folder);
}

WtProject *wt_project_open(const WtArgs *args, GError **error)
{
    g_autoptr(WtProject) project = wt_project_find();
    g_autofree char *here = g_get_current_dir();
    if (!wt_dotenv_values_read(project->dotenv, project->root, here, error) ||
        !read_config(project, error) || !read_ini(project, error) ||
        !choose_environment(project, args ? wt_args_string(args, "env") : NULL, error) ||
        !choose_base_url(project, args ? wt_args_string(args, "base-url") : NULL, error))
        return NULL;
    mask_private_variables(project, here);
    return g_steal_pointer(&project);
}

bool wt_project_reread_dotenv(WtProject *project, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    mask_private_variables(project, here);
    return wt_dotenv_values_read(project->dotenv, project->root, here, error);
}

void wt_project_free(WtProject *project)
{
    if (!project)
        return;
    g_free(project->root);
    g_free(project->folder);
    wt_json_file_free(project->config);
    wt_dotenv_values_free(project->dotenv);
    g_hash_table_unref(project->configured);
    g_hash_table_unref(project->ini);
    g_free(project->base_url);
    g_free(project->base_url_source);
    g_free(project);
}

const char *wt_project_get_root(const WtProject *project)
{
    return project->root;
}

const char *wt_project_get_folder(const WtProject *project)
{
    return project->folder;
}

bool wt_project_is_home(const WtProject *project)
{
    return is_home(project->root);
}

char *wt_project_path(const WtProject *project, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *name = g_strdup_vprintf(format, values);
    va_end(values);
    return g_build_filename(project->folder, name, NULL);
}

bool wt_project_check_name(const char *what, const char *name, GError **error)
{
    if (*name && *name != '.' && !strpbrk(name, "/\\") && strlen(name) <= 200)
        return true;
    g_autofree char *shown = wt_text_line(name, 80);
    return wt_fail(error, WT_ERROR_USAGE,
                   "\"%s\" cannot be the name of a %s: use a short name with no slash and no "
                   "leading dot",
                   shown, what);
}

char *wt_project_private_path(const WtProject *project, const char *name)
{
    return wt_private_path_of(project->root, name);
}

char *wt_private_path_of(const char *root, const char *name)
{
    g_autofree char *base = g_path_get_basename(root);
    g_autofree char *slug = wt_text_slug(base, "", 40);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, root, -1);
    g_autofree char *id = g_strdup_printf("%s-%.12s", slug, hash);
    return g_build_filename(g_get_home_dir(), FOLDER, "projects", id, name, NULL);
}

const cJSON *wt_project_get_config(const WtProject *project)
{
    return project->config->json;
}

const WtJsonFile *wt_project_get_config_file(const WtProject *project)
{
    return project->config;
}

const cJSON *wt_project_get_account(const WtProject *project, const char *name, GError **error)
{
    const cJSON *all = wt_json_get(project->config->json, "accounts");
    const cJSON *account = cJSON_GetObjectItemCaseSensitive(all, name);
    if (account)
        return account;
    g_autofree char *hint = wt_json_suggest_key(all, name);
    wt_fail(error, WT_ERROR_USAGE, "no account \"%s\" under \"accounts\" in %s%s", name,
            project->config->path, *hint ? hint : "; web-tester kb logins shows how to add one");
    return NULL;
}

bool wt_project_check_devices(const WtProject *project, const char *list, GError **error)
{
    const cJSON *custom = wt_json_get(project->config->json, "devices");
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++) {
        g_autoptr(WtDevice) device = wt_device_new(g_strstrip(*name), custom, error);
        if (!device)
            return false;
    }
    return true;
}

const char *wt_project_get_own_variable(const WtProject *project, const char *name)
{
    const char *value = g_getenv(name);
    return value ? value : wt_dotenv_values_get(project->dotenv, name);
}

const char *wt_project_get_variable(const WtProject *project, const char *name)
{
    const char *value = get_environment_variable(project, name);
    return value ? value : wt_project_get_own_variable(project, name);
}

const char *wt_project_get_setting(const WtProject *project, const char *name)
{
    const char *place;
    return find_setting(project, name, &place);
}

bool wt_project_get_int(const WtProject *project, const char *name, int min, int max, int *number,
                        GError **error)
{
    const char *place;
    g_autofree char *text = g_strdup(find_setting(project, name, &place));
    return !text || wt_text_to_int(g_strstrip(text), min, max, number) ||
           wt_fail(error, WT_ERROR_USAGE, "%s%s%s must be a whole number from %d to %d, not \"%s\"",
                   name, place ? " in " : "", place ? place : "", min, max, text);
}

const char *wt_project_get_base_url(const WtProject *project)
{
    return project->base_url;
}

const char *wt_project_get_base_url_source(const WtProject *project)
{
    return project->base_url_source;
}

WtBaseUrlRank wt_project_get_base_url_rank(const WtProject *project)
{
    return project->base_url_rank;
}

const char *wt_project_get_environment(const WtProject *project)
{
    return project->environment ? project->environment->string : NULL;
}

const cJSON *wt_project_get_headers(const WtProject *project)
{
    return wt_json_get(project->environment, "headers");
}
