#include "features/init/scaffold.h"

#include "base/assets.h"
#include "base/file.h"
#include "base/self.h"
#include "base/text.h"
#include "base/url.h"
#include "features/init/skill.h"
#include "project/mcp.h"
#include "project/section.h"

#define AUTO_USE "WEB_TESTER_AUTO_USE"

static const struct {
    const char *name, *sentence;
} auto_uses[] = {
    { "on", "After each edit that changes a page, run it before you call the work done." },
    { "ask", "After an edit that changes a page, offer to run it." },
    { "off", "Run it only when asked." },
};

/* Below templates/init/, and below .web-tester/. */
static const char *const starters[] = {
    "impact-rules.json",
    "urls-smoke.txt",
    "journeys/example-signup.json",
    "instructions/getting-started.md",
    "instructions/recipes.md",
};

void wt_scaffold_clear(WtScaffold *scaffold)
{
    g_free(scaffold->base_url);
    g_free(scaffold->device);
    g_free(scaffold->app_command);
    g_free(scaffold->app_cwd);
    g_free(scaffold->auto_use);
    g_free(scaffold->agent_file);
}

static char *find_section_file(const WtScaffold *scaffold, const WtAgent *agent, const char *root)
{
    return scaffold->agent_file ? g_strdup(scaffold->agent_file) : wt_agent_find_file(agent, root);
}

static const char *find_auto_use(const WtScaffold *scaffold, const WtAgent *agent, const char *root)
{
    g_autofree char *path = g_build_filename(root, agent->local_env, NULL);
    g_autoptr(cJSON) settings = agent->local_env ? wt_json_read(path, NULL) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(auto_uses); i++)
        if (wt_json_is(settings, "env." AUTO_USE, auto_uses[i].name))
            return auto_uses[i].name;
    g_autofree char *file = find_section_file(scaffold, agent, root);
    g_autofree char *text = wt_file_read_text(file, NULL);
    for (size_t i = 0; text && i < G_N_ELEMENTS(auto_uses); i++)
        if (strstr(text, auto_uses[i].sentence))
            return auto_uses[i].name;
    return NULL;
}

const char *wt_scaffold_find_auto_use(const WtScaffold *scaffold, const WtProject *project)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < WT_AGENT_COUNT; i++)
        if (scaffold->agents[i])
            found = find_auto_use(scaffold, &wt_agents[i], wt_project_get_root(project));
    return found ? found : "ask";
}

