#include "features/init/guess.h"

#include "base/file.h"
#include "base/json.h"
#include "base/progress.h"
#include "base/text.h"
#include "features/init/frameworks.h"

/* Frameworks come before the bundlers that they are built on. */
static const struct {
    const char *command; /* a pattern */
    const char *package;
    int port;
    const char *config; /* the start of the name of a file that may set the port */
} servers[] = {
    { "next", "next", 3000, NULL },
    { "nux[ti]", "nuxt", 3000, "nuxt.config." },
    { "astro", "astro", 4321, "astro.config." },
    { "ng", "@angular/cli", 4200, "angular.json" },
    { "gatsby", "gatsby", 8000, NULL },
    { "docusaurus", "@docusaurus/core", 3000, NULL },
    { "react-scripts|craco", "react-scripts", 3000, ".env" },
    { "vue-cli-service", "@vue/cli-service", 8080, "vue.config." },
    { "eleventy", "@11ty/eleventy", 8080, NULL },
    { "vite preview", NULL, 4173, NULL },
    { "vite|vitepress|react-router|svelte-kit", "vite", 5173, "vite.config." },
    { "parcel", "parcel", 1234, NULL },
    { "webpack", "webpack-dev-server", 8080, "webpack.config." },
    { "wrangler", NULL, 8787, NULL },
    { "http-server|live-server", NULL, 8080, NULL },
};

static int find_port(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits =
        g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    int port = 0;
    return digits && wt_text_to_int(digits, 1, 65535, &port) ? port : 0;
}

static int find_configured_port(const char *folder, const char *prefix)
{
    /* Only a `port` directly in the dev server's own block: not preview's, HMR's or a proxy's. */
    const char *pattern = "(?|^PORT\\s*=\\s*[\"']?(\\d+)|"
                          "\\b(?:server|devServer|serve\":[^{]*\\{[^{]*\"options)\"?\\s*:\\s*\\{"
                          "(?:[^{}]|(?&block))*?\\bport\"?\\s*:\\s*(\\d+))"
                          "(?(DEFINE)(?<block>\\{(?:[^{}]++|(?&block))*\\}))";
    g_auto(GStrv) names = wt_file_list(folder, "");
    for (char **name = names; prefix && *name; name++) {
        if (!g_str_has_prefix(*name, prefix))
            continue;
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *text = wt_file_read_text(path, NULL);
        int port = text ? find_port(pattern, text) : 0;
        if (port)
            return port;
    }
    return 0;
}

static bool depends_on(const cJSON *package, const char *name)
{
    return name && (cJSON_HasObjectItem(wt_json_get(package, "dependencies"), name) ||
                    cJSON_HasObjectItem(wt_json_get(package, "devDependencies"), name));
}

static int guess_port(const char *folder, const cJSON *package, const char *script)
{
    int typed = find_port(
        "(?:(?:^|\\s)(?:--port|-p)[= ]\\s*|\\bPORT=)[\"']?(?:\\$\\{\\w+:-)?(\\d+)", script);
    if (typed)
        return typed;
    /* The script's own words say more than what is merely installed. */
    for (int by_package = 0; by_package < 2; by_package++) {
        for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
            g_autofree char *word = g_strdup_printf("(^|[\\s\"'/])(%s)\\b", servers[i].command);
            if (by_package ? !depends_on(package, servers[i].package)
                           : !g_regex_match_simple(word, script, 0, 0))
                continue;
            int configured = find_configured_port(folder, servers[i].config);
            return configured ? configured : servers[i].port;
        }
    }
    return find_configured_port(folder, ".env");
}

static const char *guess_runner(const char *folder, const char *root, const cJSON *package)
{
    static const char *const runners[][2] = {
        { "pnpm", "pnpm-lock.yaml" },
        { "yarn", "yarn.lock" },
        { "bun", "bun.lock" },
        { "bun", "bun.lockb" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++) {
        g_autofree char *near = g_build_filename(folder, runners[i][1], NULL);
        g_autofree char *top = g_build_filename(root, runners[i][1], NULL);
        const char *named = wt_json_string(package, "packageManager");
        if (named ? g_str_has_prefix(named, runners[i][0])
                  : g_file_test(near, G_FILE_TEST_EXISTS) || g_file_test(top, G_FILE_TEST_EXISTS))
            return runners[i][0];
    }
    return "npm";
}

static WtGuess guess_from(const char *folder, const char *root)
{
    g_autofree char *path = g_build_filename(folder, "package.json", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) package = wt_json_read(path, &error);
    if (error && g_file_test(path, G_FILE_TEST_EXISTS))
        wt_progress_note("No guess at the dev server from %s", error->message);

    const char *below = wt_text_after(folder, root);
    /* Beside such a framework, a package.json only builds the scripts and styles. */
    WtGuess framework = wt_guess_framework(folder);
    if (framework.command) {
        framework.cwd = below && *below ? g_strdup(below + (*below == '/')) : NULL;
        return framework;
    }
    static const char *const names[] = { "dev", "develop", "serve", "start" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *script = wt_json_string(wt_json_get(package, "scripts"), names[i]);
        if (script)
            return (WtGuess){
                .command =
                    g_strjoin(" ", guess_runner(folder, root, package), "run", names[i], NULL),
                .cwd = below && *below ? g_strdup(below + (*below == '/')) : NULL,
                .port = guess_port(folder, package, script),
            };
    }
    if (!below || !*below)
        return (WtGuess){ 0 };
    g_autofree char *parent = g_path_get_dirname(folder);
    return guess_from(parent, root);
}

WtGuess wt_guess_app(const char *root)
{
    g_autofree char *here = realpath(".", NULL);
    return guess_from(here ? here : root, root);
}

void wt_guess_clear(WtGuess *guess)
{
    g_free(guess->command);
    g_free(guess->cwd);
}