/* The plan is an array of {path, action, text?}. Agents may share a file. */
static void plan_file(cJSON *plan, const char *path, const char *text, bool replace)
{
    WT_JSON_EACH(file, plan)
        if (wt_json_is(file, "path", path))
            return;
    g_autofree char *old = NULL;
    g_file_get_contents(path, &old, NULL, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        wt_json_push(plan, "{path:%s,action:'created',text:%s}", path, text);
    else if (!text || g_strcmp0(old, text) == 0)
        wt_json_push(plan, "{path:%s,action:'unchanged'}", path);
    else if (replace)
        wt_json_push(plan, "{path:%s,action:'updated',text:%s}", path, text);
    else
        wt_json_push(plan, "{path:%s,action:'kept'}", path);
}

/* A file whose values stay is not laid out again. */
static void plan_json(cJSON *plan, const char *path, const cJSON *before, const cJSON *after)
{
    bool same = g_file_test(path, G_FILE_TEST_EXISTS) && cJSON_Compare(before, after, true);
    g_autofree char *text = same ? NULL : wt_json_print_pretty(after);
    plan_file(plan, path, text, true);
}

static void merge_app(const WtScaffold *scaffold, cJSON *config)
{
    cJSON *app = wt_json_get(config, "app");
    if (cJSON_IsObject(app) && scaffold->app_command_chosen)
        wt_json_set(app, "{command:%s}", scaffold->app_command);
    else if (!cJSON_IsObject(app) && scaffold->app_command)
        wt_json_set(config, "{app:{command:%s,url:%s,cwd?:%s}}", scaffold->app_command,
                    scaffold->base_url, scaffold->app_cwd);
}

static void plan_config(cJSON *plan, const WtScaffold *scaffold, const WtProject *project)
{
    const WtJsonFile *file = wt_project_get_config_file(project);
    g_autoptr(cJSON) config = cJSON_Duplicate(file->json, true);
    const char *old_url = wt_json_string(file->json, "baseUrl");
    if (!old_url || scaffold->base_url_chosen) {
        wt_json_set(config, "{baseUrl:%s}", scaffold->base_url);
        /* A dev server that moved to another port is awaited there. */
        if (old_url && wt_json_is(config, "app.url", old_url) &&
            wt_url_is_loopback(scaffold->base_url))
            wt_json_set(wt_json_get(config, "app"), "{url:%s}", scaffold->base_url);
    }
    if (scaffold->device)
        wt_json_set(config, "{device:%s}", scaffold->device);
    merge_app(scaffold, config);
    plan_json(plan, file->path, file->json, config);
}

/* A project that keeps its notes in .web-tester/ itself would lose sight of them. */
static bool has_flat_notes(const WtProject *project)
{
    g_autofree char *nested = wt_project_path(project, "instructions");
    g_auto(GStrv) notes = wt_file_list(wt_project_get_folder(project), ".md");
    return !g_file_test(nested, G_FILE_TEST_IS_DIR) &&
           g_strv_length(notes) > (guint)g_strv_contains((const char *const *)notes, "README.md");
}

static void plan_starters(cJSON *plan, const WtScaffold *scaffold, const WtProject *project)
{
    g_autofree char *ignore = wt_project_path(project, ".gitignore");
    plan_file(plan, ignore, "runs/\ncache/\n", false);
    bool flat = has_flat_notes(project);
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++) {
        const char *note = flat ? wt_text_after(starters[i], "instructions/") : NULL;
        g_autofree char *asset = g_strconcat("templates/init/", starters[i], NULL);
        g_autofree char *path = wt_project_path(project, "%s", note ? note : starters[i]);
        g_autofree char *text = wt_self_respell(wt_asset_get(asset));
        plan_file(plan, path, text, scaffold->force);
    }
}

/* Nuxt reloads every open tab when any HTML file in its folder is written, even a run's report. */
static void plan_nuxt_ignore(cJSON *plan, const char *root)
{
    g_autofree char *typed = g_build_filename(root, "nuxt.config.ts", NULL);
    g_autofree char *plain = g_build_filename(root, "nuxt.config.js", NULL);
    if (!g_file_test(typed, G_FILE_TEST_EXISTS) && !g_file_test(plain, G_FILE_TEST_EXISTS))
        return;
    g_autofree char *path = g_build_filename(root, ".nuxtignore", NULL);
    g_autofree char *old = NULL;
    bool is_read = g_file_get_contents(path, &old, NULL, NULL);
    bool is_open_line = is_read && *old && !g_str_has_suffix(old, "\n");
    g_autofree char *text =
        g_strconcat(is_read ? old : "", is_open_line ? "\n" : "", ".web-tester\n", NULL);
    plan_file(plan, path, is_read && strstr(old, ".web-tester") ? NULL : text, is_read);
}

static bool plan_section(cJSON *plan, const char *path, const char *preface, const char *auto_use,
                         GError **error)
{
    g_autofree char *section = wt_self_respell(wt_asset_get("templates/init/section.md"));
    g_autoptr(GString) body = g_string_new(section);
    for (size_t i = 0; i < G_N_ELEMENTS(auto_uses); i++)
        if (g_str_equal(auto_uses[i].name, auto_use))
            g_string_replace(body, "@WHEN@", auto_uses[i].sentence, 1);
    g_autofree char *text = wt_section_merge(path, "web-tester", body->str, error);
    if (!text)
        return false;
    g_autofree char *whole =
        g_strconcat(g_file_test(path, G_FILE_TEST_EXISTS) ? "" : preface, text, NULL);
    plan_file(plan, path, whole, true);
    return true;
}

static void plan_skill(cJSON *plan, const char *path, bool force)
{
    g_autofree char *text = wt_skill_print();
    g_autofree char *old = wt_file_read_text(path, NULL);
    WtSkillOwner owner = old ? wt_skill_find_owner(old) : WT_SKILL_USERS;
    /* The npm tool's skill has no stamp, so it may hold someone's edits. */
    g_autofree char *backup = g_strconcat(path, ".old", NULL);
    if (owner == WT_SKILL_NPM_TOOL)
        plan_file(plan, backup, old, false);
    bool is_current = g_strcmp0(old, text) == 0;
    plan_file(plan, path, is_current ? NULL : text, force || owner != WT_SKILL_USERS);
}

static bool plan_mcp(cJSON *plan, const WtAgent *agent, const char *root, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *text = wt_mcp_merge(root, agent->name, &path, error);
    if (text)
        plan_file(plan, path, text, true);
    return text != NULL;
}

static bool plan_local_env(cJSON *plan, const char *path, const char *auto_use, GError **error)
{
    static const WtField object = { .types = WT_FIELD_OBJECT };
    g_autoptr(WtJsonFile) file = g_file_test(path, G_FILE_TEST_EXISTS)
                                     ? wt_json_file_read(path, &object, error)
                                     : wt_json_file_parse("{}", path, NULL, error);
    const cJSON *old_env = file ? wt_json_get(file->json, "env") : NULL;
    if (!file || (old_env && !wt_json_file_check(file, old_env, &object, error)))
        return false;
    g_autoptr(cJSON) settings = cJSON_Duplicate(file->json, true);
    cJSON *env = old_env ? wt_json_get(settings, "env") : cJSON_AddObjectToObject(settings, "env");
    wt_json_set(env, "{" AUTO_USE ":%s}", auto_use);
    plan_json(plan, path, file->json, settings);
    return true;
}

static bool plan_agent(cJSON *plan, const WtScaffold *scaffold, const WtAgent *agent,
                       const char *root, GError **error)
{
    if (scaffold->skill) {
        g_autofree char *path = g_build_filename(root, agent->skills, "web-tester/SKILL.md", NULL);
        plan_skill(plan, path, scaffold->force);
    }
    g_autofree char *file = find_section_file(scaffold, agent, root);
    const char *preface = scaffold->agent_file ? "" : wt_agent_get_preface(agent, root);
    if (scaffold->section && !plan_section(plan, file, preface, scaffold->auto_use, error))
        return false;
    g_autofree char *settings = g_build_filename(root, agent->local_env, NULL);
    return !agent->local_env || !(scaffold->section || scaffold->skill) ||
           plan_local_env(plan, settings, scaffold->auto_use, error);
}

bool wt_scaffold_write(const WtScaffold *scaffold, const WtProject *project, cJSON *files,
                       GError **error)
{
    const char *root = wt_project_get_root(project);
    g_autoptr(cJSON) plan = cJSON_CreateArray();
    plan_config(plan, scaffold, project);
    plan_starters(plan, scaffold, project);
    plan_nuxt_ignore(plan, root);
    for (size_t i = 0; i < WT_AGENT_COUNT; i++)
        if (scaffold->agents[i] && !plan_agent(plan, scaffold, &wt_agents[i], root, error))
            return false;
    for (size_t i = 0; scaffold->mcp && i < WT_AGENT_COUNT; i++)
        if (scaffold->agents[i] && !plan_mcp(plan, &wt_agents[i], root, error))
            return false;

    g_autofree char *inside = g_strconcat(root, "/", NULL);
    WT_JSON_EACH(file, plan) {
        const char *path = wt_json_text(file, "path");
        const char *text = wt_json_string(file, "text");
        if (text && !wt_file_write(path, text, -1, error))
            return false;
        const char *relative = wt_text_after(path, inside);
        wt_json_push(files, "{path:%s,action:%s}", relative ? relative : path,
                     wt_json_text(file, "action"));
    }
    return true;
}
